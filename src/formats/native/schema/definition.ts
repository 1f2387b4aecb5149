import { z } from 'zod';
import { SIGNATURES } from '../../../protocol/events.ts';
import { INTERNAL_PREFIX } from '../../../protocol/names.ts';
import {
  anyValue,
  duration,
  filledText,
  fixedDuration,
  flag,
  listOf,
  name,
  oneKeyOf,
  platformName,
  positiveInteger,
  text,
  valueMap,
} from './values.ts';

export const definitionId = z
  .string()
  .regex(
    /^(?![.\s-])[^/\\*?"<>|\t\r\n\0]{1,120}(?<!\s)$/,
    'a file name with no space at either end and no "." or "-" first',
  )
  .regex(new RegExp(`^(?!${INTERNAL_PREFIX})`), `a name that does not start with "${INTERNAL_PREFIX}"`);

const timetable = z
  .strictObject({
    cron: filledText.optional().describe('A cron string, such as "0 9 * * 1-5".'),
    every: fixedDuration.optional().describe('The time between runs.'),
    timezone: filledText.optional().describe('An IANA time zone, such as "Europe/Paris".'),
    jitter: fixedDuration.optional().describe('Each run is put off at random by up to this long.'),
    catchUp: z
      .union([z.boolean(), fixedDuration], 'true, false or a duration')
      .optional()
      .describe('Whether, or for how long, a missed run is made up for.'),
    expect: fixedDuration.optional().describe('Sends a notice when nothing new has come for this long.'),
  })
  .check(oneKeyOf(['cron', 'every'], 'required'));

const webhook = z.strictObject({
  secret: filledText.describe('The variable that holds the secret, such as "${HOOK_SECRET}".'),
  signature: z.enum(SIGNATURES).optional().describe('How the sender shows the secret. Default: "bearer".'),
  key: filledText.optional().describe("What a repeat is known by. It sees `input`. Default: the delivery's id."),
  if: flag.optional().describe('An event starts a run only if this is true. It sees `input`.'),
});

const filePattern = filledText.describe('A pattern from the project\'s root, such as "inbox/*.csv".');
const files = z.strictObject({
  path: filePattern,
  settle: fixedDuration.optional().describe('How long a file must have stayed the same. Default: 3s.'),
});

const events = z.strictObject({
  webhook: webhook.optional().describe('Starts a run for each request to /hooks/<id>: {secret, signature, key, if}.'),
  files: z
    .union([filePattern, files], 'a pattern or {path, settle}')
    .optional()
    .describe('Starts a run for each file that fits a pattern, such as "inbox/*.csv".'),
});

const budget = z.strictObject({
  usd: z.number().min(0).optional().describe('The most that model calls may cost.'),
  tokens: z.int().min(0).optional().describe('The most tokens that model calls may use.'),
  steps: z.int().min(0).optional().describe('The most steps to run.'),
});

export const header = {
  $schema: text.optional().describe('Tells editors where this schema is.'),
  id: definitionId.optional().describe("The name that commands and `call` use. Default: the file's name."),
  name: text.nullish().describe('A title for people.'),
  description: text.nullish().describe('What it does.'),
  aliases: z.array(definitionId).optional().describe('Other names that it answers to.'),
  hidden: z.boolean().optional().describe('Keeps a building block out of `list` and `summary`.'),
  config: valueMap.nullish().describe('Defaults. config/<id>.json, --config and --set merge over them.'),
  platform: z
    .union([platformName, z.literal('')], 'the name of a target')
    .nullish()
    .describe('A target in config/browser-targets.json.'),
  schedule: z
    .union([text, timetable], 'text or a map')
    .nullish()
    .describe('"hourly", "daily", "weekly", a cron string, or {cron or every, timezone, jitter, catchUp, expect}.'),
  on: events.nullish().describe('The events that start a run: {webhook, files}.'),
  concurrency: positiveInteger
    .nullish()
    .describe(
      'Runs at a time; null for no limit. Default: 1 with `executor`, `platform` or `schedule`, else no limit.',
    ),
  budget: budget.optional().describe('Past {usd, tokens, steps}, the run ends as partial.'),
  notify: listOf('step').optional().describe('Steps to run when a run fails, ends partial or waits for a person.'),
  secrets: z.array(name).optional().describe('Names of environment variables whose values are masked.'),
};

export const nativeDefinition = z.strictObject({
  ...header,
  steps: listOf('step').describe('The list of steps to run. A definition has either `steps` or `executor`.'),
  practice: valueMap.optional().describe('Config that points it at the practice sites. `--practice` needs it.'),
  result: anyValue.optional().describe("The run's output. Default: the last step's value."),
});

export const executorDefinition = z.strictObject({
  ...header,
  executor: filledText.describe('The path of a script under the executor contract, relative to workflows/.'),
  timeout: duration.optional().describe('How long the script may take. Default: 10m.'),
  idempotent: z.boolean().optional().describe('Running the script again after a crash is harmless.'),
});

export type NativeDefinition = z.infer<typeof nativeDefinition>;
export type ExecutorDefinition = z.infer<typeof executorDefinition>;
