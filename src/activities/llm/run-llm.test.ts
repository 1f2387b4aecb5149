import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { type ModelTurn, startModel } from '../../../test/support/model.ts';
import { failureOf, stepContext } from '../../../test/support/step-context.ts';
import { runLlm } from './run-llm.ts';

async function setUp(...script: ModelTurn[]) {
  const model = await startModel(...script);
  const context = stepContext({ env: { ...model.env } });
  const run = (input = {}) => runLlm({ prompt: 'Hi', ...input }, context) as Promise<any>;
  const writePrices = (text: string) => {
    mkdirSync(join(context.project.root, 'config'));
    writeFileSync(join(context.project.root, 'config/models.json'), text);
  };
  return { requests: model.requests, context, run, fail: (input = {}) => failureOf(run(input)), writePrices };
}

const error = (status: number, message: string, code?: string, headers = {}) => ({
  status,
  body: { error: { message, code } },
  headers,
});
const NOW = { 'retry-after': '0' };
const schema = { type: 'object', properties: { score: { type: 'integer' } }, required: ['score'] };

describe('the request', () => {
  test('carries the prompt as it is, and the value is {text, json, usage}', async () => {
    const { run, requests } = await setUp(' Hello.\n');
    const prompt = '"} {{ config }} ${HOME} $(id) 👩‍🔬\n';
    const usage = { inputTokens: 10, outputTokens: 5, usd: null };
    expect(await run({ prompt, system: 'Be brief.', model: 'other', temperature: 0, maxTokens: 9 })).toEqual({
      value: { text: 'Hello.', json: null, usage },
      usage,
    });
    expect(requests).toMatchObject([{ path: '/v1/chat/completions', headers: { authorization: 'Bearer test-key' } }]);
    expect(requests[0]!.body).toEqual({
      model: 'other',
      messages: [
        { role: 'system', content: 'Be brief.' },
        { role: 'user', content: prompt },
      ],
      temperature: 0,
      max_tokens: 9,
    });
  });

  test("takes nothing from the worker's environment, and a local endpoint needs no key", async () => {
    onTestFinished(() => void vi.unstubAllEnvs());
    for (const name of ['API_KEY', 'ADMIN_KEY', 'ORG_ID', 'PROJECT_ID']) vi.stubEnv(`OPENAI_${name}`, 'leaked');
    vi.stubEnv('OPENAI_CUSTOM_HEADERS', 'x-extra: leaked');
    const { run, requests, context } = await setUp('Hello.');
    delete context.env.OPENAI_API_KEY;
    await run({ system: null, maxTokens: null });
    expect(requests[0]!.headers.authorization).toBeUndefined();
    expect(JSON.stringify(requests)).not.toContain('leaked');
  });

  test.each([
    [{ prompt: ' ' }, 'prompt is empty'],
    [{ maxTokens: 'many' }, 'maxTokens'],
    [{ schema: { type: 'objekt' } }, 'not valid JSON Schema'],
  ])('is not sent for the input %j', async (input, words) => {
    const { fail, requests } = await setUp('Hello.');
    expect(await fail(input)).toMatchObject({ code: 'permanent', message: expect.stringContaining(words) });
    expect(requests).toEqual([]);
  });

  test('is not sent without a model', async () => {
    const { fail, context } = await setUp('Hello.');
    context.env.OPENAI_MODEL = '';
    expect(await fail()).toMatchObject({ code: 'permanent', message: expect.stringContaining('OPENAI_MODEL') });
  });

  test('of a once step waits for the intent, and is not repeated', async () => {
    const { fail, requests, context } = await setUp(error(500, 'Oops', undefined, NOW));
    const seenAtIntent: number[] = [];
    context.once = { key: 'k', intend: async () => void seenAtIntent.push(requests.length) };
    await fail();
    expect([seenAtIntent, requests.length]).toEqual([[0], 1]);
  });
});

