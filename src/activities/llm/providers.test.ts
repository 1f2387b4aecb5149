import { describe, expect, test } from 'vitest';
import { agentLab } from '../../../test/support/agent-lab.ts';
import {
  calling,
  type ModelReply,
  type ModelRequest,
  type ModelTurn,
  startModel,
} from '../../../test/support/model.ts';
import { failureOf, stepContext } from '../../../test/support/step-context.ts';
import { Chat } from './chat.ts';
import { Dialect } from './dialect.ts';
import { readEndpoint } from './endpoint.ts';
import { runLlm } from './run-llm.ts';

/* Where providers differ, in their own words. */

async function setUp(...script: ModelTurn[]) {
  const model = await startModel(...script);
  const context = stepContext({ env: { ...model.env } });
  const run = (input = {}) => runLlm({ prompt: 'Hi', ...input }, context) as Promise<any>;
  const stream = () => new Chat('m', context).complete({ messages: [{ role: 'user', content: 'Hi' }], watch: {} });
  return { ...model, context, run, stream, fail: (input = {}) => failureOf(run(input)) };
}

const refusal = (message: string, status = 400, more = {}) => ({ status, body: { error: { message, ...more } } });
const thinking = (reasoning_content: string, { message, finish }: any) => ({
  message: { ...message, reasoning_content },
  finish,
});
const streamed = { firstChunkTimeout: '1m' };

