import { createHash } from 'node:crypto';
import { MEMO_KEY, NOTICE_TYPE, noticeWorkflowId, RUN_QUEUE, WORKFLOW_TASK_TIMEOUT_MS } from '../../protocol/names.ts';
import type { Notice, Subject } from '../../protocol/notices.ts';
import { wantsNotices } from '../catalog/notify-file.ts';
import type { Project } from '../folder/project.ts';
import { startIfNew } from './keepers.ts';
import type { Temporal } from './temporal.ts';

export interface PlainNotice {
  /** Any text that names the news, such as `quiet/feed/2026-03-01`. News with an id that was used is not sent again. */
  id: string;
  title: string;
  text: string;
  /** The run that it is about, whose secrets are masked in it. */
  runId?: string;
}

/** No channel shows more. */
const MOST_CHARS = 20_000;

/**
 * Sends a notice through each channel of `config/notify.json`; without that file, it does nothing. Once this resolves
 * the notice is durable, and goes out as soon as each channel takes it. It is safe to call again.
 */
export async function sendPlainNotice(project: Project, temporal: Temporal, news: PlainNotice): Promise<void> {
  if (!wantsNotices(project)) return;
  const { id, title, text, runId } = news;
  await openNotice(temporal, noticeIdFor(id), { kind: 'plain', title, text: text.slice(0, MOST_CHARS), runId });
}

export const noticeIdFor = (name: string) => createHash('sha256').update(name).digest('hex').slice(0, 24);

/** Starts a notice's workflow, unless there has been one with this id. */
export async function openNotice({ client }: Temporal, id: string, subject: Subject): Promise<void> {
  const notice: Notice = { id, subject, at: Date.now(), told: [], messages: [] };
  await startIfNew(client, NOTICE_TYPE, {
    workflowId: noticeWorkflowId(id),
    taskQueue: RUN_QUEUE,
    args: [notice],
    memo: { [MEMO_KEY]: notice },
    workflowIdReusePolicy: 'REJECT_DUPLICATE',
    workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS,
  });
}
