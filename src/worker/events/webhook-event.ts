import { jsonOrNull } from '../../activities/value-text.ts';
import { ExpressionError, evaluate } from '../../plan/expressions/evaluate.ts';
import { parseText } from '../../plan/expressions/parse-template.ts';
import { excessOf } from '../../plan/weigh.ts';
import { masker, maskValue } from '../../project/folder/mask.ts';
import type { WebhookSetting } from '../../protocol/events.ts';
import type { Value, ValueMap } from '../../protocol/value.ts';
import { type Delivery, SCHEMES } from './signatures.ts';

/** The sender's own credentials, and those that a tunnel or a proxy adds. */
const CREDENTIAL = /authorization|cookie|signature|token|secret|password|jwt|api[-_]?key/i;

export type Judgement = { input: ValueMap; key?: string } | { skipped: string } | { unfit: string };

interface Verified extends Delivery {
  query: URLSearchParams;
  secret: string;
}

/** Makes a run's input of a delivery whose signature holds, and applies the webhook's `if` and `key` to it. */
export function judgeDelivery(setting: WebhookSetting, delivery: Verified, config: ValueMap): Judgement {
  const { headers, body, query, secret } = delivery;
  if (headers['x-github-event'] === 'ping') return { skipped: "It is GitHub's ping." };
  const text = new TextDecoder().decode(body);
  const json = jsonOrNull(text) ?? payloadField(headers, text);
  const excess = excessOf({ input: { json } });
  if (excess) return { unfit: `The body ${excess}.` };
  const parts = {
    headers: withoutCredentials(Object.entries(headers)),
    query: withoutCredentials([...query]),
    text,
    json,
  };
  const input = maskValue(parts, masker({ SECRET: secret }, {}, [])) as ValueMap;
  try {
    const fill = (written: string) => evaluate(parseText(written.trim()), { input, config });
    const wanted = typeof setting.if === 'string' ? fill(setting.if) : (setting.if ?? true);
    if (typeof wanted !== 'boolean') return { unfit: 'The webhook\'s "if" is neither true nor false for this event.' };
    if (!wanted) return { skipped: 'The webhook\'s "if" is false for this event.' };
    if (setting.key === undefined) return { input, key: SCHEMES[setting.signature].key(delivery) };
    const key = keyOf(setting.key, { input, config });
    return key === undefined
      ? { unfit: 'The webhook\'s "key" lacks text or a number for this event.' }
      : { input, key };
  } catch (error) {
    if (!(error instanceof ExpressionError)) throw error;
    return { unfit: `The webhook's "if" or "key" does not fit this event: ${error.message}` };
  }
}

/** Undefined if any part is empty, since all the events that lack it would be taken for one. */
function keyOf(written: string, scope: ValueMap): string | undefined {
  const template = parseText(written.trim());
  const parts = ('text' in template ? template.text : [template]).map((part) => {
    if (typeof part === 'string') return part;
    const value = evaluate(part, scope);
    return typeof value === 'number' || (typeof value === 'string' && value.trim() !== '') ? String(value) : undefined;
  });
  return parts.includes(undefined) ? undefined : parts.join('').normalize();
}

/** GitHub's default is a form, whose field `payload` holds the JSON. */
function payloadField(headers: Delivery['headers'], text: string): Value {
  const isForm = headers['content-type']?.toLowerCase().startsWith('application/x-www-form-urlencoded');
  return isForm ? jsonOrNull(new URLSearchParams(text).get('payload') ?? '') : null;
}

const withoutCredentials = (fields: [string, string][]) =>
  Object.fromEntries(fields.filter(([name]) => !CREDENTIAL.test(name)));
