import { parseExactly } from './exact-json.ts';
import { isMap, type Value } from './value.ts';

// Values that a person types, on the command line or in the console.

/** JSON if it is JSON, else the text. A number too long to hold exactly, such as a post's id, stays text. */
export function jsonOrText(text: string): Value {
  try {
    const value = parseExactly(text);
    return typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER ? text : value;
  } catch {
    return text;
  }
}

/** A config value stays text where its default is text, so that the version `1.10` does not become 1.1. */
export const settingValue = (text: string, byDefault: Value | undefined) =>
  typeof byDefault === 'string' ? text : jsonOrText(text);

/** The fields of an inbox item. An item with `details` and no schema is a step of a Flow, whose response is prose. */
type Question = { schema?: Value; details?: Value };

export const wantsText = ({ schema, details }: Question) =>
  isMap(schema) ? schema.type === 'string' : details !== undefined;

/** Where the question wants text, or offers `"42"` as a choice, `42` is that text. */
export function answerValue(text: string, question: Question = {}): Value {
  const value = jsonOrText(text);
  const isChoice = isMap(question.schema) && [question.schema.enum].flat().includes(text);
  return typeof value !== 'string' && (wantsText(question) || isChoice) ? text : value;
}
