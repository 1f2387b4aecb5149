import { z } from 'zod';
import type { ActivityKind } from '../../plan/plan.ts';
import type { Template } from '../../plan/template.ts';
import type { TargetSpot } from '../../protocol/repair.ts';
import type { Place } from '../source/place.ts';
import { compileBrowser } from './compile-browser.ts';
import { compileEmail, email } from './compile-email.ts';
import { compileHttp, http } from './compile-http.ts';
import type { Context } from './context.ts';
import { activity, common, once, platform, retry } from './schema/modifiers.ts';
import { parseKeys, parseKeysFit } from './schema/parse.ts';
import {
  anyValue,
  filledText,
  flag,
  listOf,
  mapOrExpression,
  oneKeyOf,
  orExpression,
  positiveCount,
  text,
} from './schema/values.ts';
import { compileCode, compilePath, compileTyped, compileValue, fieldsOf, mapTemplate } from './templates.ts';

/** The input for a step's runner, and what the step's text shows of its effect. */
export interface CompiledStep {
  input: Template;
  /** The step changes nothing, as a GET does. */
  reads?: boolean;
  /** Running the step twice comes to the same as running it once, as with a PUT. */
  repeatable?: boolean;
  /** The step has a browser action marked `commit`. */
  commits?: boolean;
  spots?: TargetSpot[];
}

const step = <Shape extends z.ZodRawShape>(shape: Shape) => z.strictObject({ ...shape, ...common, retry, ...activity });

const kind = <Schema extends z.ZodType>(entry: {
  schema: Schema;
  /** The default for the step's `timeout`. */
  minutes: number;
  compile(step: z.output<Schema>, place: Place, context: Context): CompiledStep;
}) => entry;

const processKeys = {
  env: mapOrExpression.optional().describe('Environment variables to add.'),
  cwd: filledText.optional().describe("The folder to run in. Default: the run's directory."),
  stdin: anyValue.optional().describe('Standard input: text as it is, any other value as JSON.'),
  platform,
  once,
};

const argument = z.union([text, z.number(), z.boolean()], 'text or a number');

const llm = z.strictObject({
  prompt: filledText.describe('The message to the model.'),
  system: text.optional().describe('Instructions that come ahead of the prompt.'),
  model: text.optional().describe('Default: OPENAI_MODEL.'),
  schema: mapOrExpression.optional().describe('A JSON Schema that the answer must fit.'),
  temperature: orExpression(z.number().min(0), 'a number').optional().describe('How freely the model samples.'),
  maxTokens: positiveCount.optional().describe('The most tokens that the answer may take.'),
  effort: text.optional().describe('How hard a model that reasons thinks, such as low or high.'),
});

const path = filledText.describe("The file's path. A relative one follows the run's directory.");

const read = z.strictObject({ path, ...parseKeys }).check(parseKeysFit);

const write = z
  .strictObject({
    path,
    text: text.optional().describe('Text to write as it is.'),
    json: anyValue.optional().describe('A value to write as JSON.'),
    rows: orExpression(z.array(mapOrExpression), 'a list of maps')
      .optional()
      .describe('Maps to write as the rows of a CSV file.'),
    append: flag.optional().describe('Add to the end of the file instead of replacing it.'),
  })
  .check(oneKeyOf(['text', 'json', 'rows'], 'required'));

const compileScript = compileCode('Pass the value through "env", and read it in the script as "$NAME".');

function compileProcessKeys(step: Partial<Record<keyof typeof processKeys, unknown>>, place: Place, context: Context) {
  const field = fieldsOf(step, place, context);
  return { env: field('env', compileTyped), cwd: field('cwd', compileValue), stdin: field('stdin', compileValue) };
}

/**
 * The kinds of step that touch the world, each by its key. To add one, add its entry here. TypeScript then
 * asks for its name in `ActivityKind`, and for its runner in activities/step/step-kinds.ts.
 */
export const ACTIVITY_STEPS = {
  exec: kind({
    schema: step({
      exec: orExpression(z.array(argument).min(1), 'a list').describe(
        'Runs a program without a shell: ["program", "argument", …]. For a command line, use `shell`.',
      ),
      ...processKeys,
    }),
    minutes: 10,
    compile(step, place, context) {
      const argv = compileTyped(step.exec, place.at('exec'), context);
      return { input: mapTemplate({ argv, ...compileProcessKeys(step, place, context) }) };
    },
  }),
  shell: kind({
    schema: step({
      shell: filledText.describe(
        'Runs a shell script. It is never templated: values reach it through `env` and `stdin`.',
      ),
      ...processKeys,
    }),
    minutes: 10,
    compile(step, place, context) {
      const script = compileScript(step.shell, place.at('shell'), context);
      return { input: mapTemplate({ script, ...compileProcessKeys(step, place, context) }) };
    },
  }),
  http: kind({
    schema: step({ http: http.describe('Sends an HTTP request: {url, method, query, headers, json, …}.'), once }),
    minutes: 1,
    compile: (step, place, context) => compileHttp(step.http, place.at('http'), context),
  }),
  email: kind({
    schema: step({
      email: email.describe('Sends a mail through SMTP_URL: {to, subject, text, html, attach, …}.'),
      once,
    }),
    minutes: 2,
    compile: (step, place, context) => ({ input: compileEmail(step.email, place.at('email'), context) }),
  }),
  browser: kind({
    schema: step({
      browser: listOf('action').min(1).describe("A list of actions to take in the platform's browser."),
      platform,
      once,
    }),
    minutes: 5,
    compile: (step, place, context) => compileBrowser(step.browser, Boolean(step.once), place.at('browser'), context),
  }),
  llm: kind({
    schema: step({
      llm: llm.describe('Asks a model: {prompt, system, model, schema, temperature, maxTokens, effort}.'),
    }),
    minutes: 5,
    compile: (step, place, context) => ({ input: compileValue(step.llm, place.at('llm'), context), reads: true }),
  }),
  read: kind({
    schema: step({ read: read.describe('Reads a file: {path, parse, sheet}.') }),
    minutes: 0.5,
    compile(step, place, context) {
      const field = fieldsOf(step.read, place.at('read'), context);
      const parsing = { parse: field('parse', compileValue), sheet: field('sheet', compileValue) };
      return { input: mapTemplate({ path: field('path', compilePath), ...parsing }), reads: true };
    },
  }),
  write: kind({
    schema: step({ write: write.describe('Writes a file: {path, text or json or rows, append}.') }),
    minutes: 0.5,
    compile(step, place, context) {
      const field = fieldsOf(step.write, place.at('write'), context);
      const content = { text: field('text', compileValue), json: field('json', compileValue) };
      const input = mapTemplate({
        path: field('path', compilePath),
        ...content,
        rows: field('rows', compileTyped),
        append: field('append', compileTyped),
      });
      // A write replaces its file whole, and an append keeps a journal.
      return { input, repeatable: true };
    },
  }),
  use: kind({
    schema: step({
      use: filledText.describe('Runs the step that a plugin registered under this name.'),
      with: anyValue.optional().describe("The step's input."),
      once,
    }),
    minutes: 10,
    compile(step, place, context) {
      context.unit.checkRegistered('steps', step.use, place.at('use'));
      const given = fieldsOf(step, place, context)('with', compileValue);
      return { input: mapTemplate({ name: { value: step.use }, with: given }) };
    },
  }),
} satisfies Partial<Record<ActivityKind, unknown>>;

export type ActivityStepKind = keyof typeof ACTIVITY_STEPS;
export type ActivityStep = z.infer<(typeof ACTIVITY_STEPS)[ActivityStepKind]['schema']>;
