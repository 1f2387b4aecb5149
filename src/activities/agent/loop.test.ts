import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { agentLab } from '../../../test/support/agent-lab.ts';
import { calling } from '../../../test/support/model.ts';
import { fails } from '../../../test/support/simulation.ts';

const writes = (path: string) => calling(['write', { path, text: 'x' }]);

describe('the loop', () => {
  test('each turn and call is an activity, and every call gets its result, in order', async () => {
    const lab = await agentLab(
      calling(
        ['read', { path: 'a.txt' }],
        ['nope'],
        ['read', '{"path": "a'],
        ['read', { path: 5 }],
        ['list'],
        ['list'],
      ),
      'Done.',
    );
    lab.write('a.txt', 'alpha');
    const { output, usage } = await lab.run({ tools: ['read', 'list'] });
    expect(lab.calls.map(({ label }) => label)).toEqual(['a.turn-1', 'a.read-1', 'a.list-1', 'a.turn-2']);
    expect(lab.results()).toEqual([
      'alpha',
      expect.stringContaining('"nope" is not allowed'),
      expect.stringContaining('not a whole JSON object'),
      expect.stringContaining('/path must be string'),
      'a.txt\ndefinitions/',
      expect.stringContaining('may make 5 calls'),
    ]);
    expect(output).toMatchObject({
      text: 'Done.',
      complete: true,
      stoppedBy: 'no_tool',
      turns: 2,
      toolCalls: 6,
      usage,
    });
    expect(usage).toEqual({ inputTokens: 20, outputTokens: 10, usd: null });
    expect(lab.current.visits[1]).toMatchObject({ step: 'a.read-1', kind: 'tool', parent: 0, value: 'alpha' });
  });

  test('calls without an id, or with one that was used, are given their own', async () => {
    const call = (id) => ({ id, function: { name: 'list', arguments: '' } });
    const reply = { message: { tool_calls: [call('x'), call('x'), call(undefined)], reasoning_content: 'hm' } };
    const lab = await agentLab(reply, reply, 'Done.');
    expect((await lab.run({ tools: ['list'] })).status).toBe('success');
    expect(lab.results()).toHaveLength(6);
    expect(lab.sent()[1].reasoning_content).toBe('hm');
  });

  test('a loop without an answer fails the step, unless it is to return what it has', async () => {
    const lab = await agentLab({ message: { ...calling(['list']).message, content: 'Looking.' } });
    expect((await lab.run({ tools: ['list'], maxTurns: 2 })).error).toMatch(
      /without an answer in turn 2 \(max_turns\)/,
    );
    const { output } = await lab.run({ tools: ['list'], maxTurns: 2, ifIncomplete: 'return' });
    expect(output).toMatchObject({ text: 'Looking.', complete: false, stoppedBy: 'max_turns', turns: 2 });
  });

  test.each([
    ['llm_error', { status: 500, body: {} }, 2],
    ['context_limit_reached', { status: 400, body: { error: { message: 'maximum context length' } } }, 1],
    ['response_truncated', { message: { content: 'and' }, finish: 'length' }, 3],
    ['llm_error', '', 2],
  ])('it stops with %s', async (stoppedBy, reply, requests) => {
    const lab = await agentLab(reply);
    const { output, warnings } = await lab.run({
      ifIncomplete: 'return',
      loop: { maxLlmRetries: 1, retryWait: '1ms' },
    });
    expect(output).toMatchObject({ stoppedBy, complete: false });
    expect(warnings).toHaveLength(1);
    expect(lab.model.requests).toHaveLength(requests);
  });

  test('a request that would be too long is not sent', async () => {
    const lab = await agentLab('Hi.');
    const { output } = await lab.run({ ifIncomplete: 'return', maxTokens: 100, loop: { maxContextTokens: 101 } });
    expect([output.stoppedBy, lab.model.requests.length]).toEqual(['context_limit_reached', 0]);
  });

  test('a reply that is cut off is continued, within its turn', async () => {
    const lab = await agentLab({ message: { content: 'one ' }, finish: 'length' }, 'two');
    expect((await lab.run({ maxTurns: 1 })).output).toMatchObject({ text: 'one two', turns: 1 });
  });

  test('with a nudge, a terminal tool or the second reply in words ends it', async () => {
    const lab = await agentLab('Thinking.', calling(['submit_report', { report: 'Found it.' }]), 'One.', 'Two.');
    const settings = { tools: ['submit_report'], loop: { noTool: 'nudge' } };
    expect((await lab.run(settings)).output).toMatchObject({ text: 'Found it.', stoppedBy: 'submit_report' });
    expect(lab.sent().at(-1).content).toMatch(/call submit_report/);
    expect((await lab.run(settings)).output).toMatchObject({ text: 'Two.', stoppedBy: 'no_tool' });
  });

  test('an answer that does not fit the schema is repaired twice at most', async () => {
    const schema = { type: 'object', required: ['n'] };
    const lab = await agentLab('{}', '{"n": 1}', 'no');
    expect((await lab.run({ schema, maxTurns: 1 })).output.json).toEqual({ n: 1 });
    const { error, usage } = await lab.run({ schema });
    expect(error).toMatch(/even after 2 repairs/);
    expect(usage.outputTokens).toBe(15);
  });

  test('a streamed request that only reasons, or is silent, is given up and made again', async () => {
    const musing = { message: { reasoning_content: 'hm '.repeat(100), content: 'Too late.' } };
    const lab = await agentLab(
      musing,
      calling(['read', { path: 'definitions/main.json' }]),
      'Done.',
      () => new Promise(() => {}),
    );
    const loop = { reasoningOnlyMaxTokens: 10, retryWait: '1ms' };
    expect((await lab.run({ tools: ['read'], loop })).output).toMatchObject({
      text: 'Done.',
      usage: { outputTokens: 10 },
    });
    expect(lab.results()[0]).toContain('reasoningOnlyMaxTokens');
    expect((await lab.run({ loop: { firstChunkTimeout: '50ms', maxLlmRetries: 0 } })).error).toMatch(
      /sent nothing for 50ms/,
    );
    expect((await lab.run({ loop: { llmTimeout: '50ms', maxLlmRetries: 0 } })).error).toMatch(/took over 50ms/);
  });

  test('a call with a side effect that was cut off is reported as unknown, and not run again', async () => {
    const lab = await agentLab(writes('out.txt'), 'Done.');
    lab.intercept = (call, perform) => (call.activity === 'tool' ? fails('Lost.', { code: 'interrupted' }) : perform());
    const record = await lab.run({ tools: ['write'] });
    expect(lab.calls.filter(({ activity }) => activity === 'tool')).toMatchObject([{ repeat: 'never' }]);
    expect(lab.results()[0]).toMatch(/Outcome unknown/);
    expect(record).toMatchObject({ status: 'partial', reason: 'unknown-effect', output: { text: 'Done.' } });
    expect(record.error).toMatch(/"a.write-1" was cut off/);
  });

  test.each([
    [false, ['write', 'list', 'write']],
    [true, ['write', 'write', 'list', 'write']],
  ])(
    'with idempotent: %s, a model that repeats such a call before and after a look gets %j',
    async (idempotent, made) => {
      const lab = await agentLab(writes('a.txt'), writes('a.txt'), calling(['list', {}]), writes('a.txt'), 'Done.');
      lab.intercept = (call, perform) =>
        call.label === 'a.write-1' ? fails('Lost.', { code: 'interrupted' }) : perform();
      await lab.run([{ id: 'a', agent: { prompt: 'Write.', tools: ['write', 'list'] }, idempotent }]);
      expect(lab.calls.filter(({ activity }) => activity === 'tool').map(({ input }) => input.call.name)).toEqual(made);
    },
  );

  test('a dry run reads, and leaves out what would change something', async () => {
    const lab = await agentLab(
      calling(['list'], ['write', { path: 'out.txt', text: 'x' }], ['shell', { script: 'touch out.txt' }]),
      'Done.',
    );
    await lab.run({ tools: ['list', 'write', 'shell'] }, { dryRun: true });
    expect(lab.results()).toEqual(['definitions/', expect.stringMatching(/dry run/), expect.stringMatching(/dry run/)]);
    expect(existsSync(join(lab.project.root, 'out.txt'))).toBe(false);
  });

  test('a stop takes hold between two calls', async () => {
    const lab = await agentLab(calling(['write', { path: '1', text: '' }], ['write', { path: '2', text: '' }]));
    lab.intercept = (call, perform) => {
      if (call.activity === 'tool') lab.current.stop();
      return perform();
    };
    expect(await lab.run({ tools: ['write'] })).toMatchObject({ status: 'partial', reason: 'stopped' });
    expect(readdirSync(lab.project.root)).toEqual(['.pawl', '1', 'definitions']);
  });

  test('a retry of a step that has only read begins afresh', async () => {
    const lab = await agentLab(calling(['list']), 'Done.');
    const { output } = await lab.run([
      { agent: { prompt: 'Go.', tools: ['list'], maxTurns: 1 }, retry: { attempts: 2 } },
    ]);
    expect([output.text, lab.sent().length]).toEqual(['Done.', 1]);
  });
});

