import { z } from 'zod';
import type { StepFailure, StepResult } from '../plan/step-outcome.ts';
import type { BrowserTarget } from '../project/chrome/browser-targets.ts';
import type { Project } from '../project/folder/project.ts';
import type { KeyRef } from '../protocol/key-ref.ts';
import type { Sighting } from '../protocol/proof.ts';
import type { RepairRules } from '../protocol/repair.ts';
import type { Value } from '../protocol/value.ts';

/**
 * Carries out one kind of step, knowing nothing of Temporal. `${NAME}` references in the input are already resolved,
 * and secrets are masked afterwards in whatever it returns, throws or logs.
 *
 * @throws StepError for a failure that it can describe; any other error fails the step with its message.
 */
export type StepRunner = (input: Value, context: StepContext) => Promise<StepResult>;

export interface StepContext {
  project: Project;
  runId: string;
  /** The step's label, for messages and file names. */
  step: string;
  /** The same for every attempt at this visit to the step, in a later run of the same `dedup` item too. */
  visit: string;
  /** The run's directory, against which relative paths resolve. */
  cwd: string;
  /** The run's environment over the project's `.env`. Runners never read `process.env`. */
  env: Record<string, string>;
  /** Aborts on timeout or stop, with an Error that says which. The runner then ends what it started, and rejects. */
  signal: AbortSignal;
  /** Adds to the run's log. */
  log(text: string, event?: 'output' | 'print'): void;
  /** Hides secrets, in what the runner itself stores or tells a model. */
  mask(text: string): string;
  /** The run has a dollar budget. */
  needsPrice?: true;
  /** Of the run's plan, whose rules the step keeps. Default: the newest. */
  planVersion?: number;
  /** Present when the step has a platform. The runner has that profile to itself. */
  target?: BrowserTarget;
  /** In a dry run: stop ahead of the action marked `commit`. */
  rehearse: boolean;
  /** In a retry: the page to go on from, since the step that led there was not run again. */
  resumeAt?: string;
  /**
   * A runner awaits this just before its request, its program or its first input, and does not act if it rejects. If
   * the step is cut off afterwards, it is not run again. It is absent on a step that is harmless to repeat or `once`.
   */
  aboutToAct?(): Promise<void>;
  /** Present on a `once` step, which the runner must never repeat past `intend`. */
  once?: {
    /** Printable ASCII that is the same for every attempt at this effect, to offer to the other side. */
    key: string;
    /** Await this just before the point of no return. If it rejects, do not act. */
    intend(): Promise<void>;
    /** Present if the step has a proof. A browser step calls it ahead of `intend`, with the texts to keep out of it. */
    lookAhead?(secrets: string[]): Promise<void>;
    /** Present with a proof. A runner that has its result, and only tidies up, may have the proof look meanwhile. */
    beginLookAfter?(result: StepResult): void;
  };
  /** The step is one of its target's login steps. */
  logsIn?: true;
  /** The step is known to change nothing, or marked `readOnly`. */
  onlyReads?: boolean;
  /** An agent's every input is a `commit`, so one that sends nothing has not failed. */
  commitsEachInput?: true;
  /** Present on a browser step that remembers its targets. */
  repairs?: RepairRules;
  /** What the proofs of other keys than this one saw, if those have changed since that time and may have acted. */
  sightingsBeside?(key: KeyRef, since: number): Promise<Sighting[]>;
}

/** Node's timers overflow beyond this, about 24 days, so it also stands for "no limit". */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

export class StepError extends Error {
  override readonly name = 'StepError';
  readonly failure: StepFailure;

  constructor(message: string, details: Partial<Omit<StepFailure, 'message'>> = {}, options?: ErrorOptions) {
    super(message, options);
    this.failure = { code: 'error', ...details, message };
  }
}

/** Expressions can yield anything, so a runner checks its input before it acts. */
export function parseInput<Schema extends z.ZodType>(schema: Schema, input: Value): z.output<Schema> {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  throw new StepError(`Its input is not valid:\n${z.prettifyError(parsed.error)}`, { code: 'permanent' });
}
