import { expect, test } from 'vitest';
import { readEndpoint } from './endpoint.ts';

test.each([
  [{}, /OPENAI_API_KEY is not set/],
  [{ OPENAI_BASE_URL: 'https://models.example/v1', OPENAI_API_KEY: ' ' }, /models\.example needs a key/],
  [{ OPENAI_BASE_URL: 'localhost:11434' }, /OPENAI_BASE_URL must be an http or https URL/],
  [{ OPENAI_API_KEY: 'one\ntwo' }, /line break/],
])('the settings %j are refused', (env, words) => {
  expect(() => readEndpoint(env)).toThrow(words);
});

test.each(['/v1', '/v1/', '/v1/chat/completions'])('a base URL may end in %s', (path) => {
  expect(readEndpoint({ OPENAI_BASE_URL: `http://localhost:8080${path}` }).baseUrl).toBe('http://localhost:8080/v1');
});

test.each([{ OPENAI_API_KEY: `sk-${'0f'.repeat(16)}` }, { OPENAI_API_KEY: 'any', OPENAI_MODEL: 'deepseek-v4-flash' }])(
  "DeepSeek's settings %j go only where they are told to",
  (env) => {
    expect(() => readEndpoint(env)).toThrow('OPENAI_BASE_URL=https://api.deepseek.com');
    expect(readEndpoint({ ...env, OPENAI_BASE_URL: 'https://api.deepseek.com' }).host).toBe('api.deepseek.com');
  },
);

test("a key of OpenAI's needs no base URL", () => {
  expect(readEndpoint({ OPENAI_API_KEY: `sk-proj-${'aB3'.repeat(40)}` }).host).toBe('api.openai.com');
});
