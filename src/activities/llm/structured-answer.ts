import type { ErrorObject } from 'ajv';
import { messageOf } from '../../protocol/errors.ts';
import type { Value, ValueMap } from '../../protocol/value.ts';
import { StepError } from '../step-runner.ts';

export type AnswerCheck = (text: string) => { json: Value } | { problems: string[] };

const MAX_PROBLEMS = 10;

/** @throws StepError if the schema is not valid. */
export async function compileAnswerCheck({ $schema, ...schema }: ValueMap): Promise<AnswerCheck> {
  const isOldDraft = /draft-0\d/.test(String($schema));
  const Ajv = isOldDraft ? (await import('ajv')).Ajv : (await import('ajv/dist/2020.js')).Ajv2020;
  try {
    const validate = new Ajv({ allErrors: true, strict: false, validateFormats: false }).compile(schema);
    return (text) => {
      const json = findJson(text);
      if (json === undefined) return { problems: ['the answer is not JSON'] };
      return validate(json) ? { json } : { problems: (validate.errors ?? []).slice(0, MAX_PROBLEMS).map(explain) };
    };
  } catch (error) {
    throw new StepError(`Its schema is not valid JSON Schema: ${messageOf(error)}`, { code: 'permanent' });
  }
}

function explain({ instancePath, message, params }: ErrorObject): string {
  const particulars = params.allowedValues ?? params.allowedValue ?? params.additionalProperty;
  return `${instancePath || 'the answer'} ${message}${particulars === undefined ? '' : `: ${JSON.stringify(particulars)}`}`;
}

/** The JSON that is the whole answer, with or without a code fence. */
export function wholeJson(text: string): Value | undefined {
  try {
    const fenced = /^```(?:json)?(.*)```$/is.exec(text)?.[1];
    // A number too large for a double would come back as Infinity, which no JSON value holds.
    return JSON.parse(fenced ?? text, (_, value) =>
      typeof value === 'number' && !Number.isFinite(value) ? null : value,
    );
  } catch {
    return undefined;
  }
}

/** Models that are only asked for JSON like to put a sentence before or after it. */
function findJson(text: string): Value | undefined {
  const between = (open: number, close: string) => text.slice(open, text.lastIndexOf(close) + close.length);
  const start = text.search(/[[{]/);
  const candidates = [text, between(text.indexOf('```'), '```'), between(start, text[start] === '[' ? ']' : '}')];
  return candidates.map(wholeJson).find((json) => json !== undefined);
}
