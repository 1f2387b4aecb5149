import { z } from 'zod';
import { isMap, type Value, type ValueMap } from '../protocol/value.ts';
import type { Finding } from './problem.ts';
import type { Place } from './source/place.ts';
import type { Path } from './source/syntax.ts';
import { didYouMean, listed, quote } from './wording.ts';

type Issue = z.core.$ZodIssue;

export interface ShapeOptions {
  /** What the value is, such as "this http step". */
  subject: string;
  /** Default: an error. */
  unknownKey?: Finding['severity'];
  /** Says where a key belongs that is valid somewhere else. */
  misplaced?: (key: string, path: Path) => string | undefined;
}

/**
 * Reports every way in which `value` misses `schema`. So that checking can go on, it yields the value without its
 * faulty keys, or undefined if it cannot do without them.
 */
export function checkShape<T>(schema: z.ZodType<T>, value: ValueMap, place: Place, options: ShapeOptions) {
  const issues = issuesOf(schema, value);
  for (const issue of issues) {
    if (issue.code === 'unrecognized_keys') reportUnknownKeys(schema, issue.keys, pathOf(issue), place, options);
    else reportIssue(schema, issue, value, place, options.subject);
  }
  const faulty = new Set(issues.filter(isFault).map(({ path }) => path[0]));
  const known = keysAt(schema, []);
  const sound = Object.fromEntries(Object.entries(value).filter(([key]) => known.includes(key) && !faulty.has(key)));
  return faulty.size > 0 && issuesOf(schema, sound).some(isFault) ? undefined : (sound as T);
}

const isFault = (issue: Issue) => issue.code !== 'unrecognized_keys';
const pathOf = (issue: Issue) => issue.path as Path;

function issuesOf(schema: z.ZodType, value: Value): Issue[] {
  // Compiling a schema pays off only when it is used far more often than a definition has steps.
  return schema.safeParse(value, { error: expectation, jitless: true }).error?.issues.flatMap(narrowUnion) ?? [];
}

/** Of a union, only the member of the value's own type has anything useful to say. */
function narrowUnion(issue: Issue): Issue[] {
  if (issue.code !== 'invalid_union') return [issue];
  const member = issue.errors.find((issues) => issues.some((inner) => inner.path.length > 0 || !isFault(inner)));
  return member?.flatMap((inner) => narrowUnion({ ...inner, path: [...issue.path, ...inner.path] })) ?? [issue];
}

const TYPES: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map',
  record: 'a map',
};

function expectation(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_type') return TYPES[issue.expected];
  if (issue.code === 'too_big') return `at most ${issue.maximum}`;
  if (issue.code !== 'too_small') return undefined;
  return issue.origin === 'array' ? 'a list with something in it' : `at least ${issue.minimum}`;
}

function reportIssue(schema: z.ZodType, issue: Issue, root: Value, place: Place, subject: string): void {
  const path = pathOf(issue);
  const value = path.reduce<Value | undefined>((parent, key) => (parent as ValueMap | undefined)?.[key], root);
  const label = quote(z.core.toDotPath(path));
  const here = place.at(...path);
  if (value === undefined) {
    here.error(`${label} is missing from ${subject}.`, `Add it. ${descriptionAt(schema, path)}`);
  } else if (issue.code === 'custom' && issue.params) {
    here.error(`${label} ${issue.message}.`, issue.params.hint);
  } else {
    const hint = slipBehind(value, issue.message) ?? descriptionAt(schema, path);
    here.error(`${label} must be ${issue.message}, but it is ${shown(value)}.`, hint);
  }
}

/** The usual slips behind a value of the wrong type. */
function slipBehind(value: Value, expected: string): string | undefined {
  if (value === null) return 'Give it a value, or leave the key out. In YAML, text that starts with # needs quotes.';
  if (typeof value === 'string' && /^(0|\+)\d+$/.test(value) && expected.includes('number'))
    return 'Write it without quotes, a leading zero or a plus sign.';
  if (typeof value !== 'string')
    return expected === 'text' && typeof value !== 'object' ? 'Put it in quotes.' : undefined;
  if (/^(true|false|\d+)$/.test(value) && /true|number/.test(expected)) return 'Leave out the quotes.';
  if (expected.includes('{{') && /^\w+\./.test(value)) return `An expression goes in braces: "{{ ${value} }}".`;
  return undefined;
}

export function shown(value: Value): string {
  if (Array.isArray(value)) return value.length > 0 ? 'a list' : 'an empty list';
  if (isMap(value)) return 'a map';
  if (value === null) return 'empty';
  return JSON.stringify(typeof value === 'string' && value.length > 60 ? `${value.slice(0, 60)}…` : value);
}

function reportUnknownKeys(schema: z.ZodType, keys: string[], path: Path, place: Place, options: ShapeOptions): void {
  const valid = keysAt(schema, path);
  const where = path.length > 0 ? quote(z.core.toDotPath(path)) : options.subject;
  for (const key of keys) {
    const hint =
      options.misplaced?.(key, path) ?? didYouMean(key, valid) ?? `The keys here are ${listed(valid, 'and')}.`;
    const message = `Unknown key ${quote(key)} in ${where}.`;
    place.at(...path, key).report({ severity: options.unknownKey ?? 'error', message, hint });
  }
}

export function keysAt(schema: z.ZodType, path: Path): string[] {
  return schemasAt(schema, path).flatMap((each) => (each instanceof z.ZodObject ? Object.keys(each.shape) : []));
}

function descriptionAt(schema: z.ZodType, path: Path): string {
  const own = schemasAt(schema, path).find(({ description }) => description)?.description;
  return own ?? (path.length > 0 ? descriptionAt(schema, path.slice(0, -1)) : '');
}

/** Every schema that may apply at `path`, outermost first. */
function schemasAt(schema: unknown, path: Path): z.ZodType[] {
  if (!(schema instanceof z.ZodType)) return [];
  const [key, ...rest] = path;
  const self = key === undefined ? [schema] : [];
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable) {
    return [...self, ...schemasAt(schema.unwrap(), path)];
  }
  if (schema instanceof z.ZodUnion) return [...self, ...schema.options.flatMap((option) => schemasAt(option, path))];
  if (key === undefined) return self;
  if (schema instanceof z.ZodObject) return schemasAt(schema.shape[key], rest);
  if (schema instanceof z.ZodRecord) return schemasAt(schema.valueType, rest);
  return schema instanceof z.ZodArray ? schemasAt(schema.element, rest) : [];
}
