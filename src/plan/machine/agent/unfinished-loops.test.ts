import { expect, test } from 'vitest';
import { agentLab } from '../../../../test/support/agent-lab.ts';
import { calling } from '../../../../test/support/model.ts';
import { fails, yields } from '../../../../test/support/simulation.ts';

const WRITE = calling(['write', { path: 'out.txt', text: 'x' }]);
const hasResult = ({ messages }) => messages.some(({ role }) => role === 'tool');
/** Like a real model, it does the work unless it can see that it has. */
const writer = ({ body }) => (hasResult(body) ? 'Done.' : WRITE);
const toolLabels = (lab) => lab.calls.filter(({ activity }) => activity === 'tool').map(({ label }) => label);

test("a step's retry goes on from what its tools did", async () => {
  const lab = await agentLab(writer);
  const agent = { prompt: 'Go.', tools: ['write'], maxTurns: 1 };
  const { status, output } = await lab.run([{ id: 'a', agent, retry: { attempts: 2 } }]);
  expect([status, output.text, toolLabels(lab)]).toEqual(['success', 'Done.', ['a.write-1']]);
  expect(lab.current.work.filter((work) => 'loop' in work)).toEqual([]);
});

test('so does pawl retry, with other settings, but not with another prompt or --from', async () => {
  const lab = await agentLab(writer);
  expect((await lab.run({ tools: ['write'], maxTurns: 1 })).status).toBe('failed');
  const retry = lab.current;
  expect((await lab.run({ tools: ['write'], system: 'Be quick.' }, { retry })).status).toBe('success');
  expect(lab.sent().map(({ role }) => role)).toEqual(['system', 'user', 'assistant', 'tool', 'user']);
  expect(toolLabels(lab)).toHaveLength(1);

  const { warnings } = await lab.run({ tools: ['write'], prompt: 'Another.' }, { retry });
  expect(warnings).toEqual([expect.stringMatching(/began afresh/)]);
  await lab.run({ tools: ['write'] }, { retry, from: 'a' });
  expect(toolLabels(lab)).toHaveLength(3);
});

test("a sub-agent's call that a stop cut off is unknown to it in the retry", async () => {
  const lab = await agentLab((request) => {
    if (request.body.messages[0].content === 'Write.') return writer(request);
    return hasResult(request.body) ? 'All done.' : calling(['delegate', { agent: 'worker', task: 'Write.' }]);
  });
  lab.intercept = (call, perform) => {
    if (call.activity !== 'tool') return perform();
    lab.current.stop(true);
    return fails('Stopped.', { code: 'cancelled' });
  };
  const settings = { subAgents: { worker: { tools: ['write'] } } };
  expect((await lab.run(settings)).reason).toBe('stopped');
  const record = await lab.run(settings, { retry: lab.current, cutOff: toolLabels(lab) });
  expect(record).toMatchObject({ reason: 'unknown-effect', output: { text: 'All done.' } });
  expect(lab.results(-2)).toEqual([expect.stringMatching(/Outcome unknown/)]);
  expect(toolLabels(lab)).toEqual(['a.worker-1.write-1']);
});

test('a retry that reuses a finished agent still tells of its unknown call', async () => {
  const lab = await agentLab(writer);
  lab.intercept = (call, perform) => (call.activity === 'tool' ? fails('Lost.', { code: 'interrupted' }) : perform());
  const doubted = { status: 'partial', reason: 'unknown-effect', output: { text: 'Done.' } };
  expect(await lab.run({ tools: ['write'] })).toMatchObject(doubted);
  expect(await lab.run({ tools: ['write'] }, { retry: lab.current })).toMatchObject(doubted);
  expect(await lab.run({ tools: ['write'] }, { retry: lab.current })).toMatchObject(doubted);
  expect(toolLabels(lab)).toHaveLength(1);
});

test('a workflow that was under way is taken up, and a later call of it is another effect', async () => {
  const lab = await agentLab(calling(['post', { text: 'one' }]), calling(['post', { text: 'two' }]), 'Done.');
  const steps = [{ exec: ['post', '{{ config.text }}'], once: true }, { exec: ['tidy'] }];
  lab.write('definitions/post.json', { config: { text: '' }, steps });
  lab.world.respond = ([verb]) => (verb === 'tidy' ? fails('Stopped.', { code: 'cancelled' }) : yields('sent'));
  await lab.run({ tools: [{ workflow: 'post' }] });
  lab.world.respond = () => yields('ok');
  expect((await lab.run({ tools: [{ workflow: 'post' }] }, { retry: lab.current })).status).toBe('success');
  expect(lab.world.acted).toEqual(['post one', 'tidy', 'tidy', 'post two', 'tidy']);
});

test('an attempt that runs out of time is closed, and the next goes on', async () => {
  const lab = await agentLab(writer);
  lab.intercept = (call, perform) => {
    if (call.activity === 'tool') lab.world.now += 3_600_000;
    return perform();
  };
  const agent = { prompt: 'Go.', tools: ['write'], observers: ['repeated-calls'] };
  expect((await lab.run([{ id: 'a', agent, timeout: '10m', retry: { attempts: 2 } }])).status).toBe('success');
  expect(lab.calls.map(({ label }) => label)).toEqual(['a.turn-1', 'a.write-1', 'a.cancel-1', 'a.turn-2']);
});
