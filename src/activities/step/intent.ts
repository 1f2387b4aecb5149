import { createHash, randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { isAlive } from '../../project/system/is-alive.ts';
import { changeKey, readKey } from '../../project/temporal/ledger.ts';
import type { StepRequest } from '../../protocol/activity-types.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { KeyRef } from '../../protocol/key-ref.ts';
import type { Host } from '../host.ts';
import type { StepProof } from '../proof/step-proof.ts';
import { type StepContext, StepError } from '../step-runner.ts';
import { killPoint } from './kill-point.ts';

/* A `once` step's intent, which names the process that is about to act. */

export function onceOf(host: Host, request: StepRequest, signal: AbortSignal, proof?: StepProof): StepContext['once'] {
  if (!request.once) return undefined;
  const { ref, token, generation } = request.once;
  const identity = JSON.stringify([ref.store, ref.key, ref.path ?? null, generation]);
  return {
    key: createHash('sha256').update(identity).digest('hex').slice(0, 32),
    lookAhead: proof && ((secrets) => proof.lookAhead(secrets)),
    beginLookAfter: proof && ((result) => proof.beginLookAfter(result)),
    async intend() {
      const before = proof?.before ?? request.once?.before;
      signal.throwIfAborted();
      const by = [hostname(), process.pid, randomUUID()].join('/');
      const entry = await changeKey(host.temporal, ref, { kind: 'intend', token, by, before }).catch(
        (cause: unknown) => {
          const message = `Its intent could not be recorded: ${messageOf(cause)}`;
          throw new StepError(message, { code: 'interrupted' }, { cause });
        },
      );
      if (entry.state !== 'intent' || entry.by !== by) {
        throw new StepError('It no longer holds its key.', { code: 'interrupted' });
      }
      killPoint(host, request, 'intent');
    },
  };
}

/** Whether the worker that recorded the key's intent is known to be gone. Of one on another machine nothing is known. */
export async function hasActorDied({ temporal }: Host, ref: KeyRef): Promise<boolean> {
  const entry = await readKey(temporal, ref);
  const [machine, pid] = (entry.state === 'intent' && entry.by?.split('/')) || [];
  return machine === hostname() && !isAlive(Number(pid));
}
