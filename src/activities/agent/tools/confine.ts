import { join, relative, resolve, sep } from 'node:path';
import { pluginFiles, sourcesOf } from '../../../project/catalog/plugins/plugin-files.ts';
import { followLinks } from '../../guarded-path.ts';
import { type StepContext, StepError } from '../../step-runner.ts';

/** Folders of the project whose files pawl runs or obeys. A new plugin is loaded at the very next turn. */
const OBEYED = ['plugins', 'workflows', 'definitions', 'profiles', 'config', 'Flow'];
const SCRATCH = 'workflows/.tmp';
/** Files and folders of these names, anywhere, hold code that other programs run without asking. */
const RUN_UNASKED = ['.git', 'node_modules', '.mcp.json', '.codex', '.opencode', 'opencode.json', 'opencode.jsonc'];
/** These settings can grant a shell, and lie beside files that an agent may write. */
const GRANTS = /(^|\/)(\.raymond\/config\.toml|\.claude\/settings(\.local)?\.json)$/i;
/** The usual places of credentials, which are not in the environment and so are not masked. */
const CREDENTIALS =
  /(^|\/)(\.(ssh|aws|gnupg|kube|envrc|netrc|npmrc|pypirc|pgpass|git-credentials)|\.git\/config|\.docker\/config\.json)(\/|$)/;

const namesFrom = (folder: string, path: string) => relative(folder, path).split(sep);

/** Whether `real` lies in `place`. It ignores case, as macOS does, and so suits only checks that refuse. */
const isUnder = (place: string, real: string) =>
  namesFrom(followLinks(place).toLowerCase(), real.toLowerCase())[0] !== '..';

const namesInCwd = (real: string, { cwd }: StepContext) =>
  namesFrom(followLinks(cwd), real).map((name) => name.toLowerCase());

/** Whether a file is part of pawl's own state, or may hold credentials. */
export function isPrivate(real: string, context: StepContext): boolean {
  const { root, stateDir } = context.project;
  const names = namesInCwd(real, context);
  if (names.includes('.pawl') || /^\.env(\.|$)/.test(names.at(-1) ?? '')) return true;
  if (CREDENTIALS.test(names.join('/'))) return true;
  return isUnder(stateDir, real) || real === followLinks(join(root, '.env'));
}

/** Where the path really leads. @throws StepError if that is not for a model to see. */
export function confine(path: string, context: StepContext): string {
  const real = followLinks(resolve(context.cwd, path));
  const shown = JSON.stringify(path);
  if (namesInCwd(real, context)[0] === '..') throw new StepError(`${shown} is outside the working folder.`);
  if (isPrivate(real, context)) throw new StepError(`${shown} is private, and no tool may touch it.`);
  return real;
}

/** As `confine`, but also refuses the project's code and settings: a model that wrote those would have a shell. */
export function confineForWriting(path: string, context: StepContext): string {
  const { project } = context;
  const real = confine(path, context);
  const isIn = (folder: string) => isUnder(resolve(project.root, folder), real);
  const isRun =
    (OBEYED.some(isIn) && !isIn(SCRATCH)) ||
    GRANTS.test(real) ||
    namesInCwd(real, context).some((name) => RUN_UNASKED.includes(name)) ||
    [...sourcesOf(pluginFiles(project)).keys()].some(isIn);
  if (!isRun) return real;
  throw new StepError(`${JSON.stringify(path)} is among the project's code and settings, which no tool may change.`);
}
