import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { projectAt } from '../../project/folder/project.ts';
import { storeValue } from '../../project/temporal/stored-values.ts';
import { pruneValues } from './prune-values.ts';

test('a value stays if its keeper is continued as new while the histories are read', async () => {
  const root = mkdtempSync(join(tmpdir(), 'pawl-prune-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const project = projectAt(root, join(root, '.pawl'));
  const names = { lately: await storeValue(project, 'kept'), longAgo: await storeValue(project, 'litter') };
  const keeper = { type: 'pawl:definition', status: { name: 'CONTINUED_AS_NEW' } };
  const client = {
    workflow: {
      list: () => [
        { ...keeper, workflowId: 'lately', closeTime: new Date() },
        { ...keeper, workflowId: 'longAgo', closeTime: new Date(0) },
      ],
    },
    schedule: { list: () => [] },
    workflowService: {
      getWorkflowExecutionHistory: async ({ execution }: { execution: { workflowId: keyof typeof names } }) => ({
        history: Buffer.from(names[execution.workflowId]),
      }),
    },
  };
  await pruneValues(project, { client, namespace: 'n', ledgerNamespace: 'n' } as never, 'n', Date.now() + 1000);
  expect(Object.values(names).map((name) => existsSync(join(root, '.pawl/values', name)))).toEqual([true, false]);
});
