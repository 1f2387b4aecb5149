import {
  allHandlersFinished,
  condition,
  defineSignal,
  defineUpdate,
  makeContinueAsNewFunc,
  setHandler,
  upsertMemo,
  workflowInfo,
} from '@temporalio/workflow';
import { CHANGE_UPDATE, MEMO_KEY } from '../protocol/names.ts';

/** Each change copies the memo into history, so a keeper starts afresh often. */
const MOST_EVENTS = 400;
const MOST_BYTES = 1_000_000;

interface Keeping<Change, Reply> {
  change(change: Change): Reply | Promise<Reply>;
  /** What readers see now, and the argument that carries the state into a fresh history. */
  snapshot(): { memo: unknown; seed: unknown };
}

/** Shows a keeper's state to readers. It takes effect together with the reply to the change. */
export function publish(memo: unknown): void {
  upsertMemo({ [MEMO_KEY]: memo });
}

/** Stays open for good, taking changes by update, or by signal from those who must not wait for a worker. */
export async function keep<Change, Reply>({ change, snapshot }: Keeping<Change, Reply>): Promise<never> {
  setHandler(defineUpdate<Reply, [Change]>(CHANGE_UPDATE), change);
  setHandler(defineSignal<[Change]>(CHANGE_UPDATE), async (request) => void (await change(request)));
  await condition(() => {
    const { historyLength, historySize } = workflowInfo();
    return (historyLength > MOST_EVENTS || historySize > MOST_BYTES) && allHandlersFinished();
  });
  const { memo, seed } = snapshot();
  return makeContinueAsNewFunc<(seed: unknown) => Promise<never>>({ memo: { [MEMO_KEY]: memo } })(seed);
}