describe('the answer', () => {
  test.each([
    [{ content: 'Yes.', reasoning_content: 'Hmm' }, 'Yes.'],
    [{ content: '\n<think>\nHmm\n\nso\n</think>\n\nYes.' }, 'Yes.'],
    [{ content: 'Hmm, so.\n</think>\nYes.' }, 'Yes.'],
    [{ content: 'I will say "Yes."</think>\nYes.' }, 'Yes.'],
    [
      {
        content: [
          { type: 'thinking', thinking: [] },
          { type: 'text', text: 'Yes.' },
        ],
      },
      'Yes.',
    ],
    [{ content: 'It writes <think>steps</think> first.' }, 'It writes <think>steps</think> first.'],
  ])('of %j leaves out reasoning', async (message, text) => {
    const { run } = await setUp({ message });
    expect((await run()).value.text).toBe(text);
  });

  test.each([
    [{ content: '', reasoning_content: 'Hmm' }, 'length', /cut off at the token limit \(maxTokens: 5\).*reasoning/],
    [{ content: 'Half an ans' }, 'length', /cut off at the token limit/],
    [{ content: 'Half an ans' }, 'insufficient_system_resource', /cut off by the endpoint/],
    [{ content: null }, 'stop', /is empty/],
    [{ content: '<think>never\nclosed' }, 'stop', /is empty: it sent only reasoning/],
    [{ content: null, refusal: 'I cannot.' }, 'stop', /refused to answer: I cannot/],
    [{ content: 'Some' }, 'content_filter', /refused to answer/],
  ])('%j, ended by %s, is an error that is still paid for', async (message, finish, words) => {
    const { fail, requests } = await setUp({ message, finish });
    expect(await fail({ maxTokens: 5 })).toMatchObject({
      message: expect.stringMatching(words),
      usage: { inputTokens: 10, outputTokens: 5 },
    });
    expect(requests).toHaveLength(1);
  });
});

describe('structured output', () => {
  test.each([
    '{"score": 3}',
    '```json\n{"score": 3}\n```',
    'Here: {"score": 3}. Bye',
    'A [1]:\n```\n{"score": 3}\n```',
  ])('is read from %j', async (text) => {
    const { run, requests } = await setUp(text);
    expect((await run({ schema })).value.json).toEqual({ score: 3 });
    expect(requests).toMatchObject([{ body: { response_format: { type: 'json_schema', json_schema: { schema } } } }]);
  });

  test('is repaired by telling the model what is wrong, and every try is counted', async () => {
    const { run, requests, writePrices } = await setUp(
      'No.',
      error(503, 'Busy', '', NOW),
      '{"score": "3"}',
      '{"score": 3}',
    );
    writePrices('{"test-model": {"input": 1, "output": 4}}');
    const { value } = await run({ schema });
    expect(value).toMatchObject({ json: { score: 3 }, usage: { inputTokens: 30, outputTokens: 15, usd: 0.00009 } });
    expect(requests[3]!.body.messages.slice(-2)).toEqual([
      { role: 'assistant', content: '{"score": "3"}' },
      { role: 'user', content: expect.stringContaining('/score must be integer') },
    ]);
  });

  test('fails after two repairs', async () => {
    const { fail, requests } = await setUp('{}');
    expect(await fail({ schema })).toMatchObject({
      message: expect.stringContaining("required property 'score'"),
      usage: { inputTokens: 30 },
    });
    expect(requests).toHaveLength(3);
  });

  test('falls back when response_format is rejected, and stays there for repairs', async () => {
    const rejected = error(400, 'This response_format type is unavailable now');
    const { run, requests } = await setUp(rejected, error(500, 'json_object is not implemented'), '{}', '{"score": 3}');
    expect((await run({ schema })).value.json).toEqual({ score: 3 });
    const formats = requests.map(({ body }) => body.response_format?.type);
    expect(formats).toEqual(['json_schema', 'json_object', undefined, undefined]);
    expect(requests[2]!.body.messages[0].content).toContain(JSON.stringify(schema));
  });

  test('may follow draft 7, and need not be an object', async () => {
    const { run, requests } = await setUp(error(400, 'Bad request'), '[1]');
    const tuple = { $schema: 'http://json-schema.org/draft-07/schema#', type: 'array', items: [{ type: 'number' }] };
    expect((await run({ schema: tuple })).value.json).toEqual([1]);
    expect(requests[1]!.body.response_format).toBeUndefined();
  });
});

