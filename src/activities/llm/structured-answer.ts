import type { ErrorObject, ValidateFunction } from 'ajv';
import { messageOf } from '../../protocol/errors.ts';
import { parseExactly } from '../../protocol/exact-json.ts';
import type { Value, ValueMap } from '../../protocol/value.ts';
import { type StepContext, StepError } from '../step-runner.ts';

export type AnswerCheck = (text: string) => { json: Value } | { problems: string[] };

const MAX_PROBLEMS = 10;
const MAX_REPAIRS = 2;
const SCHEMAS_KEPT = 200;
/** An agent needs the same few at every turn, and each takes milliseconds to compile. */
const compiled = new Map<string, ValidateFunction>();

/** The schema is spelled out, since an endpoint may ignore response_format without a word. */
export const schemaInstruction = (schema: ValueMap) =>
  `Answer with JSON only. It must fit this JSON Schema:\n${JSON.stringify(schema)}`;

/**
 * The answer's JSON, or what to tell the model so that it repairs it.
 * @throws StepError if it has had all of its repairs.
 */
export function judgeAnswer(
  text: string,
  check: AnswerCheck | undefined,
  repairs: number,
  { log }: StepContext,
): { json: Value } | { repair: string } {
  const checked = check ? check(text) : { json: wholeJson(text) ?? null };
  if ('json' in checked) return checked;
  const problems = checked.problems.map((problem) => `- ${problem}`).join('\n');
  if (repairs >= MAX_REPAIRS) {
    throw new StepError(
      `The model's answer does not fit the schema, even after ${MAX_REPAIRS} repairs:\n${problems}\n` +
        `It began: ${JSON.stringify(text.slice(0, 200))}\nSimplify the schema, or use a stronger model.`,
    );
  }
  log(`The answer does not fit the schema, so the model is asked to repair it:\n${problems}`);
  return { repair: `That does not fit the schema:\n${problems}\nAnswer again, with only the corrected JSON.` };
}

/** @throws StepError if the schema is not valid. */
export async function compileAnswerCheck(schema: ValueMap): Promise<AnswerCheck> {
  const check = await compileValueCheck(schema, 'the answer');
  return (text) => {
    const json = findJson(text);
    if (json === undefined) return { problems: ['the answer is not JSON'] };
    const problems = check(json);
    // A long id has become text to keep its digits, and is an integer all the same.
    const fits = problems.length === 0 || check(findJson(text, JSON.parse) ?? null).length === 0;
    return fits ? { json } : { problems };
  };
}

/**
 * The check yields a value's problems.
 * @throws StepError if the schema is not valid.
 */
export async function compileValueCheck(schema: ValueMap, subject: string): Promise<(value: Value) => string[]> {
  const key = JSON.stringify(schema);
  const validate = compiled.get(key) ?? (await compile(schema));
  if (compiled.size >= SCHEMAS_KEPT) compiled.clear();
  compiled.set(key, validate);
  return (value) =>
    validate(value) ? [] : (validate.errors ?? []).slice(0, MAX_PROBLEMS).map((error) => explain(error, subject));
}

async function compile({ $schema, ...schema }: ValueMap): Promise<ValidateFunction> {
  const isOldDraft = /draft-0\d/.test(String($schema));
  const Ajv = isOldDraft ? (await import('ajv')).Ajv : (await import('ajv/dist/2020.js')).Ajv2020;
  try {
    return new Ajv({ allErrors: true, strict: false, validateFormats: false }).compile(schema);
  } catch (error) {
    throw new StepError(`Its schema is not valid JSON Schema: ${messageOf(error)}`, { code: 'permanent' });
  }
}

function explain({ instancePath, message, params }: ErrorObject, subject: string): string {
  const particulars = params.allowedValues ?? params.allowedValue ?? params.additionalProperty;
  return `${instancePath || subject} ${message}${particulars === undefined ? '' : `: ${JSON.stringify(particulars)}`}`;
}

/** The JSON that is the whole answer, with or without a code fence. */
export function wholeJson(text: string, parse = parseExactly): Value | undefined {
  try {
    const fenced = /^```(?:json)?(.*)```$/is.exec(text)?.[1];
    return parse(fenced ?? text);
  } catch {
    return undefined;
  }
}

/** Models that are only asked for JSON like to put a sentence before or after it. */
function findJson(text: string, parse = parseExactly): Value | undefined {
  const between = (open: number, close: string) => text.slice(open, text.lastIndexOf(close) + close.length);
  const start = text.search(/[[{]/);
  const candidates = [text, between(text.indexOf('```'), '```'), between(start, text[start] === '[' ? ']' : '}')];
  return candidates.map((candidate) => wholeJson(candidate, parse)).find((json) => json !== undefined);
}
