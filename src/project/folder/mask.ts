import type { EnvRefs } from '../../plan/env-refs.ts';
import { MASK, SECRET_NAME } from '../../plan/settings.ts';
import { isMap, type Value } from '../../protocol/value.ts';

/** `API_KEY` or `APIKEY_2`, but not `KEYWORD` or `MAX_TOKENS`. */
const SURELY_SECRET_NAME = /(KEY|TOKEN|SECRET|PASSWORD)(_|$)/i;
/** A shorter value, as in `KEYTIMEOUT=1`, turns up in harmless text, and is masked only if it is surely a secret. */
const MIN_SECRET_LENGTH = 8;
/** A shorter number is an exit code, a status or a count. */
const MIN_SECRET_DIGITS = 4;
const HTML_ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };
const PASSWORD_IN_URL = /^[\w+.:-]+:\/\/[^\s:/]*:([^\s/]+)@/;
const BASIC_LOGIN = /\b(Basic )([A-Za-z\d+/]{4,2000}={0,2})/gi;

export type Mask = (text: string) => string;

/** Hides secrets in text: as they are, and as a URL, JSON or a page would spell them. */
export function masker(env: Record<string, string>, refs: EnvRefs, listed: string[]): Mask {
  const referred = Object.values(refs).map(({ name }) => name);
  const isSecret = ([name, value]: [string, string]) => {
    if (value.length >= MIN_SECRET_LENGTH) return listed.includes(name) || SECRET_NAME.test(name);
    // A local model takes any key, and people give it "x" or "none".
    if (name === 'OPENAI_API_KEY') return false;
    return listed.includes(name) || (referred.includes(name) && SURELY_SECRET_NAME.test(name));
  };
  const spellings = Object.entries(env)
    .filter(isSecret)
    // A page's text and its accessibility tree collapse white space.
    .flatMap(([, value]) => [value, value.replace(/\s+/g, ' ').trim()])
    .flatMap(spellingsOf);
  const secrets = [...new Set(spellings)].filter(Boolean).sort((a, b) => b.length - a.length);
  // A password is often a common word, so one in an address is masked only where it stands as there.
  const logins = Object.values(env).flatMap((value) => PASSWORD_IN_URL.exec(value)?.[1] ?? []);
  const maskPlain: Mask = (text) => {
    const masked = secrets.reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
    return logins.reduce((rest, password) => rest.replaceAll(`:${password}@`, `:${MASK}@`), masked);
  };
  return (text) =>
    maskPlain(text).replace(BASIC_LOGIN, (header, scheme: string, encoded: string) => {
      const login = `${Buffer.from(encoded, 'base64')}@`;
      return maskPlain(login) === login ? header : scheme + MASK;
    });
}

function spellingsOf(secret: string): string[] {
  if (/^[\w.-]*$/.test(secret)) return [secret];
  const json = JSON.stringify(secret).slice(1, -1);
  const percentEncoded = (chars: RegExp) =>
    secret.replace(chars, (char) => encodeURIComponent(char).replace("'", '%27'));
  return [
    secret,
    json,
    json.replaceAll('/', '\\/'),
    secret.replace(/[&<>"']/g, (char) => HTML_ENTITIES[char] ?? char),
    encodeURIComponent(secret),
    new URLSearchParams({ _: secret }).toString().slice(2),
    // What a URL's parser makes of it, in a path and in a query.
    percentEncoded(/[^!-~]|["<>`{}]/gu),
    percentEncoded(/[^!-~]|["'<>]/gu),
    // Output is logged line by line.
    ...secret.split(/\r?\n/).filter((line) => line.length >= MIN_SECRET_LENGTH),
  ];
}

/** Parsed JSON may also hold a secret as a number or as a key. */
export function maskValue(value: Value, mask: Mask): Value {
  if (typeof value === 'string') return mask(value);
  if (typeof value === 'number') {
    const digits = String(value);
    return digits.length >= MIN_SECRET_DIGITS && mask(digits) === MASK ? MASK : value;
  }
  if (Array.isArray(value)) return value.map((item) => maskValue(item, mask));
  if (!isMap(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [maskKey(key, mask), maskValue(item, mask)]));
}

/** Expressions read fields by name, so a weak secret such as "a" or "password" must not rename one. */
function maskKey(key: string, mask: Mask): string {
  const masked = /^[a-z]{0,12}$/i.test(key) ? key : mask(key);
  return key.length - masked.length >= MIN_SECRET_LENGTH - MASK.length ? masked : key;
}
