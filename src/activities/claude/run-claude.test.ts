import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agentLab } from '../../../test/support/agent-lab.ts';
import { type ClaudeTurn, installClaude } from '../../../test/support/claude.ts';
import { eventually } from '../../../test/support/eventually.ts';
import { untilGone } from '../../../test/support/processes.ts';
import { pruneSessionTotals } from './session-totals.ts';
import { isUsageLimit, resetTime } from './usage-limit.ts';

async function withClaude(...script: ClaudeTurn[]) {
  const lab = await agentLab('From the model.');
  const bin = join(lab.project.root, 'bin');
  const claude = installClaude(bin, ...script);
  symlinkSync(process.execPath, join(bin, 'node'));
  Object.assign(lab.env, { PATH: bin, CLAUDECODE: '1' });
  return { lab, claude };
}
const backend = 'claude';

test('it is used only when chosen, and skips permissions only when asked', async () => {
  const { lab, claude } = await withClaude('From claude.');
  expect((await lab.run({})).output.text).toBe('From the model.');
  await lab.run({ backend }, { dryRun: true });
  expect((await lab.run({ backend, tools: ['read'] })).error).toMatch(/cannot hold it to "tools"/);
  expect(claude.calls()).toEqual([]);

  const prompt = `--help ${'long '.repeat(100_000)}`;
  const { output } = await lab.run({ backend, prompt, cwd: 'bin' });
  expect(output).toMatchObject({ text: 'From claude.', usage: { inputTokens: 60, outputTokens: 5, usd: 0.01 } });
  await lab.run({}, { agent: { backend, model: 'opus', effort: 'high', skipPermissions: true } });
  const [plain, bold] = claude.calls();
  expect(plain).toMatchObject({ prompt, nested: false, cwd: join(lab.project.root, 'bin') });
  const start = '-p --output-format stream-json --verbose';
  const end = '--disallowed-tools EnterPlanMode,ExitPlanMode,AskUserQuestion,NotebookEdit';
  expect(plain!.args.join(' ')).toBe(`${start} --permission-mode acceptEdits ${end}`);
  expect(bold!.args.join(' ')).toBe(`${start} --dangerously-skip-permissions --model opus --effort high ${end}`);
});

test('a session is branched, continued, and resumed for a repair', async () => {
  const { lab, claude } = await withClaude('a', 'not JSON', '{"n": 1}', 'c');
  const { usage, output } = await lab.run([
    { id: 'a', agent: { backend, prompt: 'A' } },
    { id: 'b', agent: { backend, prompt: 'B', branch: '{{ steps.a.conversation }}', schema: { type: 'object' } } },
    { agent: { backend, prompt: 'C', continue: '{{ steps.a.conversation }}' } },
    { return: '{{ steps.b.json }}' },
  ]);
  const seen = claude
    .calls()
    .map(({ history, args }) => [history.map((prompt) => prompt[0]).join(''), args.includes('--fork-session')]);
  expect(seen).toEqual([
    ['', false],
    ['A', true],
    ['AB', false],
    ['A', false],
  ]);
  expect([output, usage.usd]).toEqual([{ n: 1 }, 0.04]);
});

test.each(['2.1.290', '2.1.99'])('under %s, each call of a session costs what it spent itself', async (version) => {
  const { lab } = await withClaude({ result: 'Done.', cost: 0.1, subAgentTokens: 40, version });
  const after = (id: string, how: string, of: string) => ({
    id,
    agent: { backend, prompt: id, [how]: `{{ steps.${of}.conversation }}` },
  });
  const { usage, output } = await lab.run([
    { id: 'a', agent: { backend, prompt: 'a' } },
    ...[
      after('b', 'continue', 'a'),
      after('c', 'branch', 'b'),
      after('d', 'continue', 'c'),
      after('e', 'continue', 'a'),
    ],
  ]);
  expect(output.usage).toEqual({ inputTokens: 100, outputTokens: 5, usd: 0.1 });
  expect(usage).toMatchObject({ inputTokens: 500, outputTokens: 25, usd: 0.5 });
});

test('a call in a session whose totals were never noted costs its share of them', async () => {
  const { lab } = await withClaude({ result: 'Done.', cost: 0.1 });
  const { conversation } = (await lab.run({ backend })).output;
  pruneSessionTotals(lab.project, Date.now() + 1000);
  const { usage } = await lab.run({ backend, continue: conversation });
  expect(usage).toMatchObject({ inputTokens: 60, outputTokens: 5, usd: 0.1 });
});

test('the last result is the answer, and one that fails gives its errors', async () => {
  const interim = ['I am waiting for the sub-agent.'];
  const { lab } = await withClaude({ interim, result: 'Three.' }, { interim, errors: ['The transcript is damaged.'] });
  const usage = { inputTokens: 120, outputTokens: 10, usd: 0.01 };
  expect((await lab.run({ backend })).output).toMatchObject({ text: 'Three.', turns: 2, usage });
  expect((await lab.run({ backend })).error).toMatch(/claude failed: The transcript is damaged/);
});

test('what it says is logged while it runs, and is the text if there is no result', async () => {
  const tool = { type: 'assistant', message: { content: [{ type: 'tool_use', name: 'Read', input: { path: 'a' } }] } };
  const { lab } = await withClaude({ say: ['One.', 'Two.'], waitFor: 'go', lines: ['noise', '[1]', tool] });
  const running = lab.run({ backend });
  await eventually(() => lab.logged.includes('Two.'));
  lab.write('go', '');
  expect((await running).output).toMatchObject({ text: 'One.\nTwo.', toolCalls: 1 });
  expect(lab.logged.at(-1)).toBe('Tool Read: {"path":"a"}');
});

