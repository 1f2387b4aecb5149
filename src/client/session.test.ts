import { setImmediate as nextTurn } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test, vi } from 'vitest';
import { Session } from './session.ts';

const signals: WeakRef<AbortSignal>[] = [];

function withAbortSignal(signal: AbortSignal, call: () => unknown) {
  signals.push(new WeakRef(signal));
  // As Temporal's client does.
  signal.addEventListener('abort', () => {});
  return call();
}

vi.mock('../project/temporal/temporal.ts', () => ({ connect: async () => ({ client: { withAbortSignal } }) }));

test('a poll that is over is not kept in memory, as a daemon is watched for months', async () => {
  const session = new Session({ stateDir: '/nowhere' } as never);
  await session.pollUntil('act', async () => signals.length === 100);
  await nextTurn();
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
  expect(signals.filter((signal) => signal.deref()).length).toBeLessThan(5);
});
