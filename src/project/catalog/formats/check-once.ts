import { isDeepStrictEqual } from 'node:util';
import { compilePlan, type Surroundings } from '../../../formats/compile-plan.ts';
import type { DefinitionFile } from '../../../formats/read-definition.ts';
import type { Compiled } from './format.ts';

/** Whether the project still gives one answer that the compiler got. */
type Premise = (now: Surroundings) => boolean;
type Questions = Record<string, (...args: unknown[]) => unknown>;

const checked = new WeakMap<DefinitionFile, { compiled: Compiled; premises: Premise[] }>();

/**
 * Compiles a definition again only if the project answers one of the compiler's questions differently. It is not for a
 * plan that will run, whose marks for secrets must be its own.
 */
export function checkOnce(file: DefinitionFile, surroundings: Surroundings): Compiled {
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
