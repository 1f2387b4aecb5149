import { isDeepStrictEqual } from 'node:util';
import { compilePlan, type Surroundings } from '../../../formats/compile-plan.ts';
import { type DefinitionFile, readDefinition } from '../../../formats/read-definition.ts';
import type { Source } from '../../../formats/source/parse-source.ts';
import { traitsOf } from '../../../protocol/format-traits.ts';
import type { Project } from '../../folder/project.ts';
import type { CatalogEntry, Compiled } from './format.ts';
import { surroundingsOf } from './surroundings.ts';

const alreadyRead = new WeakMap<Source, DefinitionFile>();

/** A definition with `steps` or `executor`, which is what a file is taken for when no other format knows it. */
export function openNative(project: Project, path: string, source: Source): CatalogEntry {
  const read = alreadyRead.get(source) ?? readDefinition(source);
  alreadyRead.set(source, read);
  const { id, format, definition, problems } = read;
  return {
    id,
    name: definition?.name || id,
    description: definition?.description ?? undefined,
    aliases: definition?.aliases ?? [],
    hidden: definition?.hidden ?? false,
    schedule: definition?.schedule ?? undefined,
    on: definition?.on ?? undefined,
    platform: definition?.platform || undefined,
    format,
    traits: traitsOf(format),
    file: path,
    definition: source.value ?? null,
    problems: [...problems],
    callable: read,
    compile: (purpose, catalog) =>
      (purpose === 'check' ? checkOnce : compilePlan)(read, surroundingsOf(project, purpose, catalog)),
  };
}

/** Whether the project still gives one answer that the compiler got. */
type Premise = (now: Surroundings) => boolean;
type Questions = Record<string, (...args: unknown[]) => unknown>;

const checked = new WeakMap<DefinitionFile, { compiled: Compiled; premises: Premise[] }>();

/**
 * Compiles a definition again only if the project answers one of the compiler's questions differently. It is not for a
 * plan that will run, whose marks for secrets must be its own.
 */
function checkOnce(file: DefinitionFile, surroundings: Surroundings): Compiled {
  const earlier = checked.get(file);
  if (earlier?.premises.every((holds) => holds(surroundings))) return earlier.compiled;

  const premises = new Map<string, Premise>();
  const ask = (whom: Surroundings, name: string, args: unknown[]) => (whom as unknown as Questions)[name]?.(...args);
  const noting = new Proxy(surroundings, {
    get(_, name: keyof Surroundings) {
      if (typeof surroundings[name] !== 'function') return surroundings[name];
      return (...args: unknown[]) => {
        const answer = ask(surroundings, name, args);
        premises.set(JSON.stringify([name, args]), (now) => isDeepStrictEqual(ask(now, name, args), answer));
        return answer;
      };
    },
  });
  const compiled = compilePlan(file, noting);
  checked.set(file, { compiled, premises: [...premises.values()] });
  return compiled;
}
