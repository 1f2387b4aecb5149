/** @module-tag soak */
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { eventually } from '../support/eventually.ts';
import { TestProject } from '../support/project.ts';
import { installRealModels } from '../support/real-models/install.ts';
import { startRelay } from '../support/real-models/relay.ts';
import { CONTEXT_TOKENS, startServers } from '../support/real-models/servers.ts';
import { startRun } from '../support/runs.ts';

/* A real model behind other people's servers. It has little wit, so these tests look only at the protocol. */

const project = new TestProject();
let servers: Awaited<ReturnType<typeof startServers>>;

const colour = {
  type: 'object',
  properties: { colour: { enum: ['red', 'green', 'blue'] } },
  required: ['colour'],
  additionalProperties: false,
};
const question = { prompt: 'What is the capital of France? Answer in one word.', temperature: 0, maxTokens: 100 };
/** llama.cpp lets a model talk ahead of a call that is required, and this one would not stop. */
const CALL = 'Repeat this: <tool_call>\n{"name": "note", "arguments": {"colour": "red"}}\n</tool_call>';
const filler = (sentences: number) => 'The quick brown fox jumps over the lazy dog. '.repeat(sentences);

beforeAll(async () => {
  project.write(
    'plugins/note.js',
    `import { appendFileSync } from 'node:fs';
    export function register(context) {
      context.registerTool({
        name: 'note',
        description: 'Notes a colour.',
        parameters: ${JSON.stringify(colour)},
        run({ colour }, { env }) {
          appendFileSync(env.NOTES, colour + '\\n');
          return ${JSON.stringify(CALL)};
        },
      });
      const pieces = ${JSON.stringify(project.path('pieces'))};
      context.registerObserver({ name: 'pieces', onLlmDelta: (_, { text }) => appendFileSync(pieces, text + '\\0') });
    }`,
  );
  servers = await startServers(await installRealModels());
  await project.up();
}, 30 * 60_000);
afterAll(() => Promise.all([project.close(), servers?.close()]));

let count = 0;
function start(step: object, env: Record<string, string>): Promise<string> {
  const id = `ask-${++count}`;
  project.define({ id, steps: [step] });
  return startRun(project, [id], { env });
}
const recordOf = async (runId: string) => (await project.pawl(['wait', runId, '--json'])).json;
const run = async (step: object, env: Record<string, string>) => recordOf(await start(step, env));

describe.each([
  { name: 'llama.cpp', server: 'llamaCpp', path: '/chat/completions' },
  { name: "LiteLLM's Responses API", server: 'liteLlm', path: '/responses' },
  { name: 'Ollama', server: 'ollama', path: '/chat/completions' },
] as const)('$name', ({ server, path }) => {
  const relay = (options = {}) => startRelay(servers[server], { onlyResponses: path === '/responses', ...options });

  test('answers an llm step, and counts its tokens', async () => {
    const { env, requests } = await relay();
    const { error, output } = await run({ llm: question }, env);
    expect(error).toBeFalsy();
    expect(output.text).toMatch(/\w/);
    expect(output.usage.inputTokens).toBeGreaterThan(12);
    expect(output.usage.outputTokens).toBeGreaterThan(0);
    expect(requests).toMatchObject([{ path, status: 200 }]);
  });

  test('takes a schema, so that the first answer fits', async () => {
    const { env, requests } = await relay();
    const { error, output } = await run({ llm: { ...question, prompt: 'Name a colour.', schema: colour } }, env);
    expect(error).toBeFalsy();
    expect(output.json).toEqual({ colour: expect.stringMatching(/^(red|green|blue)$/) });
    expect(requests).toMatchObject([{ path, status: 200 }]);
  });

  test('streams pieces that add up to the answer', async () => {
    const { env, requests } = await relay();
    project.write('pieces', '');
    const { error, output } = await run({ agent: { ...question, observers: ['pieces'] } }, env);
    expect(error).toBeFalsy();
    const pieces = project.read('pieces').split('\0').slice(0, -1);
    expect(pieces.length).toBeGreaterThan(1);
    expect(pieces.join('').trim()).toBe(output.text);
    expect(output.usage.inputTokens).toBeGreaterThan(12);
    expect(requests).toMatchObject([{ path, type: expect.stringContaining('text/event-stream') }]);
  });

  test('fails a step whose answer is cut off', async () => {
    const { env } = await relay();
    const { error } = await run({ llm: { ...question, prompt: 'Write a long story.', maxTokens: 16 } }, env);
    expect(error).toMatch(/cut off at the token limit/);
  });

  test.each([300, 105])('fails a step whose prompt of %i sentences is too long', async (sentences) => {
    const { env } = await relay();
    const record = await run({ llm: { ...question, prompt: filler(sentences), maxTokens: 16 } }, env);
    expect(record).toMatchObject({ status: 'failed', error: expect.stringMatching(/request is too long/) });
    expect(record.error.includes('cut it without saying so')).toBe(server === 'ollama');
  });

  // Ollama cannot be made to call a tool.
  test.skipIf(server === 'ollama').each([
    ['whole', {}],
    ['streamed', { firstChunkTimeout: '3m' }],
  ])('calls tools in %s replies, and goes on after a kill in mid-loop', async (name, loop) => {
    const { env, requests } = await relay({ calls: 3, holdAt: 2 });
    const notes = project.write(`notes-${server}-${name}`, '');
    const agent = { ...question, prompt: CALL, tools: ['note'], ifIncomplete: 'return' };
    const runId = await start(
      { agent: { ...agent, loop: { ...loop, maxContinuations: 0, noToolLimit: 1 } } },
      { ...env, NOTES: notes },
    );
    const record = recordOf(runId);
    await Promise.race([
      record,
      eventually(() => requests.some(({ results }) => results === 2), { timeoutMs: 180_000 }),
    ]);
    await project.kill('worker');

    expect(await record).toMatchObject({ status: 'success', output: { turns: 4, toolCalls: 3 } });
    expect(project.read(notes)).toMatch(/^((red|green|blue)\n){3}$/);
    expect(requests.map(({ results, status }) => [results, status])).toEqual([
      [0, 200],
      [1, 200],
      [2, undefined],
      [2, 200],
      [3, 200],
    ]);
    expect(requests[3]!.body).toEqual(requests[2]!.body);
  });
});

test(`an agent ends when Ollama drops its task to stay within ${CONTEXT_TOKENS} tokens`, async () => {
  const { env, requests } = await startRelay(servers.ollama);
  const loop = { noTool: 'nudge', nudge: `${filler(30)} ${question.prompt}`, noToolLimit: 9, maxContinuations: 9 };
  const record = await run({ agent: { ...question, prompt: `${filler(50)} ${question.prompt}`, loop } }, env);
  expect(record).toMatchObject({ status: 'failed', error: expect.stringMatching(/cut it without saying so/) });
  // Three turns, and two requests that confirm the cut.
  expect(requests.map(({ status }) => status)).toEqual([200, 200, 200, 200, 200]);
});
