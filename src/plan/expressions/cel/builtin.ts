import { isMap, type Value, type ValueMap } from '../../../protocol/value.ts';
import { describe, ExpressionError } from './expression-error.ts';
import { readable } from './operands.ts';
import { spendOnPass } from './operations.ts';

interface Kinds {
  any: Value;
  text: string;
  /** Text that is passed on unread, and so may hold a `${NAME}`. */
  opaque: string;
  regex: string;
  number: number;
  integer: number;
  count: number;
  list: Value[];
  map: ValueMap;
  sequence: string | Value[];
  collection: string | Value[] | ValueMap;
  scalar: string | number;
}

type Kind = keyof Kinds;
type Args<Params extends Kind[]> = { [I in keyof Params]: Kinds[Params[I]] };

/** A function of the language. `x.f(y)` and `f(x, y)` are the same call. */
export interface Builtin {
  /** How to call it, for messages. */
  usage: string;
  params: Kind[];
  required: number;
  /** The last parameter may repeat. */
  variadic: boolean;
  run(args: Value[]): Value;
}

const isText = (value: Value) => typeof value === 'string';
const isSequence = (value: Value) => isText(value) || Array.isArray(value);

const KINDS: Record<Kind, [words: string, fits: (value: Value) => boolean]> = {
  any: ['a value', () => true],
  text: ['text', isText],
  opaque: ['text', isText],
  regex: ['a regex as text', isText],
  number: ['a number', (value) => typeof value === 'number'],
  integer: ['a whole number', Number.isInteger],
  count: ['a whole number from 0', (value) => Number.isInteger(value) && Number(value) >= 0],
  list: ['a list', Array.isArray],
  map: ['a map', isMap],
  sequence: ['text or a list', isSequence],
  collection: ['text, a list or a map', (value) => isSequence(value) || isMap(value)],
  scalar: ['text or a number', (value) => isText(value) || typeof value === 'number'],
};

/** @param usage A parameter that ends in `?` is optional, and `…` repeats the last: `text.split(separator, limit?)`. */
export function builtin<const Params extends Kind[]>(
  usage: string,
  params: Params,
  run: (...args: Args<Params>) => Value,
): Builtin {
  return {
    usage,
    params,
    required: params.length - (usage.split('?').length - 1),
    variadic: usage.includes('…'),
    run(args) {
      args.forEach((arg, position) => {
        const kind = params[Math.min(position, params.length - 1)] as Kind;
        const [words, fits] = KINDS[kind];
        if (!fits(arg)) throw new ExpressionError(`${usage} needs ${words}, not ${describe(arg)}.`);
        if (typeof arg === 'string' && kind !== 'any' && kind !== 'opaque') readable(arg, usage);
      });
      const made = run(...(args as Args<Params>));
      spendOnPass(made);
      return made;
    },
  };
}
