import type { FirstLook } from '../protocol/ledger.ts';
import type { ProofFinding } from '../protocol/proof.ts';
import type { Repair } from '../protocol/repair.ts';
import type { Usage } from '../protocol/usage.ts';
import type { Value } from '../protocol/value.ts';

/** What a step may report about itself, whether or not it succeeded. */
interface StepReport {
  usage?: Usage;
  /** Replaces the run's own count of steps. Fewer completed than total makes the run `partial`. */
  counts?: { completed: number; total: number };
  warnings?: string[];
  /** The path of a picture of the page. */
  screenshot?: string;
  /** The guesses of a browser step: those that it only read with, or with the code `repair`, those that it stopped at. */
  repair?: Repair;
}

export interface StepResult extends StepReport {
  value: Value;
  /** An `http` or `browser` step sent nothing that changes a site, so it counts as a read. */
  onlyRead?: true;
  /** For a `once` step: how the site plainly said no, although the step itself did not fail. */
  denial?: string;
  /** For a `once` step in a browser: says that its commit caused no write. */
  silence?: string;
  /** For a `once` step in a browser: no action after its commit saw a sign of success. */
  unconfirmed?: true;
  /** For a step with a proof: its look ahead of the effect, and its look afterwards unless that failed. */
  looks?: { before: FirstLook; after?: ProofFinding };
}

export type FailureCode =
  | 'error'
  /** Trying again cannot help, so `retry` is passed over: bad input, billing, authentication. */
  | 'permanent'
  /** The effect surely did not happen: no connection was opened, or the program never started. */
  | 'unsent'
  /** The worker or the link to the browser was lost, through no fault of the step. */
  | 'interrupted'
  /** The step's browser target is not logged in. */
  | 'login'
  /** The step did not start, as the values that the run's shell gave its `${NAME}`s are not at hand. */
  | 'environment'
  /** The step has guessed at an element, and stopped before that could send anything. */
  | 'repair'
  | 'cancelled';

/** Why a step that failed may have acted all the same. */
export type Doubt =
  /** The step's own time limit cut it off. */
  | 'timeout'
  /** A crash or a stop cut the step off, or its answer did not come whole: a dropped connection, a 502 or a 504. */
  | 'lost'
  /** The step's input made the page send a write, which was answered, and the step then failed. */
  | 'wrote';

export interface StepFailure extends StepReport {
  code: FailureCode;
  message: string;
  doubt?: Doubt;
  /** The worker was lost but is not known to be dead, so the step may yet act. */
  mayGoOn?: true;
  /** A browser step lost one write of its commit, but the site answered another without an error. */
  partlyAnswered?: true;
  /** With the code `environment`: the variables that are not at hand. */
  variables?: string[];
  /** An HTTP status or an exit code; it becomes `errors.<id>.status`. */
  status?: number;
  /** The raw value as far as the step got; `refused` sees it as `self`. */
  value?: Value;
  /** The run's output, should this failure end the run. */
  output?: Value;
}

export type StepOutcome = { result: StepResult } | { failure: StepFailure };
