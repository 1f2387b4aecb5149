import { allHandlersFinished, condition } from '@temporalio/workflow';
import type { CourierMemo, Notice, NoticeChange } from '../protocol/notices.ts';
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

/** Keeps one worker carrying the project's notices, however many there are, and holds how far it has read. */
export function courier(first: CourierMemo): Promise<never> {
  let lines = first;
  function change(more: CourierMemo): CourierMemo {
    lines = { ...lines, ...more };
    publish(lines);
    return lines;
  }
  return Promise.race([couriers.carryNotices(), keep({ change, snapshot: () => ({ memo: lines, seed: lines }) })]);
}