describe('OpenAI', () => {
  const NO_TOOLS =
    'Function tools with reasoning_effort are not supported for gpt-5.4 in /v1/chat/completions. Please use /v1/responses instead.';
  const ONLY_RESPONSES = refusal('This model is only supported in v1/responses and not in v1/chat/completions.', 404);

  test.each([{}, streamed])(
    "an agent is sent on to Responses, stays there, and returns the model's reasoning: %j",
    async (loop) => {
      const first = calling(['list'], ['list', { path: '.' }]);
      const lab = await agentLab(
        refusal(NO_TOOLS),
        thinking('Hmm', { message: { ...first.message, content: 'Looking.', phase: 'commentary' } }),
        'Done.',
      );
      const { output } = await lab.run({ system: 'Be brief.', tools: ['list'], effort: 'high', maxTokens: 99, loop });
      expect(output).toMatchObject({ text: 'Done.', toolCalls: 2, usage: { inputTokens: 20, outputTokens: 10 } });
      expect(lab.model.requests.map(({ path }) => path)).toEqual([
        '/v1/chat/completions',
        '/v1/responses',
        '/v1/responses',
      ]);
      const ids = first.message.tool_calls.map(({ id }) => id);
      expect(lab.model.requests[2]!.body).toMatchObject({
        store: false,
        reasoning: { effort: 'high' },
        max_output_tokens: 99,
        tools: [{ type: 'function', name: 'list', strict: false }],
        input: [
          { role: 'system', content: 'Be brief.' },
          { role: 'user', content: 'The task.' },
          { type: 'reasoning', encrypted_content: btoa('Hmm') },
          { role: 'assistant', content: 'Looking.', phase: 'commentary' },
          ...ids.map((call_id) => ({ type: 'function_call', call_id, name: 'list' })),
          ...ids.map((call_id) => ({ type: 'function_call_output', call_id })),
        ],
      });

      await lab.run({ continue: output.conversation, model: 'other' });
      expect(lab.model.requests[3]!.path).toBe('/v1/chat/completions');
      expect(JSON.stringify(lab.sent())).not.toContain(btoa('Hmm'));
    },
  );

  test('at its own address, tools go to Responses at once, unless the key may not', () => {
    const dialect = new Dialect(readEndpoint({ OPENAI_API_KEY: 'k' }), 'm');
    const request = { messages: [], tools: [{ type: 'function' as const, function: { name: 'list' } }] };
    const apis = [request, { messages: [] }, { ...request, extra: { seed: 1 } }].map((one) => dialect.write(one).api);
    expect(apis).toEqual(['responses', 'chat', 'chat']);
    dialect.switchApi(request, { status: 401, detail: 'Missing scopes: api.responses.write.' });
    expect(dialect.write(request).api).toBe('chat');
  });

  test('a model that has only Responses gives structured output', async () => {
    const { run, requests } = await setUp(ONLY_RESPONSES, '[]', '{"n": 1}');
    const schema = { type: 'object' };
    expect((await run({ schema })).value.json).toEqual({ n: 1 });
    expect(requests[2]!.body.text.format).toEqual({ type: 'json_schema', name: 'answer', strict: false, schema });
  });

  test.each<[ModelReply, RegExp]>([
    [{ message: { reasoning_content: 'Hmm' }, finish: 'length' }, /cut off.*on reasoning.*lower effort/],
    [{ message: { content: 'Some' }, finish: 'content_filter' }, /content filter/],
    [{ message: { refusal: 'No.' } }, /refused to answer: No/],
    [{ status: 200, body: { status: 'failed', output: [], error: { code: 'insufficient_quota' } } }, /billing/],
    [ONLY_RESPONSES, /was not found/],
  ])('the response %j is no answer', async (reply, words) => {
    const { fail, requests } = await setUp(ONLY_RESPONSES, reply);
    expect([(await fail()).message, requests.length]).toEqual([expect.stringMatching(words), 2]);
  });

  test('top_p goes when the model reasons', async () => {
    const { context, requests } = await setUp(
      refusal("Unsupported parameter: 'top_p' is not supported with this model."),
      'Hi.',
    );
    const chat = new Chat('m', context);
    await chat.complete({ messages: [{ role: 'user', content: 'Hi' }], topP: 0.9, effort: 'low' });
    expect(requests.map(({ body }) => [body.top_p, body.reasoning_effort])).toEqual([
      [0.9, 'low'],
      [undefined, 'low'],
    ]);
    expect([...chat.warnings]).toEqual([expect.stringContaining('topP')]);
  });

  test('effort is left out for a model that has none, and a level that it lacks is an error', async () => {
    const { run, fail, requests } = await setUp(
      refusal('Unrecognized request argument supplied: reasoning_effort'),
      'Hi.',
      refusal(
        "Unsupported value: 'reasoning_effort' does not support 'none' with this model. Supported values are: 'low'.",
      ),
    );
    expect((await run({ effort: 'low' })).warnings).toEqual([expect.stringContaining('effort')]);
    expect((await fail({ effort: 'none' })).message).toContain('Supported values');
    expect(requests.map(({ body }) => body.reasoning_effort)).toEqual(['low', undefined, 'none']);
  });

  test.each(['credit_balance_exhausted', 'project_spend_limit_exceeded', 'a_new_code'])(
    '%s is no rate limit',
    async (code) => {
      const { fail, requests } = await setUp(refusal('No more.', 429, { code, type: 'insufficient_quota' }));
      expect(await fail()).toMatchObject({ code: 'permanent', message: expect.stringContaining('billing') });
      expect(requests).toHaveLength(1);
    },
  );
});

describe('each provider has its own words', () => {
  test.each([
    'The chatCompletion operation does not work with the specified model, o3-pro. Please choose different model.',
    'The requested operation is unsupported.',
    'model gpt-5.2-codex is not accessible via the /chat/completions endpoint',
  ])('for a model that needs Responses: %s', async (words) => {
    const { run, requests } = await setUp(refusal(words), 'Hi.');
    expect([(await run()).value.text, requests[1]!.path]).toEqual(['Hi.', '/v1/responses']);
  });

  test.each([
    'The input token count (1200293) exceeds the maximum number of tokens allowed (1048576).',
    'Input is too long for requested model.',
    'Too many input tokens. Max input tokens: 8192, request input token count: 9279',
    'Please reduce the length of the messages or completion.',
    'prompt token count of 131835 exceeds the limit of 128000',
    'Your request exceeded model token limit: 262144',
    'Range of input length should be [1, 129024]',
  ])('for a long prompt: %s', async (words) => {
    const { fail } = await setUp(refusal(words));
    expect((await fail()).message).toMatch(/^The request is too long/);
  });

  test.each([
    ['Please try again in 2m59.56s. Visit the docs.', 'wait of 3m'],
    ['Please retry after 86400 seconds.', 'wait of 1d'],
    ['Rate limit is exceeded. Try again in 5 minutes.', 'wait of 5m'],
    ['Please try again in 6ms.', 'again in 6ms'],
    ['Please retry after 7 milliseconds.', 'again in 7ms'],
  ])('for a wait: %s', async (words, wait) => {
    const { fail, context } = await setUp(refusal(words, 429));
    expect([(await fail()).message, ...context.logged].join()).toContain(wait);
  });
});

