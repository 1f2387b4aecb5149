import { EventEmitter, once } from 'node:events';
import { WorkflowNotFoundError } from '@temporalio/client';
import { Locks } from '../activities/locks.ts';
import { describeIfExists, memoOf } from '../project/temporal/keepers.ts';
import { openNotice } from '../project/temporal/notices.ts';
import type { Temporal } from '../project/temporal/temporal.ts';
import { ignoring } from '../protocol/errors.ts';
import { CHANGE_UPDATE, NOTICE_TYPE, noticeWorkflowId } from '../protocol/names.ts';
import type { Notice, NoticeChange, Subject } from '../protocol/notices.ts';

/** The notices that are open, as Temporal has them. Only the courier changes one, so it can keep them in memory. */
export class OpenNotices {
  readonly #notices = new Map<string, Notice>();
  readonly #locks = new Locks();
  readonly #events = new EventEmitter();
  readonly #temporal: Temporal;

  constructor(temporal: Temporal) {
    this.#temporal = temporal;
  }

  /** Oldest first. */
  get all(): Notice[] {
    return [...this.#notices.values()].sort((a, b) => a.at - b.at);
  }

  async find(fits: (notice: Notice) => boolean): Promise<Notice | undefined> {
    if (!this.all.some(fits)) await this.refresh();
    return this.all.find(fits);
  }

  /** Resolves when a notice has next been added or changed. */
  async changed(signal: AbortSignal): Promise<void> {
    await once(this.#events, 'change', { signal });
  }

  /** Takes in the notices that others have opened. */
  async refresh(): Promise<void> {
    const query = `WorkflowType = '${NOTICE_TYPE}' AND ExecutionStatus = 'Running'`;
    for await (const { workflowId } of this.#temporal.client.workflow.list({ query })) {
      await this.#load(workflowId.slice(noticeWorkflowId('').length));
    }
  }

  async open(id: string, subject: Subject): Promise<void> {
    if (this.#notices.has(id)) return;
    await openNotice(this.#temporal, id, subject);
    await this.#load(id);
  }

  /** Stores what `revise` makes of the notice as it then stands, and yields that. Undefined if it is closed. */
  change(id: string, revise: (notice: Notice) => NoticeChange): Promise<Notice | undefined> {
    return this.#locks.hold(id, async () => {
      const notice = this.#notices.get(id);
      if (!notice) return undefined;
      const next = revise(notice);
      if (next === notice) return notice;
      // If the update fails it may still have been applied, so the notice is then read anew.
      const stored = await this.#store(id, next).catch((error) => {
        this.#notices.delete(id);
        throw error;
      });
      if (stored) this.#notices.set(id, stored);
      else this.#notices.delete(id);
      this.#events.emit('change');
      return stored;
    });
  }

  async #store(id: string, next: NoticeChange): Promise<Notice | undefined> {
    const handle = this.#temporal.client.workflow.getHandle(noticeWorkflowId(id));
    return handle
      .executeUpdate(CHANGE_UPDATE, { args: [next] })
      .then(() => next ?? undefined, ignoring(WorkflowNotFoundError));
  }

  #load(id: string): Promise<void> {
    return this.#locks.hold(id, async () => {
      if (this.#notices.has(id)) return;
      const workflow = await describeIfExists(this.#temporal.client, noticeWorkflowId(id));
      const notice = workflow?.status.name === 'RUNNING' ? memoOf<Notice>(workflow) : undefined;
      if (!notice) return;
      this.#notices.set(id, notice);
      this.#events.emit('change');
    });
  }
}
