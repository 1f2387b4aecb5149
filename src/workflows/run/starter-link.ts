import { getExternalWorkflowHandle, workflowInfo } from '@temporalio/workflow';
import { INTERNAL_PREFIX } from '../../protocol/names.ts';
import type { RunMemo, RunProgress } from '../../protocol/run.ts';
import { WAITING_SIGNAL, type WaitKind, type WaitNotice } from '../../protocol/starters.ts';

/** Tells the slot, daemon or batch that started the run when it comes to wait, so that they may go on without it. */
export class StarterLink {
  readonly #told = new Set<WaitKind>();

  update({ waitingItems, inbox }: RunMemo, progress: () => RunProgress): void {
    const starter = workflowInfo().parent?.workflowId;
    const kind = waitingItems ? 'items' : inbox.length > 0 ? 'person' : undefined;
    if (!kind || this.#told.has(kind) || !starter?.startsWith(INTERNAL_PREFIX)) return;
    const { runId, status, stepsCompleted, stepsTotal } = progress();
    if (status !== 'waiting') return;
    this.#told.add(kind);
    // The signal fails if the starter has ended.
    getExternalWorkflowHandle(starter)
      .signal(WAITING_SIGNAL, { runId, kind, stepsCompleted, stepsTotal } satisfies WaitNotice)
      .catch(() => {});
  }
}
