import type { Endpoint } from './endpoint.ts';
import type { Rejection } from './send-chat.ts';

export interface EndpointFault {
  /** `request`: the endpoint dislikes something in the body. `final`: only a person can help. */
  kind: 'transient' | 'request' | 'final';
  message: string;
  tooLong?: true;
}

// Not the bare words "billing" or "quota": plain rate limits use them too, to advertise a higher tier.
const BILLING =
  /insufficient[_ ](quota|balance|credits?|funds)|billing_(hard_limit|not_active)|credit[_ ]balance|exceeded_current_quota|(spend|organization_usage)_limit_exceeded/i;
const BAD_KEY = /invalid[_ ]api[_ ]key|api key not valid|incorrect api key/i;
const TOO_LONG =
  /context[_ ](length|size|window)|(prompt|input) (is )?too long|(input|prompt) token count.* exceeds|(maximum( allowed)?|range of) (prompt|input) length|too many (input )?tokens|exceeded model token limit|reduce the length of the (messages|prompt)/i;

export function diagnose({ status, detail, isError }: Rejection, endpoint: Endpoint, model: string): EndpointFault {
  const { host } = endpoint;
  const said = `${host} answered ${status}: ${detail}`;
  const final = (problem: string, advice: string) => ({
    kind: 'final' as const,
    message: `${problem}. ${said}\n${advice}`,
  });

  if (status === undefined) {
    const message = `Got no answer from the model at ${host}: ${detail}\nCheck that it is up, and OPENAI_BASE_URL.`;
    return { kind: 'transient', message };
  }
  if (status === 402 || BILLING.test(detail)) {
    return final('The account has a billing problem', 'Add credit or raise its spending limit, then run again.');
  }
  if (status === 401 || status === 403 || BAD_KEY.test(detail)) {
    const advice = endpoint.apiKey
      ? `Check that OPENAI_API_KEY is a key for ${host} that may use "${model}".`
      : `OPENAI_API_KEY is not set. Set it in the environment or in the project's .env.`;
    return final('Authentication failed', advice);
  }
  if (status === 429) return { kind: 'transient', message: `The model is rate limited. ${said}` };
  if (status === 408 || status === 409 || status >= 500) {
    return { kind: 'transient', message: `The model is unavailable. ${said}` };
  }
  if (status === 413 || TOO_LONG.test(detail)) {
    const advice = 'Shorten the prompt with truncate(n), or lower maxTokens.';
    return { ...final(`The request is too long for "${model}"`, advice), tooLong: true };
  }
  if (status === 404) {
    return final(
      `The model "${model}" was not found, or the address is wrong`,
      'Check its name, and OPENAI_BASE_URL, which often ends in /v1.',
    );
  }
  if (status < 400 && isError) return { kind: 'transient', message: `The model failed. ${said}` };
  if (status < 400)
    return final('The reply is not a chat completion', 'Check OPENAI_BASE_URL, which often ends in /v1.');
  return { kind: 'request', message: `The request for "${model}" was rejected. ${said}` };
}

/** How long the endpoint asks to be left alone, if it says. */
export function retryAfterMs({ headers, waitMs = Number.NaN }: Rejection): number | undefined {
  const header = headers?.get('retry-after') ?? '';
  const wait = [
    Number.parseFloat(headers?.get('retry-after-ms') ?? ''),
    header ? Number(header) * 1000 : Number.NaN,
    Date.parse(header) - Date.now(),
    waitMs,
  ].find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}
