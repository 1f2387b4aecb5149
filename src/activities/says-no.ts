import { isMap, type Value } from '../protocol/value.ts';

/** Whether a JSON answer plainly says no, as Slack's and GraphQL's do under a status of 200. */
export function saysNo(json: Value): boolean {
  if (!isMap(json)) return false;
  const { errors = null, extensions: _, ...rest } = json;
  const hasOnlyErrors = !isEmpty(errors) && isEmpty(rest);
  return json.ok === false || json.success === false || hasOnlyErrors;
}

const isEmpty = (value: Value): boolean =>
  typeof value === 'object' && value !== null ? Object.values(value).every(isEmpty) : !value;
