import { isMap, type Value, type ValueMap } from '../../protocol/value.ts';
import { DURATION_HINT, parseDuration } from '../duration.ts';
import { showEnvMarks } from '../env-refs.ts';
import { underVersion } from '../expressions/cel/plan-version.ts';
import { ExpressionError, evaluate } from '../expressions/evaluate.ts';
import type { Template } from '../template.ts';
import type { Machine, Scope, Thread } from './state.ts';
import { lineage } from './threads.ts';

/** Where an expression is evaluated. */
export interface Vantage {
  machine: Machine;
  thread: Thread;
}

/** The scopes that a thread sees, from its procedure's own to the innermost. */
function scopesOf({ machine, thread }: Vantage): Scope[] {
  const scopes = lineage(machine, thread).map(({ scope }) => scope);
  return scopes.slice(0, scopes.findIndex(({ root }) => root) + 1).reverse();
}

export function rootOf(vantage: Vantage): NonNullable<Scope['root']> {
  const root = scopesOf(vantage)[0]?.root;
  if (!root) throw new Error(`Thread ${vantage.thread.id} is in no procedure.`);
  return root;
}

export const visibleSteps = (vantage: Vantage): ValueMap => mergedPart(scopesOf(vantage), 'steps');

const mergedPart = (scopes: Scope[], part: 'steps' | 'errors' | 'items' | 'names'): ValueMap =>
  Object.assign({}, ...scopes.map((scope) => scope[part]));

/** All that a thread sees now, as one scope that later steps do not change. */
export function visibleScope(vantage: Vantage): Scope {
  const scopes = scopesOf(vantage);
  return {
    path: vantage.thread.scope.path,
    visits: {},
    steps: mergedPart(scopes, 'steps'),
    errors: mergedPart(scopes, 'errors'),
    items: mergedPart(scopes, 'items'),
    names: mergedPart(scopes, 'names'),
    root: { ...rootOf(vantage) },
  };
}

export function runValue({ plan, state: { facts, spent } }: Machine): ValueMap {
  const { runId, startedAt, dryRun, realm } = facts;
  const agent = { backend: null, model: null, effort: null, skipPermissions: false, ...facts.agent };
  const usage = { inputTokens: 0, outputTokens: 0, usd: 0, ...spent.usage };
  return { agent, usage, id: runId, workflow: plan.id, startedAt, dryRun, practice: realm !== undefined };
}

export function compute(vantage: Vantage, template: Template, extra?: ValueMap): Value {
  if ('value' in template) return template.value;
  const { root, steps, errors, items, names: own } = visibleScope(vantage);
  const { input, previous } = vantage.machine.state.facts;
  // V8 builds a literal that starts with a spread many times slower, and this runs for each item's key.
  const names = { input, previous, run: runValue(vantage.machine), steps, errors, items, ...root, ...own, ...extra };
  return underVersion(vantage.machine.plan.version, () => evaluate(template, names));
}

/** Each `compute…` below throws an ExpressionError that names `what` unless the value is of its kind. */
function wrong(what: string, expected: string, value: Value, hint = ''): ExpressionError {
  const shown = JSON.stringify(value);
  const cut = shown.length > 80 ? `${shown.slice(0, 80)}…` : shown;
  return new ExpressionError(`"${what}" must be ${expected}, but it is ${cut}. ${hint}`.trim());
}

export function computeFlag(vantage: Vantage, template: Template, what: string, extra?: ValueMap): boolean {
  const value = compute(vantage, template, extra);
  if (typeof value === 'boolean') return value;
  throw wrong(what, 'true or false', value, 'Compare it with something, as in `x != null`.');
}

export function computeCount(vantage: Vantage, template: Template, what: string, least: number): number {
  const value = compute(vantage, template);
  if (typeof value === 'number' && Number.isInteger(value) && value >= least) return value;
  throw wrong(what, `a whole number from ${least}`, value);
}

export function computeDuration(vantage: Vantage, template: Template, what: string): number {
  const value = compute(vantage, template);
  const ms = parseDuration(value);
  if (ms === undefined) throw wrong(what, 'a duration', value, DURATION_HINT);
  return ms;
}

export function computeMap(vantage: Vantage, template: Template, what: string): ValueMap {
  const value = compute(vantage, template);
  if (isMap(value)) return value;
  throw wrong(what, 'an object', value);
}

export function computeList(vantage: Vantage, template: Template, what: string): Value[] {
  const value = compute(vantage, template);
  if (Array.isArray(value)) return value;
  throw wrong(what, 'a list', value);
}

/** Computes text for a person to read, in which a secret shows as `${NAME}`. */
export function computeText(vantage: Vantage, template: Template): string {
  const value = showEnvMarks(compute(vantage, template), vantage.machine.plan.env);
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** Computes a key, a store or another name. An empty one would be shared by all items, so it is refused. */
export function computeName(vantage: Vantage, template: Template, what: string, extra?: ValueMap): string {
  const value = compute(vantage, template, extra);
  if (typeof value === 'number') return String(value);
  if (typeof value !== 'string' || value.trim() === '') throw wrong(what, 'a number or text that is not empty', value);
  if (showEnvMarks(value, vantage.machine.plan.env) === value) return value;
  throw new ExpressionError(
    `"${what}" cannot hold \${NAME}, which is only filled in inside a step. Use a config value.`,
  );
}

/** A key of the ledger. U+FFFD stands for any bytes that were not text, so several items could share a key with it. */
export function computeKey(vantage: Vantage, template: Template, what: string, extra?: ValueMap): string {
  const key = computeName(vantage, template, what, extra);
  if (vantage.machine.plan.version === 1 || !key.includes('\ufffd')) return key;
  throw wrong(
    what,
    'sound text',
    key,
    'Its U+FFFD stands for bytes that were not UTF-8. Convert them at their source.',
  );
}

/** A store or rate name, in the run's realm. */
export function computeStore(vantage: Vantage, template: Template, what: string): string {
  return `${vantage.machine.state.facts.realm ?? ''}${computeName(vantage, template, what)}`;
}

/** Yields an expression's error instead of throwing it. A `once` step that threw would be run again by its `retry`. */
export function orError<T>(evaluate: () => T): T | ExpressionError {
  try {
    return evaluate();
  } catch (error) {
    if (error instanceof ExpressionError) return error;
    throw error;
  }
}

/** An absent condition does not hold. */
export function holds(vantage: Vantage, condition: Template | undefined, what: string, self: Value = null) {
  return condition ? orError(() => computeFlag(vantage, condition, what, { self })) : false;
}
