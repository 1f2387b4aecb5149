import { z } from 'zod';
import type { BrowserAction } from '../../plan/browser-actions.ts';
import { DURATION_HINT, parseDuration } from '../../plan/duration.ts';
import { describeTarget } from '../../project/chrome/locate.ts';
import { targetSchema as target } from '../../project/chrome/target-schema.ts';
import type { Value, ValueMap } from '../../protocol/value.ts';
import { guardedPathSchema as path } from '../guarded-path.ts';
import { parseInput, StepError } from '../step-runner.ts';
import { urlText } from '../url-text.ts';

const text = z.union([z.string(), z.number(), z.boolean()], 'Expected text').transform(String);
const field = z.union([
  z.string(),
  z.object({ selector: z.string().optional(), attr: z.string().optional(), absolute: z.boolean().optional() }),
]);
const url = urlText.pipe(
  z.url({
    protocol: /^(https?|about|data|file)$/,
    error: 'Expected a whole URL, such as https://example.com',
  }),
);

const common = z.object({
  as: z.string().optional(),
  commit: z.boolean().optional(),
  dialog: z.enum(['accept', 'dismiss']).optional(),
  timeout: z
    .union([z.string(), z.number()])
    .transform((value) => parseDuration(value))
    .pipe(z.number(DURATION_HINT).positive())
    .optional(),
});

const VERBS = {
  open: common.extend({ open: url, expect: z.object({ status: z.union([z.int(), z.array(z.int())]) }).optional() }),
  click: common.extend({ click: target }),
  fill: common.extend({ fill: target, text }),
  press: common.extend({ press: text }),
  select: common.extend({ select: target, value: z.union([text, z.array(text)]) }),
  upload: common.extend({ upload: target, files: z.array(path) }),
  download: common.extend({ download: target, saveTo: path }),
  waitFor: common.extend({
    waitFor: target,
    state: z.enum(['visible', 'hidden', 'enabled']).optional(),
    login: z.boolean().optional(),
  }),
  scroll: common.extend({ scroll: z.union([z.number(), target]) }),
  extract: common.extend({
    extract: target,
    fields: z.record(z.string(), field).optional(),
    more: target.optional(),
    uniqueBy: z.string().optional(),
    max: z.int().nonnegative().optional(),
  }),
  response: common.extend({ response: z.string().min(1), method: z.string().optional() }),
  snapshot: common.extend({ snapshot: target }),
  screenshot: common.extend({ screenshot: path }),
  eval: common.extend({ eval: z.string().min(1), args: z.custom<Value>().optional() }),
} satisfies Record<string, z.ZodType<BrowserAction>>;

type Verb = keyof typeof VERBS;

/** `position` counts from 1 and includes skipped actions, so that it can be found in the definition. */
export type Action<V extends Verb = Verb> = {
  [Name in V]: z.output<(typeof VERBS)[Name]> & { verb: Name; position: number };
}[V];

/** Checks every action before the first one runs, and drops those whose `if` is false. */
export function parseActions(input: Value): Action[] {
  const { actions } = parseInput(z.object({ actions: z.array(z.record(z.string(), z.custom<Value>())) }), input);
  return actions.flatMap((written, index) => (written.if === false ? [] : [parseAction(written, index + 1)]));
}

function parseAction(written: ValueMap, position: number): Action {
  const invalid = (why: string) => new StepError(`Action ${position} is not valid: ${why}`, { code: 'permanent' });
  const verbs = Object.keys(VERBS) as Verb[];
  const [verb, second] = verbs.filter((name) => name in written);
  if (!verb || second) throw invalid(`it needs exactly one of ${verbs.join(', ')}.`);
  const parsed = VERBS[verb].safeParse(written);
  if (!parsed.success) throw invalid(`\n${z.prettifyError(parsed.error)}`);
  return { ...parsed.data, verb, position } as Action;
}

/** The element that an action acts on, if it acts on one. */
export function elementOf(action: Action) {
  if (action.verb === 'click') return action.click;
  if (action.verb === 'fill') return action.fill;
  if (action.verb === 'select') return action.select;
  if (action.verb === 'download' && !isUrl(action.download)) return action.download;
}

/** Whether the action does something to the page. Paging inside `extract` only reads on. */
export function givesInput(action: Action): boolean {
  return action.commit === true || elementOf(action) !== undefined || ['press', 'upload', 'eval'].includes(action.verb);
}

export const isUrl = (target: unknown): target is `http${string}` =>
  typeof target === 'string' && /^https?:\/\//.test(target);

/** Such as `click button "Post"`. It never has the text of a `fill`, which may be a secret. */
export function describeAction(action: Action): string {
  if (action.verb === 'eval') return 'eval';
  if (action.verb === 'screenshot') return `screenshot ${action.screenshot.path}`;
  const subject = (action as Record<string, unknown>)[action.verb] as Action<'scroll'>['scroll'];
  return `${action.verb} ${typeof subject === 'number' ? subject : describeTarget(subject)}`;
}