describe('reasoning_content', () => {
  const replies = (body: any) => body.messages.filter(({ role }) => role === 'assistant');
  const deepSeek =
    (reply: ModelReply) =>
    ({ body }: ModelRequest) =>
      body.tools && replies(body).some(({ reasoning_content }) => reasoning_content === undefined)
        ? refusal('The `reasoning_content` in the thinking mode must be passed back to the API.')
        : reply;

  test.each([{}, streamed])('goes back to DeepSeek with every reply, even if empty: %j', async (loop) => {
    const words = { message: { content: 'Hello.' } };
    const lab = await agentLab(...[thinking('', calling(['list'])), thinking('So', words), 'Bye.'].map(deepSeek));
    const { conversation } = (await lab.run({ tools: ['list'], loop })).output;
    await lab.run({ tools: ['list'], continue: conversation });
    expect(lab.model.requests).toHaveLength(3);
    expect(replies({ messages: lab.sent() }).map((reply) => reply.reasoning_content)).toEqual(['', 'So']);
  });

  test('is made up for a reply that was stored without it', async () => {
    const lab = await agentLab('Hello.', deepSeek('Bye.'));
    const { conversation } = (await lab.run({})).output;
    expect((await lab.run({ tools: ['list'], continue: conversation })).output.text).toBe('Bye.');
  });

  test('is left out for an endpoint that refuses it', async () => {
    const strict = ({ body }: ModelRequest) =>
      'reasoning_content' in replies(body)[0]
        ? refusal("'messages.1' : property 'reasoning_content' is unsupported")
        : 'Done.';
    const lab = await agentLab(thinking('Hmm', calling(['list'])), strict);
    expect((await lab.run({ tools: ['list'] })).output.text).toBe('Done.');
  });
});

