import { messageOf, PawlError } from '../protocol/errors.ts';
import { parseExactly } from '../protocol/exact-json.ts';
import { isMap, mergeDeep, type Value, type ValueMap } from '../protocol/value.ts';

/** @param what Names the argument in the error. */
export function parseJson(text: string, what: string): Value {
  try {
    return parseExactly(text);
  } catch (cause) {
    const hint = `Put it in single quotes, as in '{"max": 2}' or '"some text"'.`;
    throw new PawlError('usage', `${what} is not JSON: ${messageOf(cause)}. ${hint}`, { cause });
  }
}

/** JSON if it is JSON, else the text. A number too long to hold exactly, such as a post's id, stays text. */
export function jsonOrText(text: string): Value {
  try {
    const value: Value = parseExactly(text);
    return typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER ? text : value;
  } catch {
    return text;
  }
}

/** An answer to an `ask`. Where the schema wants a string, `42` is that text. */
export function parseAnswer(text: string, schema: Value = null): Value {
  const value = jsonOrText(text);
  const wantsText = isMap(schema) && (schema.type === 'string' || [schema.enum].flat().includes(text));
  return wantsText && typeof value !== 'string' ? text : value;
}

/** `--config JSON`, then each `--set a.b=value`, as one map. A setting stays text where its default is a string. */
export function parseConfig(json: string | undefined, settings: string[], defaults: ValueMap): ValueMap {
  const given = json === undefined ? {} : parseJson(json, '--config');
  if (!isMap(given)) throw new PawlError('usage', `--config must be a JSON object, such as '{"max": 2}'.`);
  return settings.reduce((config, setting) => mergeDeep(config, parseSetting(setting, defaults)), given);
}

function parseSetting(setting: string, defaults: ValueMap): ValueMap {
  const [, name = '', text = ''] = /^([^=]*)=(.*)$/s.exec(setting) ?? [];
  const path = name.split('.');
  if (path.includes('')) {
    throw new PawlError('usage', `--set "${setting}" must be NAME=VALUE, such as max=2 or site.url=http://localhost.`);
  }
  let standard: Value | undefined = defaults;
  for (const key of path) {
    if (Array.isArray(standard)) {
      throw new PawlError('usage', `--set "${setting}" reaches into a list. Set the whole list, as JSON.`);
    }
    standard = isMap(standard) ? standard[key] : undefined;
  }
  const value = typeof standard === 'string' ? text : jsonOrText(text);
  return path.reduceRight<Value>((inner, key) => ({ [key]: inner }), value) as ValueMap;
}
