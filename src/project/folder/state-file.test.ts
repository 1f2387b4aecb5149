import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { stepContext } from '../../../test/support/step-context.ts';
import { NEVER_RUN } from '../../protocol/definition.ts';
import { toWorkflowState, writeStateFile } from './state-file.ts';

test('a stopping run reads as stopped in the file alone', async () => {
  const { project } = stepContext();
  const memo = { ...NEVER_RUN, running: [{ runId: 'r', chain: 'c', startedAt: '', stopping: true as const }] };
  await writeStateFile(project, { a: memo });
  const { workflows } = JSON.parse(readFileSync(`${project.root}/workflows/state.json`, 'utf8'));
  expect(workflows).toEqual({ a: { status: 'stopped', lastRun: null, runCount: 0, history: [] } });
  expect(toWorkflowState(memo).status).toBe('running');
});

test('only foreign files are backed up, never over an earlier backup', async () => {
  const { project } = stepContext();
  const file = `${project.root}/workflows/state.json`;
  for (const foreign of ['first', 'second']) {
    await writeStateFile(project, { a: NEVER_RUN });
    writeFileSync(file, foreign);
    await writeStateFile(project, {});
  }
  expect(readdirSync(`${project.root}/workflows`)).toHaveLength(3);
  expect([readFileSync(`${file}.bak`, 'utf8'), readFileSync(`${file}.bak2`, 'utf8')]).toEqual(['first', 'second']);
});

test('a dry run does not hide the last real run', () => {
  const history: any = [{ status: 'failed' }, { status: 'success', dryRun: true }];
  expect(toWorkflowState({ ...NEVER_RUN, history }).lastRun).toEqual({ status: 'failed' });
});
