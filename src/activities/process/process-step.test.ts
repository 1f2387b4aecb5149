import { expect, test } from 'vitest';
import { stepContext } from '../../../test/support/step-context.ts';
import { runShell } from './process-step.ts';

test('a script ends at its first failing command, but not in a run that began on 0.1.0', async () => {
  const input = { script: 'false\necho on' };
  await expect(runShell(input, stepContext())).rejects.toThrow('exit code 1');
  expect(await runShell(input, stepContext({ planVersion: 1 }))).toMatchObject({ value: { stdout: 'on\n' } });
});
