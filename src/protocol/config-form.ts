import { isLongId } from './exact-json.ts';
import { settingValue } from './typed-values.ts';
import { isMap, type Value, type ValueMap } from './value.ts';

/* Turns a form that shows a workflow's whole config into what a start must be given for the run to get just that. */

export interface ConfigChanges {
  config: ValueMap;
  unset: string[][];
  /** What keeps the form from being started, by setting. */
  problems: Record<string, string>;
}

const VARIABLE = /\$\{\w+\}/;

/** How a form shows a setting. */
export const settingText = (value: Value) =>
  typeof value === 'string' ? value : JSON.stringify(value, null, isMap(value) ? 2 : 0);

/** @param typed The text of each field that was edited. */
export function readConfigForm(typed: Record<string, string>, defaults: ValueMap): ConfigChanges {
  const changes: ConfigChanges = { config: {}, unset: [], problems: {} };
  for (const [name, text] of Object.entries(typed)) {
    const byDefault = defaults[name];
    const value = settingValue(text, byDefault);
    const changed = differenceOf(value, byDefault, [name], changes.unset);
    const problem =
      changed === undefined ? undefined : (misfitOf(changed, byDefault) ?? lostVariable(changed, byDefault));
    if (problem) changes.problems[name] = problem;
    else if (changed !== undefined) changes.config[name] = changed;
  }
  return changes;
}

/** What to merge over the default to get the value, or undefined for nothing. It adds the keys that must go to `unset`. */
function differenceOf(
  value: Value,
  byDefault: Value | undefined,
  path: string[],
  unset: string[][],
): Value | undefined {
  if (!isMap(value) || !isMap(byDefault))
    return JSON.stringify(value) === JSON.stringify(byDefault) ? undefined : value;
  for (const key of Object.keys(byDefault)) if (!Object.hasOwn(value, key)) unset.push([...path, key]);
  const entries = Object.entries(value).flatMap(([key, inner]) => {
    const changed = differenceOf(inner, byDefault[key], [...path, key], unset);
    return changed === undefined ? [] : [[key, changed] as const];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Why the value is not of its default's kind, at any depth. Null fits any, and an id that is too long for a number fits one. */
export function misfitOf(value: Value, byDefault: Value | undefined, path: string[] = []): string | undefined {
  if (value === null || byDefault === null || byDefault === undefined) return undefined;
  if (isMap(value) && isMap(byDefault)) {
    const misfits = Object.entries(value).map(([key, inner]) => misfitOf(inner, byDefault[key], [...path, key]));
    return misfits.find(Boolean);
  }
  const isId = typeof byDefault === 'number' && typeof value === 'string' && isLongId(value);
  if (isId || kindOf(value) === kindOf(byDefault)) return undefined;
  return `${path.length > 0 ? `"${path.join('.')}"` : 'It'} must be ${kindOf(byDefault)}.`;
}

function kindOf(value: Value): string {
  if (Array.isArray(value)) return 'a JSON list, such as ["a", "b"]';
  if (isMap(value)) return 'a JSON map, such as {"a": 1}';
  return typeof value === 'string' ? 'text, in quotes' : typeof value === 'number' ? 'a number' : 'true or false';
}

/** A `${NAME}` counts only in the definition's own text, so in an edited default it would be sent as it stands. */
function lostVariable(changed: Value, byDefault: Value = null): string | undefined {
  const [variable] = VARIABLE.exec(JSON.stringify(changed)) ?? [];
  const isInherited = variable !== undefined && JSON.stringify(byDefault).includes(variable);
  return isInherited
    ? `${variable} is filled in only in the definition. Type its value, or edit the definition.`
    : undefined;
}
