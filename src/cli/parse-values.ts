import { messageOf, PawlError } from '../protocol/errors.ts';
import { parseExactly } from '../protocol/exact-json.ts';
import { settingValue } from '../protocol/typed-values.ts';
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

/** `--config JSON`, then each `--set a.b=value`, as one map. */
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
  return path.reduceRight<Value>((inner, key) => ({ [key]: inner }), settingValue(text, standard)) as ValueMap;
}