describe('Gemini', () => {
  const limited = (retryDelay: string) => {
    const details = [{ '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay }];
    const message = 'You exceeded your current quota, please check your plan and billing details.';
    return { status: 429, body: [{ error: { code: 429, message, status: 'RESOURCE_EXHAUSTED', details } }] };
  };

  test('names its wait in the body', async () => {
    const { fail, context } = await setUp(limited('0.02s'), limited('3600s'));
    expect((await fail()).message).toContain('wait of 1h');
    expect(context.logged).toEqual([expect.stringContaining('Trying again in 20ms')]);
  });

  test.each([
    [
      { index: 0, id: 'a' },
      { index: 0, id: 'b' },
    ],
    [{ id: 'a' }, { id: 'b' }],
    [
      { index: 0, id: '' },
      { index: 0, id: '' },
    ],
  ])('streams parallel calls as %j and %j', async (...heads) => {
    const calls = [1, 2].map((n) => ({ name: 'read', arguments: `{"n":${n}}` }));
    const extra_content = { google: { thought_signature: 's' } };
    const deltas = heads.map((head, at) => ({
      tool_calls: [{ ...head, function: calls[at], ...(at === 0 && { extra_content }) }],
    }));
    const { stream } = await setUp({ deltas });
    expect((await stream()).calls).toMatchObject([
      { ...calls[0], echo: { extra_content } },
      { ...calls[1], echo: undefined },
    ]);
  });
});

describe('OpenRouter', () => {
  test.each([
    [{ cost: 0.05, is_byok: true, cost_details: { upstream_inference_cost: 1 } }, 1.05],
    [{ cost: 1, is_byok: false, cost_details: { upstream_inference_cost: 1 } }, 1],
    [{ cost: 0.05, is_byok: true, cost_details: { upstream_inference_cost: null } }, null],
  ])('%j costs %s', async (cost, usd) => {
    const { run } = await setUp({
      message: { content: 'Hi.' },
      usage: { prompt_tokens: 1, completion_tokens: 1, ...cost },
    });
    expect((await run()).usage.usd).toBe(usd);
  });

  test('streams reasoning_details in pieces, which go back whole', async () => {
    const text = { type: 'reasoning.text', format: 'anthropic-claude-v1', index: 0 };
    const encrypted = { type: 'reasoning.encrypted', data: 'x', index: 0 };
    const pieces = [{ ...text, text: 'Let' }, { ...text, text: ' me.' }, { ...text, signature: 's' }, encrypted];
    const deltas = pieces.map((piece: any) => ({ reasoning: piece.text, reasoning_details: [piece] }));
    const { stream } = await setUp({ deltas: [...deltas, { content: 'Hi.' }] });
    const { thinking, echo } = await stream();
    expect(thinking).toBe('Let me.');
    expect(echo).toEqual({ reasoning_details: [{ ...text, text: 'Let me.', signature: 's' }, encrypted] });
  });
});

describe('Ollama, with a context of 4,096 tokens,', () => {
  /** Its tokenizer is poor at Russian. */
  const tokensOf = (text: string) => text.split(' ').reduce((sum, word) => sum + (/^[а-я]/.test(word) ? 3 : 1), 0);
  const sizeOf = (messages: any[]) => messages.reduce((sum, { content }) => sum + 5 + tokensOf(content ?? ''), 20);
  const counting = (reply: any, prompt_tokens: number) => ({
    ...reply,
    usage: { prompt_tokens, completion_tokens: 5 },
  });
  /**
   * It drops the oldest messages but for the system's and the last. What is still too long it cuts to half the context
   * and two tokens (ollama/ollama 17427), or in other versions to the whole context.
   */
  const ollama =
    (reply: any, { cutTo = 2050, keeps = 0 } = {}) =>
    ({ body }: ModelRequest) => {
      const kept = [...body.messages];
      const first = keeps + (kept[0].role === 'system' ? 1 : 0);
      while (sizeOf(kept) > 4096 && kept.length > first + 1) kept.splice(first, 1);
      return counting(reply, sizeOf(kept) > 4096 ? cutTo : sizeOf(kept));
    };
  const hello = { message: { content: 'Hello.' } };
  const words = (count: number, word = 'word') => Array(count).fill(word).join(' ');

  test.each([
    [20_000, 'word', 2050],
    [4100, 'word', 4096],
    [1500, 'слово', 2050],
  ])('fails a step whose prompt of %i times "%s" it cuts to %i tokens', async (count, word, cutTo) => {
    const { fail } = await setUp(ollama(hello, { cutTo }));
    const message = expect.stringMatching(`cut it without saying so.* ${cutTo} tokens.\n.*OLLAMA_CONTEXT_LENGTH`);
    expect(await fail({ prompt: words(count, word) })).toMatchObject({ code: 'permanent', message });
  });

  test.each([
    [4000, 1],
    [2048 - 25, 2],
  ])('answers a prompt of %i words after %i requests', async (count, asked) => {
    const { run, requests } = await setUp(ollama(hello));
    expect([(await run({ prompt: words(count) })).value.text, requests.length]).toEqual(['Hello.', asked]);
  });

  test('fails an agent at the turn in which the task is dropped, and runs none of its calls', async () => {
    const lab = await agentLab(ollama(calling(['read', { path: 'page' }])));
    lab.write('page', words(450));
    const { output } = await lab.run({ prompt: words(300), tools: ['read'], ifIncomplete: 'return' });
    expect(output).toMatchObject({ complete: false, stoppedBy: 'context_limit_reached', toolCalls: output.turns - 1 });
    const lastTurns = [output.turns - 2, output.turns - 1];
    expect(lastTurns.map((request) => sizeOf(lab.sent(request)) > 4096)).toEqual([false, true]);
  });

  test('fails an agent too if it keeps the task and drops what follows', async () => {
    const lab = await agentLab(ollama(calling(['read', { path: 'page' }]), { keeps: 1 }));
    lab.write('page', words(1500));
    const { output } = await lab.run({ tools: ['read'], ifIncomplete: 'return' });
    expect(output).toMatchObject({ stoppedBy: 'context_limit_reached' });
  });

  test('serves an agent that compacts in time', async () => {
    const reads = Array(14)
      .fill(0)
      .map(() => ollama(calling(['read', { path: 'page' }])));
    const lab = await agentLab(...reads, ollama(hello));
    lab.write('page', words(450));
    const { output } = await lab.run({ tools: ['read'], compaction: { maxTokens: 3000, keepRecent: 2 } });
    expect(output).toMatchObject({ text: 'Hello.', toolCalls: 14 });
  });

  test.each([
    ['a table', `${'|'.padEnd(60)}|\n${'-'.repeat(60)}\n`.repeat(500), { prompt_tokens: 2100 }],
    ['Chinese', '我们需要研究这个问题，'.repeat(500), { prompt_tokens: 2600 }],
    ['a cached prompt', words(5000), { prompt_tokens: 30, prompt_tokens_details: { cached_tokens: 5003 } }],
    ['no real count', words(5000), { prompt_tokens: 0 }],
  ])('is not mistaken for an endpoint that has few tokens for %s', async (_, prompt, usage) => {
    const { run, requests } = await setUp({ ...hello, usage: { ...usage, completion_tokens: 5 } });
    expect([(await run({ prompt })).value.text, requests.length]).toEqual(['Hello.', 1]);
  });

  test.each<[string, (messages: any[]) => number, number]>([
    ['a part of the tokens', (messages) => sizeOf(messages) * 0.5, 1],
    ['the same for every prompt', () => 100, 2],
  ])('is not mistaken for an endpoint that counts %s, which is checked only once', async (model, count, checks) => {
    const { run, requests } = await setUp(({ body }) => counting(hello, count(body.messages)));
    for (const _ of [1, 2]) {
      const warnings = [expect.stringContaining('counts too few tokens')];
      expect(await run({ model, prompt: words(5000) })).toMatchObject({ value: { text: 'Hello.' }, warnings });
    }
    expect(requests).toHaveLength(2 + checks);
  });

  // Ollama itself did so for a time (ollama/ollama 16428).
  test('is not mistaken for an endpoint that counts only what it has not cached', async () => {
    let cached: any[] = [];
    const lab = await agentLab(({ body: { messages } }) => {
      const firstNew = messages.findIndex(({ content }, index) => !cached[index] || content !== cached[index].content);
      cached = messages;
      const reply = messages.length < 10 ? calling(['read', { path: 'page' }]) : hello;
      return counting(reply, sizeOf(messages.slice(firstNew)));
    });
    lab.write('page', words(450));
    const { output } = await lab.run({ model: 'caching', prompt: words(900), tools: ['read'] });
    expect(output).toMatchObject({ text: 'Hello.', turns: 6 });
    expect(lab.model.requests).toHaveLength(6 + 2);
  });
});

test("a request goes through the run's proxy, unless it is for this machine", async () => {
  const [proxy, { run, context }] = await Promise.all([startModel('Through the proxy.'), setUp('Direct.')]);
  context.env.HTTP_PROXY = context.env.HTTPS_PROXY = new URL(proxy.url).origin;
  expect((await run()).value.text).toBe('Direct.');
  context.env.OPENAI_BASE_URL = 'http://model.test/v1';
  expect((await run()).value.text).toBe('Through the proxy.');
  expect(proxy.requests).toMatchObject([{ path: 'http://model.test/v1/chat/completions' }]);
});
