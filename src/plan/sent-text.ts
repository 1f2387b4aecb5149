import { isMap, type Value } from '../protocol/value.ts';
import { SECRET_NAME } from './settings.ts';

/** The words that a step of this kind sends, one field a line. Undefined if it sends none that pawl can see. */
export function sentText(kind: string, input: Value): string | undefined {
  if (!isMap(input)) return undefined;
  const { actions, json, form, body, subject, text, html } = input;
  if (kind === 'browser' && Array.isArray(actions)) return linesOf(actions.filter(isMap).map(typedBy));
  if (kind === 'http') return linesOf([json ?? form ?? body ?? null]);
  return kind === 'email' ? linesOf([subject ?? null, text ?? html ?? null]) : undefined;
}

function typedBy({ fill, type, text = null, if: applies }: Record<string, Value>): Value {
  const field = fill ?? type;
  return field === undefined || applies === false || /password/i.test(JSON.stringify(field)) ? null : text;
}

const linesOf = (values: Value[]) => values.flatMap(wordsIn).join('\n') || undefined;

function wordsIn(value: Value): string[] {
  if (Array.isArray(value)) return value.flatMap(wordsIn);
  if (isMap(value))
    return Object.entries(value).flatMap(([key, field]) => (SECRET_NAME.test(key) ? [] : wordsIn(field)));
  return value === null || value === '' || typeof value === 'boolean' ? [] : [String(value)];
}
