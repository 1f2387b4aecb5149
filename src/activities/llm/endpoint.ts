import { isLoopback } from '../../project/system/loopback.ts';
import { StepError } from '../step-runner.ts';

/** A server that speaks OpenAI's chat completions, its Responses API, or both. */
export interface Endpoint {
  baseUrl: string;
  /** The name by which messages call the endpoint. */
  host: string;
  /** Whether it looks like a server of the user's own. */
  isLocal: boolean;
  apiKey?: string;
  organization?: string;
  project?: string;
}

export const OPENAI_HOST = 'api.openai.com';

/** @throws StepError if the settings cannot work. */
export function readEndpoint(env: Record<string, string>): Endpoint {
  const setting = (name: string) => env[name]?.trim() || undefined;
  const address = setting('OPENAI_BASE_URL') ?? `https://${OPENAI_HOST}/v1`;
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !['http:', 'https:'].includes(url.protocol) || url.username || url.password) {
    throw misconfigured(
      'OPENAI_BASE_URL must be an http or https URL without a password, such as http://localhost:11434/v1.',
    );
  }

  const apiKey = setting('OPENAI_API_KEY');
  if (apiKey && !setting('OPENAI_BASE_URL') && isForDeepSeek(apiKey, setting('OPENAI_MODEL'))) {
    throw misconfigured(
      `OPENAI_API_KEY seems to be DeepSeek's, so it was not sent to ${OPENAI_HOST}. Say where it belongs in the ` +
        "project's .env: OPENAI_BASE_URL=https://api.deepseek.com",
    );
  }
  const isLocal = url.protocol === 'http:' || isLoopback(url);
  if (!apiKey && !isLocal) {
    throw misconfigured(
      `OPENAI_API_KEY is not set, and ${url.host} needs a key. Set it in the environment or in the project's .env, ` +
        'or point OPENAI_BASE_URL at a local model.',
    );
  }
  if (apiKey && /[^ -~]/.test(apiKey)) {
    throw misconfigured('OPENAI_API_KEY holds a line break or another character that no key has. Copy it again.');
  }
  return {
    baseUrl: address.replace(/(\/chat\/completions|\/responses)?\/*$/, ''),
    host: url.host,
    isLocal,
    apiKey,
    organization: setting('OPENAI_ORG_ID'),
    project: setting('OPENAI_PROJECT_ID'),
  };
}

/**
 * @param named The step's own choice.
 * @param otherwise The caller's other way to name one.
 */
export function chooseModel(named: string | null | undefined, env: Record<string, string>, otherwise: string): string {
  const model = named?.trim() || env.OPENAI_MODEL?.trim();
  if (model) return model;
  throw misconfigured(`No model is named. Set OPENAI_MODEL in the project's .env, or ${otherwise}.`);
}

/** LocoAgent's default endpoint is DeepSeek's, so its settings name none. No key of OpenAI's has this form. */
const isForDeepSeek = (apiKey: string, model = '') => /^sk-[\da-f]{32}$/.test(apiKey) || /^deepseek/i.test(model);

const misconfigured = (message: string) => new StepError(message, { code: 'permanent' });
