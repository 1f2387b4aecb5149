import { type EnvRefs, replaceEnvMarks } from '../../plan/env-refs.ts';
import type { Value } from '../../protocol/value.ts';
import { StepError } from '../step-runner.ts';

const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD/i;
/** `API_KEY` or `APIKEY_2`, but not `KEYWORD` or `MAX_TOKENS`. */
const SURELY_SECRET_NAME = /(KEY|TOKEN|SECRET|PASSWORD)(_|$)/i;
/** A shorter value, as in `KEYTIMEOUT=1`, turns up in harmless text, and is masked only if it is surely a secret. */
const MIN_SECRET_LENGTH = 8;
const MASK = '***';

export function resolveEnv(input: Value, refs: EnvRefs, env: Record<string, string>): Value {
  return replaceEnvMarks(input, refs, ({ name, fallback }) => {
    const value = env[name] || (fallback ?? env[name]);
    if (value !== undefined) return value;
    const advice = `Export it, add it to the project's .env, or write \${${name}:-default}.`;
    throw new StepError(`\${${name}} is not set. ${advice}`, { code: 'permanent' });
  });
}

/** Hides secrets in text: as they are, and as a URL or JSON would spell them. */
export function masker(env: Record<string, string>, refs: EnvRefs, listed: string[]): (text: string) => string {
  const referred = Object.values(refs).map(({ name }) => name);
  const isSecret = ([name, value]: [string, string]) =>
    listed.includes(name) ||
    (value.length >= MIN_SECRET_LENGTH
      ? SECRET_NAME.test(name)
      : referred.includes(name) && SURELY_SECRET_NAME.test(name));
  const spellings = Object.entries(env)
    .filter(isSecret)
    // A page's text and its accessibility tree collapse white space.
    .flatMap(([, value]) => [value, value.replace(/\s+/g, ' ').trim()])
    .flatMap((value) => [
      value,
      JSON.stringify(value).slice(1, -1),
      encodeURIComponent(value),
      new URLSearchParams({ _: value }).toString().slice(2),
      // Output is logged line by line.
      ...value.split(/\r?\n/).filter((line) => line.length >= MIN_SECRET_LENGTH),
    ]);
  const secrets = [...new Set(spellings)].filter(Boolean).sort((a, b) => b.length - a.length);
  return (text) => secrets.reduce((masked, secret) => masked.replaceAll(secret, MASK), text);
}