describe('a rejection', () => {
  test('of max_tokens or temperature changes the request', async () => {
    const { run, requests } = await setUp(
      error(400, "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens'."),
      error(400, "Unsupported value: 'temperature' does not support 0.8 with this model."),
      'Hello.',
    );
    expect((await run({ maxTokens: 9, temperature: 0.8 })).warnings).toEqual([expect.stringContaining('temperature')]);
    expect(requests[2]!.body).toEqual({ model: 'test-model', messages: expect.anything(), max_completion_tokens: 9 });
  });

  test('with Retry-After is waited out', async () => {
    const limited = error(429, 'Slow down, or add a payment method under billing.', '', { 'retry-after': '2' });
    const { run, requests } = await setUp(limited, 'Hello.');
    expect((await run()).value.text).toBe('Hello.');
    expect(requests[1]!.at - requests[0]!.at).toBeGreaterThan(1990);
  });

  test.each([
    [error(429, 'You exceeded your current quota.', 'insufficient_quota', NOW), 429, /billing/],
    [error(402, 'Insufficient Balance'), 402, /billing/],
    [{ status: 200, body: { error: { code: 402, message: 'No credit' } } }, 402, /billing.*No credit/],
    [error(401, 'Incorrect API key'), 401, /Authentication failed.*OPENAI_API_KEY/s],
    [{ status: 404, body: { detail: 'No such model' } }, 404, /"test-model" was not found.*No such model/],
    [error(400, 'Too much', 'context_length_exceeded'), 400, /too long/],
    [error(400, 'max_tokens is too large'), 400, /rejected.*max_tokens is too large/],
    [{ status: 200, body: '<html>Welcome</html>' }, 200, /not a chat completion/],
    [error(429, 'Daily limit', '', { 'retry-after': '7200' }), 429, /wait of 2h/],
  ])('such as %j is final after one request', async (reply, status, words) => {
    const { fail, requests } = await setUp(reply);
    const message = expect.stringMatching(words);
    expect(await fail({ maxTokens: 9 })).toMatchObject({ code: 'permanent', status, message });
    expect(requests).toHaveLength(1);
  });

  test('inside a 200, with no status of its own, is tried again', async () => {
    const { run } = await setUp({ status: 200, body: { error: { message: 'Overloaded' } }, headers: NOW }, 'Hello.');
    expect((await run()).value.text).toBe('Hello.');
  });

  test('that may pass is tried four times', async () => {
    const { fail, requests } = await setUp({ drop: true }, { status: 502, body: 'Bad gateway', headers: NOW });
    expect(await fail()).toMatchObject({ code: 'error', status: 502, message: expect.stringContaining('Bad gateway') });
    expect(requests).toHaveLength(4);
  });
});

describe('a stop', () => {
  test('ends a request in flight, and reports what was spent', async () => {
    const stop = new AbortController();
    const { fail, context } = await setUp('Not JSON', () => {
      stop.abort(new Error('Stopped.'));
      return new Promise(() => {});
    });
    context.signal = stop.signal;
    expect(await fail({ schema })).toMatchObject({ message: 'Stopped.', usage: { inputTokens: 10 } });
  });

  test('ends the wait for a retry', async () => {
    const stop = new AbortController();
    const { fail, context, requests } = await setUp(error(429, 'Slow down', '', { 'retry-after': '110' }));
    Object.assign(context, { signal: stop.signal, log: () => setImmediate(() => stop.abort(new Error('Stopped.'))) });
    expect((await fail()).message).toBe('Stopped.');
    expect(requests).toHaveLength(1);
  });
});

describe('cost', () => {
  test("is the endpoint's own figure, if it gives one", async () => {
    const usage = { prompt_tokens: 10, completion_tokens: 5, total_tokens: 40, cost: 0.25 };
    const { run, writePrices } = await setUp({ message: { content: 'Hello.' }, usage });
    writePrices('{"test-model": {"input": 1, "output": 4}}');
    expect((await run()).usage).toEqual({ inputTokens: 10, outputTokens: 30, usd: 0.25 });
  });

  test('is unknown, with a warning, if the endpoint counts no tokens', async () => {
    const { run, writePrices } = await setUp({ message: { content: 'Hello.' }, usage: null });
    writePrices('{"test-model": {"input": 1, "output": 4}}');
    expect(await run()).toMatchObject({ usage: { usd: null }, warnings: [expect.stringContaining('no token counts')] });
  });

  test('needs a valid price file before anything is spent', async () => {
    const { fail, requests, writePrices } = await setUp('Hello.');
    writePrices('{"test-model": {"input": "cheap"}}');
    expect((await fail()).message).toMatch(/models\.json is not valid.*input/s);
    expect(requests).toEqual([]);
  });
});
