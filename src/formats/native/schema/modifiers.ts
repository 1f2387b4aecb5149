import { z } from 'zod';
import {
  anyValue,
  duration,
  filledText,
  flag,
  listOf,
  name,
  oneKeyOf,
  platformName,
  positiveCount,
  positiveInteger,
  text,
} from './values.ts';

export const ledgerKey = z.union([filledText, z.number()], 'text or a number');

/** The keys that every step takes. */
export const common = {
  id: name.optional().describe('Names the step, so that `steps.<id>` is its value and `goto` can reach it.'),
  description: text.optional().describe('A note for readers.'),
  if: flag.optional().describe('The step is skipped unless this is true.'),
  onError: z
    .union(
      [z.enum(['fail', 'continue', 'partial']), listOf('step')],
      '"fail", "continue", "partial" or a list of steps',
    )
    .optional()
    .describe('When the step fails: "fail" (default), "continue", "partial", or steps to run, which see `error`.'),
};

export const retry = z
  .strictObject({
    attempts: positiveInteger.describe('How often to try, the first time included.'),
    delay: duration.optional().describe('The pause between attempts. Default: 1s.'),
  })
  .meta({ id: 'retry' })
  .optional()
  .describe('Tries the step again when it fails: {attempts, delay}.');

export const timeout = duration.optional().describe('How long the step may take.');

export const platform = platformName.optional().describe('The target in config/browser-targets.json to use.');

const rate = z
  .strictObject({
    name: filledText.describe('Steps that use one name share the cap, across all runs.'),
    max: positiveCount.optional().describe('The most starts within `per`.'),
    per: duration.optional().describe('The span that `max` applies to.'),
    gap: duration.optional().describe('The least time between two starts.'),
    maxWait: duration.optional().describe('Past this wait, the remaining items are deferred. Default: 1m.'),
  })
  .refine(({ max, per, gap }) => (max === undefined ? per === undefined && gap !== undefined : per !== undefined), {
    message: 'is incomplete',
    params: { hint: 'Give it "max" together with "per", or "gap", or all three.' },
  })
  .meta({ id: 'rate' });

/** The keys of a step that touches the world. */
export const activity = {
  timeout,
  rate: rate.optional().describe('Caps how often the step starts: {name, max, per, gap, maxWait}.'),
  idempotent: z.boolean().optional().describe('Repeating the step is harmless, so it runs again if it is cut off.'),
  readOnly: z.boolean().optional().describe('The step changes nothing, so it also runs in a dry run and in a check.'),
};

const check = z.strictObject({
  steps: listOf('step').describe('Steps that look for the effect. They may only read.'),
  found: flag.describe('True when the effect is there.'),
  absent: flag.optional().describe('True when the effect is surely not there, which allows one more attempt.'),
  receipt: anyValue.optional().describe("The step's value when the effect is found."),
});

const proofUrl = filledText.describe('A page, JSON or a feed that shows the effect once it has happened.');
const proof = z.union(
  [
    proofUrl,
    z.strictObject({
      url: proofUrl,
      text: filledText.optional().describe('What to look for. Default: the longest text that the step typed or sent.'),
      within: filledText.optional().describe('A CSS selector for the part of the page to look in.'),
      absentAfter: duration.optional().describe('If it has not shown for this long, the step gets one more attempt.'),
    }),
  ],
  'a URL or {url, text, within, absentAfter}',
);

const onceSettings = z
  .strictObject({
    store: filledText.optional().describe('The store that holds the key.'),
    key: ledgerKey.optional().describe('What makes the effect unique. Default: from the enclosing `dedup` key.'),
    confirmed: flag.optional().describe('True when `self`, the raw value, shows that the effect happened.'),
    refused: flag.optional().describe('True when `self` shows that the effect surely did not happen.'),
    receipt: anyValue.optional().describe("What to keep of `self` as the step's value."),
    proof: proof.optional().describe('Where the effect shows: a URL, or {url, text, within, absentAfter}.'),
    check: check.optional().describe('In place of a proof, your own steps: {steps, found, absent, receipt}.'),
    settle: duration.optional().describe('How long the proof or check keeps looking when in doubt. Default: 1m.'),
  })
  .check(oneKeyOf(['proof', 'check'], 'optional'))
  .meta({ id: 'once' });

export const once = z
  .union([z.boolean(), onceSettings], 'true or a map')
  .optional()
  .describe(
    'Never repeats the side effect blindly: true, or {proof, store, key, confirmed, refused, receipt, check, settle}.',
  );

export type OnceSettings = z.infer<typeof onceSettings>;
export type RateSettings = z.infer<typeof rate>;
