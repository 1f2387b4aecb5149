import { expect, test } from 'vitest';
import { stepContext } from '../../test/support/step-context.ts';
import { stepEnvironment } from './run-environment.ts';

test.each([
  [1, 'true'],
  [2, undefined],
])("without its shell, a run of plan version %s has the worker's variable as %s", async (planVersion, value) => {
  const run = { runId: 'a/1', chain: `chain-${planVersion}` };
  const request: any = { run, planVersion, activity: 'shell', input: { script: 'true' }, env: {}, secrets: [] };
  expect((await stepEnvironment(stepContext().project, request)).env.VITEST).toBe(value);
});
