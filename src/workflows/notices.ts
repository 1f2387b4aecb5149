import { allHandlersFinished, condition } from '@temporalio/workflow';
import type { Lines, Notice, NoticeChange } from '../protocol/notices.ts';
import { couriers } from './activities.ts';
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

/** Keeps one worker carrying the project's notices, however many workers there are. */
export function courier(): Promise<never> {
  return couriers.carryNotices();
}

/** Holds how far the courier has read. It is apart, since a keeper continues as new, which would end the activity. */
export function lines(first: Lines): Promise<never> {
  let state = first;
  function change(more: Lines): Lines {
    state = { ...state, ...more };
    publish(state);
    return state;
  }
  return keep({ change, snapshot: () => ({ memo: state, seed: state }) });
}
