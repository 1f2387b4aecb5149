import { expect, test } from 'vitest';
import { NEVER_RUN } from './definition.ts';
import { refusalError, refusalMessage } from './refusal.ts';

test('a refusal keeps its cause on the way to the client', () => {
  const codeOf = (memo) => refusalError(refusalMessage('a', { ...NEVER_RUN, ...memo })).code;
  expect(codeOf({ stopped: true, running: [{ runId: 'a/1' }] })).toBe('stopped');
  expect(codeOf({ running: [{ runId: 'a/1' }] })).toBe('busy');
  expect(refusalError("The run's input is not valid.").code).toBe('refused');
});
