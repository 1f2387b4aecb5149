import { parseDuration } from '../../plan/duration.ts';
import { checkExpression } from '../../plan/expressions/check-expression.ts';
import { ExpressionError } from '../../plan/expressions/evaluate.ts';
import { parseText } from '../../plan/expressions/parse-template.ts';
import type { Template } from '../../plan/template.ts';
import { isMap, type Value } from '../../protocol/value.ts';
import { readsEnv } from '../env-marks.ts';
import type { Place } from '../source/place.ts';
import type { Context } from './context.ts';

/** Turns one kind of written value into a template, and reports what is wrong with it. */
export type Compile<T> = (written: T, place: Place, context: Context) => Template;

export function listTemplate(list: Template[]): Template {
  const values = list.flatMap((item) => ('value' in item ? [item.value] : []));
  return values.length === list.length ? { value: values } : { list };
}

/** A map of templates as one template. Entries that are undefined are left out. */
export function mapTemplate(map: Record<string, Template | undefined>): Template {
  const entries = Object.entries(map).flatMap(([key, item]) => (item ? [[key, item] as const] : []));
  const values = entries.flatMap(([key, item]) => ('value' in item ? [[key, item.value] as const] : []));
  return values.length === entries.length
    ? { value: Object.fromEntries(values) }
    : { map: Object.fromEntries(entries) };
}

/** Compiles the keys of one map, each at its own place. */
export function fieldsOf<T extends object>(map: T, place: Place, context: Context) {
  type Written<K extends keyof T> = Exclude<T[K], undefined>;
  type Compiled<K extends keyof T> = undefined extends T[K] ? Template | undefined : Template;
  return <K extends keyof T & string>(key: K, compile: Compile<Written<K>>) =>
    (map[key] === undefined ? undefined : compile(map[key] as Written<K>, place.at(key), context)) as Compiled<K>;
}

export const compileValue: Compile<unknown> = (written, place, context) => {
  if (typeof written === 'string') return compileText(written, place, context);
  if (Array.isArray(written)) return listTemplate(written.map((item, at) => compileValue(item, place.at(at), context)));
  return isMap(written) ? mapTemplate(compileEntries(written, place, context)) : { value: written as Value };
};

export function compileEntries(map: object, place: Place, context: Context): Record<string, Template> {
  return Object.fromEntries(
    Object.entries(map).map(([key, item]) => [key, compileValue(item, place.at(key), context)]),
  );
}

/** A number, a boolean, a list or a map, for which text can only stand as a single expression. */
export const compileTyped: Compile<unknown> = (written, place, context) => {
  if (typeof written !== 'string') return compileValue(written, place, context);
  const template = compileText(written.trim(), place, context);
  if ('text' in template) {
    place.error('This yields text, as it is more than one expression.', 'Put all of it inside one {{ … }}.');
  }
  return template;
};

/** A bare number is an error for these keys: too short a time would silently repeat an effect or exceed a rate. */
const GUARDING_DURATIONS = ['remember', 'settle', 'absentAfter', 'per', 'gap'];

export const compileDuration: Compile<string | number> = (written, place, context) => {
  if (typeof written === 'number' && written > 0 && written < 1000) {
    const severity = GUARDING_DURATIONS.includes(String(place.path.at(-1))) ? 'error' : 'warning';
    const hint = `Write its unit, as in "${written}s", "${written}d" or "${written}ms".`;
    place.report({ severity, message: `A bare ${written} means ${written} milliseconds.`, hint });
  }
  const ms = parseDuration(written);
  return ms === undefined ? compileName(String(written).trim(), place, context) : { value: ms };
};

/** Text that the run itself reads, such as a key. Only activities can look into the environment. */
export const compileName: Compile<string | number> = (written, place, context) => {
  if (typeof written === 'string' && readsEnv(written.replace(/\{\{.*?\}\}/gs, ''))) {
    place.error(
      '${NAME} cannot be used here: the environment is read only inside a step.',
      'Write the value itself, or take it from config with "{{ config.name }}".',
    );
  }
  return compileValue(written, place, context);
};

export const compileUrl: Compile<unknown> = (written, place, context) => {
  const template = compileValue(written, place, context);
  return 'text' in template ? { ...template, url: true } : template;
};

/** Compiles a path to a `GuardedPath`: in "out/{{ name }}.txt", the expression may not lead out of "out". */
export const compilePath: Compile<string> = (written, place, context) => {
  const path = compileText(written, place, context);
  if ('value' in path) return mapTemplate({ path });
  // The definition has named that folder itself, so the file of its event may be read although it lies outside.
  const { watchedFolder = '' } = context.unit;
  if ('expr' in path && path.expr === 'input.path' && /^(\/|\.\.(\/|$))/.test(watchedFolder)) {
    return mapTemplate({ path, within: { value: watchedFolder } });
  }
  const [lead] = 'text' in path ? path.text : [];
  const folder = typeof lead === 'string' ? lead.slice(0, lead.lastIndexOf('/') + 1) : '';
  return mapTemplate({ path, within: { value: folder.replace(/(?<=.)\/$/, '') || '.' } });
};

/** Code is never templated, so that no value can become code. */
export function compileCode(channel: string): Compile<string> {
  return (code, place, { scope }) => {
    const { names } = scope.known();
    const lookalike = [...code.matchAll(/\{\{\s*(\w+)[^{}]*\}\}/g)].find(([, name = '']) => names.includes(name));
    if (lookalike) place.error(`${lookalike[0]} would not be filled in, since code is never templated.`, channel);
    return { value: code };
  };
}

function compileText(text: string, place: Place, context: Context): Template {
  const markEnv = (literal: string) => {
    if (/(?<!\$)\$\{\w+:-[^}]*$/.test(literal)) {
      place.error('This ${NAME:-default} is not closed.', 'Close it with }. A default cannot hold an expression.');
    }
    return context.unit.draft.env.mark(literal);
  };
  try {
    const template = parseText(text, markEnv);
    const parts = 'text' in template ? template.text : [template];
    for (const part of parts) {
      if (typeof part === 'object' && 'expr' in part)
        context.unit.afterwards.push(() => check(part.expr, place, context));
    }
    return template;
  } catch (error) {
    if (!(error instanceof ExpressionError)) throw error;
    place.error(error.message, `Write an expression as {{ … }}, and a literal {{ as {{ '{{' }}.`);
    return { value: text };
  }
}

function check(expression: string, place: Place, { scope, unit }: Context): void {
  const { names, fields } = scope.known();
  const findings = checkExpression(expression, { names, fields: { ...fields, config: unit.configKeys } });
  if (findings.length === 0) return;
  // A run or a caller may bring config keys that have no default, so those are only warned of.
  const errors = checkExpression(expression, { names, fields });
  for (const message of errors)
    place.error(
      message,
      `It is in {{ ${expression.trim()} }}. Expressions are CEL: see docs/reference/expressions.md.`,
    );
  for (const message of findings.filter((finding) => !errors.includes(finding))) {
    place.warn(message, 'If it is meant to be given at run time, add a default under "config".');
  }
}
