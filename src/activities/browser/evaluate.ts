import { isMap, type Value } from '../../protocol/value.ts';
import { LONGEST_TIMER_MS } from '../step-runner.ts';
import type { Action } from './action.ts';
import { frontOf } from './own-tab.ts';
import type { RunningAction } from './running-action.ts';

/** An `eval` has thrown, and so is over. */
export class ScriptError extends Error {}

interface Evaluation {
  result: { value?: Value };
  exceptionDetails?: { text: string; exception?: { description?: string; value?: unknown } };
}

/** `args` travels as a literal and the result by DevTools' own copy, since the page may have replaced `JSON`. */
export async function evaluate(
  { tab, onInput }: RunningAction,
  { eval: source, args }: Action<'eval'>,
): Promise<Value> {
  const call = `((given) => typeof given === 'function' ? given(${args === undefined ? '' : literalOf(args)}) : given)`;
  const expression = `(async () => (${plainInPage})(await ${call}(\n${source.replace(/[\s;]+$/, '')}\n)))()`;
  onInput();
  const options = { expression, awaitPromise: true, returnByValue: true, userGesture: true };
  const { result, exceptionDetails } = (await frontOf(tab).call(
    'Runtime.evaluate',
    options,
    LONGEST_TIMER_MS,
  )) as Evaluation;
  if (!exceptionDetails) return result.value ?? null;
  const { description, value = exceptionDetails.text } = exceptionDetails.exception ?? {};
  throw new ScriptError((description ?? String(value)).replace(/^Error: /, ''));
}

/** A key is computed, or `__proto__` would set the prototype. */
function literalOf(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(literalOf)}]`;
  if (!isMap(value)) return JSON.stringify(value);
  return `{${Object.entries(value).map(([key, item]) => `[${JSON.stringify(key)}]: ${literalOf(item)}`)}}`;
}

/** Makes JSON's kind of value in the page, without calling on anything that old libraries replace. */
function plainInPage(value: unknown): unknown {
  if (typeof value === 'function' || typeof value === 'symbol') return undefined;
  if (typeof value === 'number') return value - value === 0 ? value : null;
  if (typeof value === 'bigint' || value instanceof URL) return `${value}`;
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof Date) return value.toISOString();
  if (value instanceof Node) return `<${value.nodeName}>`;
  const isList = Array.isArray(value);
  const copy: Record<string, unknown> = isList ? ([] as never) : {};
  for (const key in value) {
    const item = plainInPage(value[key as never]);
    if (item !== undefined || (isList && +key >= 0)) copy[key] = item ?? null;
  }
  return copy;
}
