import { z } from 'zod';
import { common, ledgerKey, platform, retry, timeout } from './modifiers.ts';
import {
  anyValue,
  count,
  duration,
  filledText,
  flag,
  listOf,
  mapOrExpression,
  name,
  orExpression,
  positiveCount,
  text,
} from './values.ts';

const step = <Shape extends z.ZodRawShape>(shape: Shape) => z.strictObject({ ...shape, ...common, retry });

const patience = duration.optional().describe('How long to wait. Default: for ever.');

const dedup = z.strictObject({
  store: filledText.describe('The store that remembers the keys. Stores are project-wide.'),
  key: ledgerKey.describe('What identifies the item, such as "{{ item.id }}".'),
  remember: duration.optional().describe('How long a key is kept. Default: until it is forgotten by hand.'),
  firstRun: z
    .enum(['run', 'skip'])
    .optional()
    .describe('"skip" marks what is there at the first run as done, without acting. Default: "run".'),
});

const switchCase = z.strictObject({
  if: flag.optional().describe('The case runs when this is true. Leave it out of the last case for a default.'),
  steps: listOf('step').describe('The steps of this case.'),
});

const signal = z.strictObject({ signal: filledText.describe('The name of the signal.'), timeout: patience });

const approve = z.strictObject({
  text: text.describe('The text to approve. The person may edit it.'),
  title: text.optional().describe('The question shown above the text.'),
  about: text.optional().describe('What the text answers, such as a post. It is shown beside the text.'),
  timeout: patience,
});

const ask = z.strictObject({
  prompt: filledText.describe('The question.'),
  schema: mapOrExpression.optional().describe('A JSON Schema that the answer must fit.'),
  timeout: patience,
});

/** The steps that steer a run, by their kind key. */
export const controlSteps = {
  set: step({ set: mapOrExpression.describe('Merges this map into `vars`.') }),
  each: step({
    each: orExpression(z.array(anyValue), 'a list').describe('Runs `steps` for each item of this list.'),
    as: name.optional().describe('The name of the item in expressions. Default: item.'),
    steps: listOf('step').describe('The steps to run for each item.'),
    limit: count.optional().describe('The most items to run, counted after `dedup`.'),
    concurrency: positiveCount.optional().describe('Items at a time. Default: 1.'),
    dedup: dedup.optional().describe('Drops items that an earlier run has done: {store, key, remember, firstRun}.'),
    timeout,
  }),
  parallel: step({
    parallel: z.record(z.string(), listOf('step')).describe('Runs these named lists of steps side by side.'),
    timeout,
  }),
  switch: z.strictObject({
    switch: z.array(switchCase).min(1).describe('A list of {if, steps}. Runs the first case that is true.'),
    ...common,
    timeout,
  }),
  goto: step({ goto: filledText.describe('Goes on at the step with this id, in the same or an enclosing list.') }),
  return: step({ return: anyValue.describe('Ends the definition, item or branch with this value.') }),
  fail: step({ fail: filledText.describe('Fails with this message.') }),
  call: step({
    call: filledText.describe('Runs the definition with this id inside this run.'),
    with: mapOrExpression.optional().describe("Merged over the called definition's config."),
    platform,
    timeout,
  }),
  wait: step({
    wait: z
      .union([...duration.options, signal], 'a duration such as "30s", or {signal, timeout}')
      .describe('Waits for a duration, or for {signal, timeout}.'),
    timeout,
  }),
  approve: step({
    approve: approve.describe('Waits for a person to approve: {text, title, about, timeout}.'),
    timeout,
  }),
  ask: step({ ask: ask.describe('Waits for the answer of a person or an agent: {prompt, schema}.'), timeout }),
};

export type ControlStep = z.infer<(typeof controlSteps)[keyof typeof controlSteps]>;
