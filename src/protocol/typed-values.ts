import { parseExactly } from './exact-json.ts';
import { isMap, type Value } from './value.ts';

// Values that a person types, on the command line or in the console.

/**
 * JSON if it is JSON, else the text. A number that would not read back as typed, such as a post's long id or the
 * version `1.10`, stays text.
 */
export function jsonOrText(text: string, { wantsNumber = false } = {}): Value {
  try {
    const value = parseExactly(text);
    return typeof value === 'number' && !wantsNumber && String(value) !== text.trim() ? text : value;
  } catch {
    return text;
  }
}

/** A config value takes after its default, so that `42` is text where that is, and `0.50` a number where that is. */
export function settingValue(text: string, byDefault: Value | undefined): Value {
  if (typeof byDefault === 'string') return text;
  // Python writes `False`, and a spreadsheet `FALSE`.
  if (typeof byDefault === 'boolean' && /^\s*(true|false)\s*$/i.test(text)) return /true/i.test(text);
  return jsonOrText(text, { wantsNumber: typeof byDefault === 'number' });
}

/** The fields of an inbox item. An item with `details` and no schema is a step of a Flow, whose response is prose. */
type Question = { schema?: Value; details?: Value };

export const wantsText = ({ schema, details }: Question) =>
  isMap(schema) ? schema.type === 'string' : details !== undefined;

/** Where the question wants text, or offers `"42"` as a choice, `42` is that text. */
export function answerValue(text: string, question: Question = {}): Value {
  const types = isMap(question.schema) ? [question.schema.type].flat() : [];
  const value = jsonOrText(text, { wantsNumber: types.includes('number') || types.includes('integer') });
  const isChoice = isMap(question.schema) && [question.schema.enum].flat().includes(text);
  return typeof value !== 'string' && (wantsText(question) || isChoice) ? text : value;
}
