import { allHandlersFinished, condition } from '@temporalio/workflow';
import type { Notice, NoticeChange } from '../protocol/notices.ts';
import { keep, publish } from './keeper.ts';

/** Holds one notice until the courier closes it. Its ID keeps the same news from being told twice. */
export function notice(first: Notice): Promise<void> {
  let state: NoticeChange = first;
  function change(next: NoticeChange): void {
    state &&= next;
    if (state) publish(state);
  }
  const closed = condition(() => state === null && allHandlersFinished());
  return Promise.race([closed, keep({ change, snapshot: () => ({ memo: state, seed: state }) })]);
}