describe('conversations', () => {
  test('they continue, branch or start fresh', async () => {
    const lab = await agentLab(({ body }) => `Re: ${body.messages.at(-1).content}`);
    await lab.run([
      { id: 'a', agent: { prompt: 'A', system: 'Be brief.' } },
      { agent: { prompt: 'B', branch: '{{ steps.a.conversation }}' } },
      { agent: { prompt: 'C', continue: '{{ steps.a.conversation }}' } },
      { agent: { prompt: 'D', continue: null } },
    ]);
    expect([1, 2, 3].map((at) => lab.sent(at).map(({ content }) => content))).toEqual([
      ['Be brief.', 'A', 'Re: A', 'B'],
      ['Be brief.', 'A', 'Re: A', 'C'],
      ['D'],
    ]);
    expect((await lab.run({ continue: 'claude:abc' })).error).toMatch(/not a conversation of the "builtin" back end/);
  });

  test('what is stored, and what activities are sent, grows in line with the turns', async () => {
    const sizes: number[][] = [];
    for (const turns of [5, 50]) {
      const lab = await agentLab(() => calling(['read', { path: 'a.txt' }]));
      lab.write('a.txt', 'word '.repeat(200));
      await lab.run({ tools: ['read'], maxTurns: turns, ifIncomplete: 'return' });
      const files = readdirSync(lab.project.stateDir, { recursive: true }).map((file) =>
        statSync(join(lab.project.stateDir, String(file))),
      );
      sizes.push([
        files.reduce((sum, file) => sum + (file.isFile() ? file.size : 0), 0),
        JSON.stringify(lab.calls).length,
      ]);
    }
    expect(sizes[1]![0]! / sizes[0]![0]!).toBeLessThan(11);
    expect(sizes[1]![1]! / sizes[0]![1]!).toBeLessThan(11);
  });
});

