import { createHash } from 'node:crypto';
import {
  COURIER_TYPE,
  LINES_TYPE,
  MEMO_KEY,
  NOTICE_TYPE,
  noticeWorkflowId,
  RUN_QUEUE,
  WORKFLOW_TASK_TIMEOUT_MS,
} from '../../protocol/names.ts';
import type { Lines, News, Notice, Subject } from '../../protocol/notices.ts';
import { wantsNotices } from '../catalog/notify-file.ts';
import type { Project } from '../folder/project.ts';
import { changeKeeper, startIfNew } from './keepers.ts';
import type { Temporal } from './temporal.ts';

export interface PlainNotice extends News {
  /** Any text that names the news, such as `quiet/feed/2026-03-01`. News with an id that was used is not sent again. */
  id: string;
}

/** No channel shows as much, so a secret that this cuts in two is never seen. */
const MOST_CHARS = 100_000;

/**
 * Sends a notice through each channel of `config/notify.json`; without that file, it does nothing. Once this resolves
 * the notice is durable, and goes out as soon as each channel takes it. It is safe to call again.
 */
export async function sendPlainNotice(project: Project, temporal: Temporal, news: PlainNotice): Promise<void> {
  if (!wantsNotices(project)) return;
  const { id, text, ...rest } = news;
  await openNotice(temporal, noticeIdFor(id), { kind: 'plain', ...rest, text: text.slice(0, MOST_CHARS) });
}

export const noticeIdFor = (name: string) => createHash('sha256').update(name).digest('hex').slice(0, 24);

/** Starts a notice's workflow, unless there has been one with this id. */
export async function openNotice({ client }: Temporal, id: string, subject: Subject): Promise<void> {
  const notice: Notice = { id, subject, at: Date.now(), told: {}, messages: [] };
  await startIfNew(client, NOTICE_TYPE, {
    workflowId: noticeWorkflowId(id),
    taskQueue: RUN_QUEUE,
    args: [notice],
    memo: { [MEMO_KEY]: notice },
    workflowIdReusePolicy: 'REJECT_DUPLICATE',
    workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS,
  });
}

/** Starts the courier's workflow, unless it is running. */
export async function startCourier({ client }: Temporal): Promise<void> {
  const workflowTaskTimeout = WORKFLOW_TASK_TIMEOUT_MS;
  await startIfNew(client, COURIER_TYPE, { workflowId: COURIER_TYPE, taskQueue: RUN_QUEUE, workflowTaskTimeout });
}

/** Merges `lines` over the stored ones, and yields them all. */
export function changeLines({ client }: Temporal, lines: Lines): Promise<Lines> {
  const names = { type: LINES_TYPE, workflowId: LINES_TYPE, taskQueue: RUN_QUEUE };
  return changeKeeper<Lines, Lines>({ client, ...names, seed: (memo = {}) => memo }, lines);
}