test('a failure, and silence, fail the step', async () => {
  const { lab, claude } = await withClaude(
    { result: 'Bad key.', isError: true, exit: 0 },
    { stderr: 'Boom.', exit: 2 },
    { waitFor: 'never' },
  );
  expect(await lab.run({ backend })).toMatchObject({ error: expect.stringMatching(/Bad key/), usage: { usd: 0.01 } });
  expect((await lab.run({ backend })).error).toMatch(/exit code 2 from claude.\nBoom/);
  expect((await lab.run({ backend, silence: '500ms' })).error).toMatch(/printed nothing for 500ms/);
  await untilGone(...claude.calls().map(({ pid }) => pid));
});

test('once its tools have acted, another attempt goes on in its session', async () => {
  const failing = (tool: string) => ({ uses: [tool], result: 'Overloaded.', isError: true });
  const { lab, claude } = await withClaude(failing('Read'), failing('Bash'), failing('Read'), 'Done.');
  const steps = [{ id: 'a', agent: { backend, prompt: 'Post.' }, retry: { attempts: 3 } }];
  expect((await lab.run(steps)).status).toBe('failed');
  const retry = lab.current;
  expect((await lab.run(steps, { retry })).status).toBe('success');
  await lab.run(steps, { retry, from: 'a' });
  const goesOn = [expect.stringMatching(/still stands/), 'Post.'];
  expect(claude.calls().map(({ prompt, history }) => [prompt, history[0]])).toEqual([
    ['Post.', undefined],
    ['Post.', undefined],
    goesOn,
    goesOn,
    ['Post.', undefined],
  ]);
});

test('so does a Raymond state that is tried again', async () => {
  const { lab, claude } = await withClaude({ uses: ['Bash'], stderr: 'Boom.', exit: 2 }, '<result>r</result>');
  const file = lab.write('definitions/post.yaml', 'states: {START: {prompt: Post.}}');
  expect((await lab.runFile(file, { agent: { backend } })).status).toBe('success');
  expect(claude.calls()[1]).toMatchObject({ prompt: expect.stringMatching(/still stands/), history: ['Post.'] });
});

test('a usage limit can be told from other failures, and uses no retry', async () => {
  const limited = { result: "You've hit your session limit · resets 3pm (America/Chicago)", isError: true };
  const { lab, claude } = await withClaude(
    limited,
    { stderr: 'Out of extra usage', exit: 1 },
    'We hit your limit of three.',
  );
  const steps = [
    { id: 'a', agent: { backend, prompt: 'A' }, retry: { attempts: 3 }, onError: 'continue' },
    { return: '{{ errors.a }}' },
  ];
  expect((await lab.run(steps)).output).toMatchObject({
    usageLimit: true,
    resetsAt: expect.stringMatching(/T2[01]:00:00/),
  });
  expect((await lab.run(steps)).output).toMatchObject({ usageLimit: true, resetsAt: null, status: 429 });
  expect((await lab.run(steps)).output).toBeNull();
  expect(claude.calls()).toHaveLength(3);
});

test.each([
  ['resets 3pm (America/Chicago)', '2030-01-01T20:00:00Z', '2030-01-01T21:00:00.000Z'],
  ['resets 12:30am (Europe/Paris)', '2030-07-01T23:00:00Z', '2030-07-02T22:30:00.000Z'],
  ['resets 9am (America/Chicago)', '2030-03-09T16:00:00Z', '2030-03-10T14:00:00.000Z'],
  ['resets 8:30pm (Asia/Tokyo)', '2030-01-01T11:29:00Z', '2030-01-01T11:30:00.000Z'],
  ['resets 6:40pm (Asia/Kathmandu)', '2030-01-01T00:00:00Z', '2030-01-01T12:55:00.000Z'],
  ['resets Oct 28, 2am (America/Denver)', '2030-10-23T00:00:00Z', '2030-10-28T08:00:00.000Z'],
  ['resets Aug 4 at 11pm (Europe/Berlin)', '2030-08-01T00:00:00Z', '2030-08-04T21:00:00.000Z'],
  ['resets Aug 4 at 11pm', '2030-08-01T00:00:00Z', '2030-08-04T14:00:00.000Z'],
  ['resets Aug 4 at 11pm (UTC)', '2030-08-04T23:01:00Z', '2030-08-04T23:00:00.000Z'],
  ['resets Jan 2, 2031, 12pm (UTC)', '2030-12-30T00:00:00Z', '2031-01-02T12:00:00.000Z'],
  ['resets Mon 12:00am (UTC)', '2030-01-01T00:00:00Z', '2030-01-07T00:00:00.000Z'],
  ['Your limit will reset at 9am (America/Chicago).', '2030-01-01T00:00:00Z', '2030-01-01T15:00:00.000Z'],
  ['resets soon', '2030-01-01T00:00:00Z', null],
  ['resets 3pm (Nowhere/Land)', '2030-01-01T00:00:00Z', null],
])('"%s" at %s', (message, now, expected) => {
  expect(resetTime(message, Date.parse(now), 'Asia/Tokyo')).toBe(expected);
});

test.each([
  ["You've hit your limit", true],
  ["You've hit your weekly limit · resets Oct 28, 2am (America/Denver)", true],
  ["You've reached your Opus 4.5 limit", true],
  ["You're out of usage credits", true],
  ['5-hour limit reached ∙ resets 5am', true],
  ['Claude usage limit reached. Your limit will reset at 9am (America/Chicago).', true],
  ['Context limit reached', false],
  ['API Error: Rate limit reached', false],
  ['API Error: 429 rate limit', false],
])('"%s" is a usage limit: %s', (message, expected) => {
  expect(isUsageLimit(message)).toBe(expected);
});