describe('workflows and sub-agents', () => {
  test('a workflow runs as a call does, and its error goes to the model', async () => {
    const lab = await agentLab(
      calling(['greet', { who: 'Ada' }], ['greet', { who: 'bad' }], ['greet', { token: 'x' }]),
      'Done.',
    );
    lab.write('definitions/greet.json', {
      config: { who: '', token: '${TOKEN}' },
      steps: [{ exec: ['hello', '{{ config.who }}'] }],
    });
    lab.world.respond = (args) => (args[1] === 'bad' ? fails('No such person.') : { result: { value: args } });
    await lab.run({ tools: [{ workflow: 'greet' }] });
    expect(lab.results()).toEqual([
      '["hello","Ada"]',
      expect.stringMatching(/"a.greet-2.exec-1".*No such person/),
      expect.stringMatching(/additional properties: "token"/),
    ]);
  });

  const task = (task: string, more = {}): [string, unknown] => ['delegate', { agent: 'worker', task, ...more }];
  const isWorker = (body) => body.messages[0].content === 'Work.';

  test('sub-agents run side by side up to the cap, and report in the order of the calls', async () => {
    const turns = [
      calling(task('one', { name: 'w' }), task('loop'), task('bad'), task('four')),
      calling(task('more', { name: 'w' })),
      'Done.',
    ];
    const lab = await agentLab(({ body }) => {
      if (!isWorker(body)) return turns.shift()!;
      const asked = body.messages.flatMap(({ role, content }) => (role === 'user' ? content : [])).join('+');
      return asked === 'loop' ? calling(['list']) : `Did ${asked}.`;
    });
    let most = 0;
    lab.intercept = (call, perform) => {
      most = Math.max(most, lab.current.tasks.length);
      return call.input.request.prompt === 'bad' ? fails('Broken.') : perform();
    };
    const { output, usage } = await lab.run({
      maxParallel: 2,
      subAgents: { worker: { system: 'Work.', tools: ['list'], tokens: 30 } },
    });
    expect(most).toBe(2);
    expect(lab.offered()).toEqual(['delegate']);
    expect(lab.results()).toEqual([
      'Status: complete\n\nDid one.',
      'Status: incomplete (budget_exhausted)\n\n',
      'Error: Status: failed\n\nBroken.',
      'Status: complete\n\nDid four.',
      'Status: complete\n\nDid one+more.',
    ]);
    expect(output.usage).toEqual(usage);
    expect(usage.outputTokens).toBe(lab.model.requests.length * 5);
  });

  test.each([
    [{ tokens: 50 }, 4],
    [{ usd: 0.00005 }, 4],
    [{ steps: 5 }, 4],
  ])('a budget of %o holds across sub-agents and calls', async (budget, requests) => {
    const lab = await agentLab(({ body }) =>
      !body.tools ? 'Fine.' : isWorker(body) ? calling(['ask'], ['list']) : calling(task('go')),
    );
    lab.write('config/models.json', { 'test-model': { input: 1, output: 1 } });
    lab.write('definitions/ask.json', { steps: [{ llm: { prompt: 'Hi.' } }] });
    const subAgents = { worker: { system: 'Work.', tools: ['list', { workflow: 'ask' }] } };
    expect(await lab.run({ subAgents }, { budget })).toMatchObject({ status: 'partial', reason: 'budget' });
    expect(lab.model.requests).toHaveLength(requests);
  });

  test('under a dollar budget, a model without a price is never asked', async () => {
    const lab = await agentLab('Hi.');
    for (const kind of ['agent', 'llm']) {
      const { error } = await lab.run([{ [kind]: { prompt: 'Hi.' } }], { budget: { usd: 1 } });
      expect(error).toMatch(/price of "test-model" is not known/);
    }
    expect(lab.model.requests).toEqual([]);
  });
});
