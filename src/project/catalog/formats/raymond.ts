import type { Problem } from '../../../formats/problem.ts';
import { compileRaymond } from '../../../formats/raymond/compile.ts';
import { Fault, orFault } from '../../../formats/raymond/fault.ts';
import { lint } from '../../../formats/raymond/lint.ts';
import { type Manifest, manifestOf } from '../../../formats/raymond/manifest.ts';
import { entryPointsOf, isStateFile, type Scope } from '../../../formats/raymond/scope.ts';
import { Survey } from '../../../formats/raymond/survey.ts';
import { yamlScope } from '../../../formats/raymond/yaml-scope.ts';
import type { Source } from '../../../formats/source/parse-source.ts';
import { traitsOf } from '../../../protocol/format-traits.ts';
import { isMap } from '../../../protocol/value.ts';
import { shownPath } from '../../folder/project.ts';
import { statOf } from '../../system/stat-of.ts';
import { type Address, addressOf, entryIn, isYaml, isZip, nameOf, openScope } from '../raymond/open-scope.ts';
import { readSource } from '../read-source.ts';
import type { Candidate, CatalogEntry, Compiled, Format, Purpose } from './format.ts';

const LONGEST_ID = 120;

export const raymondFormat: Format = {
  open(candidate) {
    const { path, source } = candidate;
    // A YAML workflow is read from its source, which may be an editor's text that is not saved yet.
    if (source) {
      if (!isYaml(path) || !hasStates(source)) return undefined;
      return entryOf(
        candidate,
        { location: path },
        orFault(() => yamlScope(path, source)),
      );
    }
    const address = addressOf(path);
    if (!address || (address.state !== undefined && !candidate.named)) return undefined;
    const scope = orFault(() => openScope(address.location));
    return isRaymond(candidate, address, scope) ? entryOf(candidate, address, scope) : undefined;
  },
};

const hasStates = ({ value }: Source) => isMap(value) && 'states' in value && !('steps' in value);

/** What the catalog only came across counts if it has an entry point, since other folders and archives lie there too. */
function isRaymond({ project, path, named }: Candidate, { location, state }: Address, scope: Scope | Fault): boolean {
  if (!named) return !(scope instanceof Fault) && entryPointsOf(scope).length > 0;
  if (!statOf(location)?.isDirectory()) return isZip(location) || hasStates(readSource(project, location));
  if (state !== undefined) return isStateFile(path) && statOf(path) !== undefined;
  return scope instanceof Fault || scope.states.length > 0;
}

function entryOf({ project, path, source }: Candidate, address: Address, scope: Scope | Fault): CatalogEntry {
  const read = scope instanceof Fault ? scope : orFault(() => manifestOf(scope));
  const manifest: Manifest = read instanceof Fault ? {} : read;
  const sound = read instanceof Fault ? read : scope;
  const id = asId(manifest.id ?? nameOf(address.location));
  const problem = (
    severity: Problem['severity'],
    message: string,
    { file, line } = { file: path, line: 1 },
  ): Problem => {
    return { severity, file: shownPath(project, file), line, column: 1, message };
  };

  /** Raymond runs a workflow whatever lint says of it, so to pawl's own checks its errors are warnings. */
  const warningsOf = (checked: Scope) =>
    lint(new Survey(checked))
      .filter(({ severity }) => severity !== 'info')
      .map(({ message, check, file }) =>
        problem('warning', `${message} (${check})`, file ? checked.placeOf(file) : undefined),
      );

  function compile(purpose: Purpose): Compiled {
    const entry = sound instanceof Fault ? sound : orFault(() => entryIn(sound, address.state));
    if (entry instanceof Fault) return { problems: [problem('error', entry.message)] };
    return { plan: compileRaymond(id, entry), problems: purpose === 'check' ? warningsOf(entry.scope) : [] };
  }

  return {
    id,
    name: manifest.name || id,
    description: manifest.description ?? undefined,
    aliases: [],
    hidden: false,
    format: 'raymond',
    traits: traitsOf('raymond'),
    file: path,
    definition: source?.value ?? null,
    problems: [],
    lint: (platform) => (sound instanceof Fault ? undefined : lint(new Survey(sound, platform))),
    compile,
  };
}

/** Raymond's names may hold what an id of pawl's may not. */
const asId = (name: string) => name.replace(/[/\\*?"<>|:\p{Cc}]|^[.\s-]|\s$/gu, '_').slice(0, LONGEST_ID) || 'raymond';
