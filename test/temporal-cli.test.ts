import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { rawHistories, textsIn } from './support/histories.ts';
import { TestProject } from './support/project.ts';
import { statusOf, untilDoing } from './support/runs.ts';

const project = new TestProject();
beforeAll(() => project.up());
afterAll(() => project.close());

const workflow = (command: string, runId: string, ...flags: string[]) =>
  project.temporal(['workflow', command, '--workflow-id', runId, '--output', 'json', ...flags]);
const launch = (command: 'start' | 'execute', id: string, runId: string, ...flags: string[]) =>
  workflow(command, runId, '--type', id, '--task-queue', 'pawl', ...flags);

/** Starts, through Temporal's CLI, a run that waits for the signal "go". */
async function park(id: string, ...flags: string[]) {
  project.define({
    id,
    concurrency: 1,
    config: { name: 'nobody' },
    steps: [
      { id: 'greet', exec: ['echo', 'Hello, {{ config.name }}'] },
      { id: 'gate', wait: { signal: 'go' } },
      { id: 'mark', exec: ['touch', `${id}.done`] },
    ],
    result: ['{{ steps.greet.stdout }}', '{{ steps.gate }}'],
  });
  const runId = `my ${id}`;
  expect((await launch('start', id, runId, ...flags)).code).toBe(0);
  await untilDoing(project, runId, 'signal "go"');
  return runId;
}

const closedAs = async (runId: string) =>
  (await workflow('describe', runId)).json.workflowExecutionInfo.status.replace('WORKFLOW_EXECUTION_STATUS_', '');

describe.concurrent("Temporal's own CLI", () => {
  test('starts, queries and signals a run, which pawl shows like any other', async () => {
    const runId = await park('door', '--input', '{"config": {"name": "Ada"}}');
    const active = [{ step: 'gate', doing: 'waiting for the signal "go"' }];
    expect(await statusOf(project, 'door')).toMatchObject({
      state: { status: 'running' },
      running: [{ runId, active }],
    });
    expect((await workflow('query', runId, '--type', 'status')).json.queryResult).toMatchObject([
      { id: 'door', status: 'waiting', stepsCompleted: 1, stepsTotal: 3, active },
    ]);

    await workflow('signal', runId, '--name', 'go', '--input', '{"n": 1}');
    const record = { runId, status: 'success', output: ['Hello, Ada\n', { n: 1 }] };
    expect((await workflow('result', runId)).json.result).toMatchObject(record);
    expect((await statusOf(project, 'door')).state).toMatchObject({ status: 'idle', runCount: 1, lastRun: record });
  });

  test("tells where a run's code waits", async () => {
    const { stdout } = await workflow('stack', await park('stacked'));
    expect(stdout).toContain('workflows/run/driver.js');
  });

  test('shows a run under its definition’s id, and each activity with its kind and step', async () => {
    const steps = [{ id: 'lines', each: ['a', 'b'], steps: [{ id: 'say', exec: ['echo', '{{ item }}'] }] }];
    project.define({ id: 'labelled', steps });
    const { runId } = (await project.pawl(['run', 'labelled'])).json;

    expect((await workflow('describe', runId)).json.workflowExecutionInfo.type.name).toBe('labelled');
    const labels = (await rawHistories((await project.connect()).client, runId))
      .flat()
      .filter((event) => event.activityTaskScheduledEventAttributes?.activityType.name === 'exec')
      .map(({ userMetadata }) => textsIn(userMetadata.summary.data).join());
    expect(labels).toEqual(['"lines[0].say"', '"lines[1].say"']);
  });

  test.for([
    { command: 'signal', flags: ['--name', 'stop'], status: 'partial', error: 'stopped', closed: 'COMPLETED' },
    { command: 'cancel', flags: [], status: 'partial', error: 'stopped', closed: 'CANCELED' },
    { command: 'terminate', flags: ['--reason', 'enough'], status: 'failed', error: 'enough', closed: 'TERMINATED' },
  ])('ends a run by $command, which pawl reports, and the next may start', async (ending) => {
    const { command: id, flags, status, error, closed } = ending;
    const runId = await park(id);
    expect((await workflow(id, runId, ...flags)).code).toBe(0);

    const record = { runId, status, reason: 'stopped', error: expect.stringContaining(error) };
    expect((await project.pawl(['wait', runId])).json).toMatchObject(record);
    expect(await statusOf(project, id)).toMatchObject({
      state: { status: 'idle', runCount: 1, lastRun: record },
      running: [],
    });
    expect(await closedAs(runId)).toBe(closed);
    expect(() => project.read(`${id}.done`)).toThrow('ENOENT');
    expect((await project.pawl(['start', id])).code).toBe(0);
  });

  test('shows a failed run as failed', async () => {
    project.define({ id: 'failing', steps: [{ fail: 'Out of stock.' }] });
    expect((await launch('execute', 'failing', 'failing run')).stdout).toContain('Out of stock.');
    expect(await closedAs('failing run')).toBe('FAILED');
    expect((await statusOf(project, 'failing')).state.lastRun).toMatchObject({ status: 'failed' });
  });

  test('cannot get round concurrency or stop, and is told of an unknown type or a wrong input', async () => {
    const refusal = async (id: string, ...flags: string[]) => {
      const { code, stdout } = await launch('execute', id, `refused ${id}`, ...flags);
      expect(code).toBe(1);
      return stdout;
    };
    const runId = await park('guarded');
    expect(await refusal('guarded')).toContain('already running');
    expect(await refusal('guardde')).toContain('guarded');
    expect(await refusal('guarded', '--input', '{"confg": {}}')).toContain('confg');
    await project.pawl(['stop', 'guarded']);
    await project.pawl(['wait', runId]);
    expect(await refusal('guarded')).toContain('pawl reset guarded');
    expect(await statusOf(project, 'guarded')).toMatchObject({
      state: { status: 'stopped', runCount: 1 },
      running: [],
    });
  });
});
