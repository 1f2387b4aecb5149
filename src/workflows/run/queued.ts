import { CancellationScope, condition, defineSignal, isCancellation, setHandler } from '@temporalio/workflow';
import type { Beginning, BeginRequest } from '../../protocol/activity-types.ts';
import { TURN_SIGNAL } from '../../protocol/events.ts';
import { STOP_SIGNAL } from '../../protocol/run.ts';
import { engine, patientEngine } from '../activities.ts';
import { extraMsFor } from './large-values.ts';

/** A queue that somebody terminated has forgotten its runs, so each joins again now and then. */
const REJOIN_AFTER = '1d';
const DROPPED = 'The run was stopped while it was queued.';

/** Keeps an event's run in its workflow's queue until it can begin, or is stopped. */
export async function beginInTurn(request: BeginRequest, cancelled: Promise<void>): Promise<Beginning> {
  const { id } = request;
  const run = { runId: request.run.runId, chain: request.run.chain };
  const beginning = new CancellationScope();
  let [hasTurn, isStopped] = [false, false];
  const stop = () => {
    isStopped = true;
    beginning.cancel();
  };
  setHandler(defineSignal(STOP_SIGNAL), stop);
  setHandler(defineSignal(TURN_SIGNAL), () => {
    hasTurn = true;
  });
  void cancelled.then(stop);

  while (!hasTurn && !isStopped) {
    await engine.changeQueue(id, { kind: 'join', run });
    await condition(() => hasTurn || isStopped, REJOIN_AFTER);
  }
  const begun = await beginning
    .run(() => patientEngine(extraMsFor(request.input ?? null)).beginWhenFree(request))
    .catch((error: unknown) => (isCancellation(error) ? undefined : Promise.reject(error)));
  const wasStopped = isStopped;
  // Temporal keeps a later stop for the driver.
  setHandler(defineSignal(STOP_SIGNAL), undefined);
  await engine.changeQueue(id, { kind: 'leave', run });
  if (begun) return wasStopped && 'plan' in begun ? { invalid: DROPPED } : begun;
  await engine.dropEvent(request);
  return { refused: { code: 'refused', message: DROPPED } };
}
