import { WorkflowExecutionAlreadyStartedError } from '@temporalio/common';
import {
  ApplicationFailure,
  CancellationScope,
  ChildWorkflowFailure,
  defineSignal,
  getExternalWorkflowHandle,
  setHandler,
  startChild,
} from '@temporalio/workflow';
import { clip } from '../../protocol/clip.ts';
import { messageOf } from '../../protocol/errors.ts';
import { WORKFLOW_TASK_TIMEOUT_MS } from '../../protocol/names.ts';
import {
  type Refusal,
  RUN_FAILED,
  RUN_REFUSED,
  type RunInput,
  type RunRecord,
  STOP_SIGNAL,
  type StopRequest,
} from '../../protocol/run.ts';
import {
  type RunOutcome,
  SKIPPED_WHEN,
  skippedAs,
  WAITING_SIGNAL,
  type WaitKind,
  type WaitNotice,
} from '../../protocol/starters.ts';

const MAX_ERROR_LENGTH = 300;

interface Starting {
  /** The waits at which the starter goes on, and leaves the run to itself. */
  leaveAt: WaitKind[];
  onStart?(): void;
}

/** The runs that a slot, a daemon or a batch starts. Once it is told to stop, so are they, and no more are started. */
export class ChildRuns {
  #stop?: StopRequest;
  readonly #open = new Set<string>();
  readonly #listeners = new Map<string, (notice: WaitNotice) => void>();

  /** Temporal's cancel is a stop like any other. */
  static within<T>(work: (runs: ChildRuns) => Promise<T>): Promise<T> {
    const { cancelRequested } = CancellationScope.current();
    return CancellationScope.nonCancellable(() => {
      const runs = new ChildRuns();
      setHandler(defineSignal<[StopRequest?]>(STOP_SIGNAL), (request) => runs.#stopAll(request ?? {}));
      setHandler(defineSignal<[WaitNotice]>(WAITING_SIGNAL), (notice) => runs.#listeners.get(notice.runId)?.(notice));
      cancelRequested.catch(() => CancellationScope.nonCancellable(async () => runs.#stopAll({})));
      return work(runs);
    });
  }

  get stopping(): boolean {
    return this.#stop !== undefined;
  }

  async run(id: string, runId: string, input: RunInput, { leaveAt, onStart }: Starting): Promise<RunOutcome> {
    if (this.stopping) return skippedAs(SKIPPED_WHEN.stopped);
    const waiting = this.#untilWaiting(runId, leaveAt);
    try {
      const child = await startChild<(input: RunInput) => Promise<RunRecord>>(id, {
        workflowId: runId,
        args: [input],
        workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS,
        workflowIdReusePolicy: 'REJECT_DUPLICATE',
        // Terminating its starter must not cut a run off in the middle of a step.
        parentClosePolicy: 'ABANDON',
      });
      this.#open.add(runId);
      this.#passStopOn(runId);
      onStart?.();
      return await Promise.race([child.result().then(outcomeOf), waiting]);
    } catch (error) {
      return outcomeOfFailure(runId, error);
    } finally {
      this.#open.delete(runId);
      this.#listeners.delete(runId);
    }
  }

  #untilWaiting(runId: string, kinds: WaitKind[]): Promise<RunOutcome> {
    return new Promise((resolve) => {
      this.#listeners.set(runId, ({ kind, ...progress }) => {
        // A run that was told to stop is about to end.
        if (kinds.includes(kind) && !this.stopping) resolve({ status: 'waiting', ...progress });
      });
    });
  }

  #stopAll(request: StopRequest): void {
    this.#stop = request;
    for (const runId of this.#open) this.#passStopOn(runId);
  }

  #passStopOn(runId: string): void {
    if (!this.#stop) return;
    // The signal fails if the run has just ended.
    getExternalWorkflowHandle(runId)
      .signal(STOP_SIGNAL, this.#stop)
      .catch(() => {});
  }
}

function outcomeOf({ status, stepsCompleted, stepsTotal, runId, error }: RunRecord): RunOutcome {
  return { status, stepsCompleted, stepsTotal, runId, error: error && clip(error, MAX_ERROR_LENGTH) };
}

function outcomeOfFailure(runId: string, error: unknown): RunOutcome {
  if (error instanceof WorkflowExecutionAlreadyStartedError) return skippedAs('already started');
  if (!(error instanceof ChildWorkflowFailure)) throw error;
  const failure = error.cause instanceof ApplicationFailure ? error.cause : undefined;
  if (failure?.type === RUN_FAILED) return outcomeOf(failure.details?.[0] as RunRecord);
  if (failure?.type === RUN_REFUSED) {
    const { code, message } = (failure.details ?? [])[0] as Refusal;
    return skippedAs(code === 'refused' ? clip(message, MAX_ERROR_LENGTH) : SKIPPED_WHEN[code]);
  }
  const ending = `The run was ended through Temporal: ${messageOf(error.cause)}`;
  return { status: 'failed', stepsCompleted: 0, stepsTotal: 0, runId, error: clip(ending, MAX_ERROR_LENGTH) };
}
