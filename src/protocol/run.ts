import type { AgentDefaults } from './agent.ts';
import type { RunEvent } from './events.ts';
import type { InboxKind } from './inbox-kinds.ts';
import type { KeyRef } from './key-ref.ts';
import type { QuestionFiles } from './question-files.ts';
import type { Repair } from './repair.ts';
import type { RetryRequest } from './retry.ts';
import type { Budget, Usage } from './usage.ts';
import type { Value, ValueMap } from './value.ts';

/** The only argument of a run workflow, whose type is its definition's id. */
export interface RunInput {
  /** Merged over the definition's defaults and `config/<id>.json`. */
  config?: ValueMap;
  /** The paths of the keys to take out of those defaults first, such as `['headers', 'Accept']`. */
  unset?: string[][];
  input?: Value;
  dryRun?: boolean;
  /** Run against the practice sites, and nothing else. */
  practice?: boolean;
  budget?: Budget;
  agent?: AgentDefaults;
  /** The definition's file, for one that lies outside the project's folders. */
  file?: string;
  retry?: RetryRequest;
  /** `run-due` or a daemon started it. Like a schedule's slot it is a new occasion, and no repeat of an earlier run. */
  due?: boolean;
  /** An event started it, so it is queued where another run would be refused. */
  event?: RunEvent;
}

export type RunStatus = 'success' | 'partial' | 'failed';
export type RunReason = 'stopped' | 'budget' | 'items' | 'unknown-effect' | 'rejected' | 'error';

/** Of a definition's top-level steps. */
export interface StepCounts {
  stepsCompleted: number;
  stepsTotal: number;
  /** Those that a dry run left out, wholly or in part. They do not count as completed. */
  stepsLeftOut?: number;
}

/** What a run began with, for people to read. Secrets are masked, and long values cut short. */
export interface RunStart {
  /** All of it, with the defaults. */
  config: ValueMap;
  input: Value;
  /** For a practice run: it changes when the sites are emptied. */
  realm?: string;
}

/** How a run went. Times are ISO 8601 in UTC. */
export interface RunRecord extends StepCounts {
  /** The definition's id. */
  id: string;
  runId: string;
  status: RunStatus;
  reason?: RunReason;
  error?: string;
  startedAt: string;
  finishedAt: string;
  output: Value;
  /** What the user should know although it did not change the status. */
  warnings?: string[];
  usage?: Usage;
  /** The run ended early and left its work to a later run: a rate had no slot, or another run held a key. */
  deferred?: true;
  /** The run that it is a retry of. */
  retryOf?: string;
  /** The run was LocoAgent's, so it has no log and no known duration. */
  imported?: true;
  dryRun?: true;
  practice?: true;
}

/** A run that ends `failed` fails its workflow with an ApplicationFailure of this type; its detail is the record. */
export const RUN_FAILED = 'RunFailed';
/** The ApplicationFailure type of a run that its definition did not admit. Its detail is the `Refusal`. */
export const RUN_REFUSED = 'RunRefused';

/** Something that a run waits for a person to settle. */
export interface InboxItem {
  id: string;
  kind: InboxKind;
  runId: string;
  /** The definition's id. */
  workflow: string;
  step: string;
  title?: string;
  text: string;
  /** What the text to approve answers, such as a post. */
  about?: string;
  /** JSON Schema that the answer to an `ask` must fit. */
  schema?: Value;
  /** What the step says about its question, for a program to read. */
  details?: ValueMap;
  files?: QuestionFiles;
  /** The browser target that needs a login. */
  platform?: string;
  /** The environment variables that must be supplied as the run's shell had them. */
  variables?: string[];
  /** The old and the new targets of a browser step. */
  repair?: Repair;
  since: string;
  expiresAt?: string;
  practice?: true;
  /** What to type to settle it. */
  command: string;
}

export interface RunMemo {
  inbox: InboxItem[];
  /** `once` keys that may be unknown if the run ends now. */
  unsettled: KeyRef[];
  /** Set while the run waits only inside `dedup` items: how many wait, by their `each` and its store. */
  waitingItems?: Record<string, number>;
  /** On a retry: the `runKeyOf` whose keys it needs. */
  origin?: string;
  /** Only on a run that Temporal cancelled, since such a workflow has no result. */
  record?: RunRecord;
}

export interface RunProgress extends StepCounts {
  id: string;
  runId: string;
  status: 'running' | 'waiting' | 'stopping' | RunStatus;
  /** The steps under way; `doing` is such as "running" or "waiting for the browser". */
  active: { step: string; doing: string }[];
  inbox: InboxItem[];
}

/** Signal, with an optional `StopRequest`. Any other signal goes to the run's `wait` steps. */
export const STOP_SIGNAL = 'stop';
export interface StopRequest {
  now?: boolean;
}
/** Query that yields `RunProgress`. */
export const STATUS_QUERY = 'status';
/** Update that yields `Admission` as soon as the definition has admitted or refused the run. */
export const ADMISSION_UPDATE = 'admission';
export type Admission = { admitted: true } | ({ admitted: false } & Refusal);
export interface Refusal {
  code: 'stopped' | 'busy' | 'refused';
  message: string;
}
/** Update of `(itemId, Answer)`. It is rejected, with the reason in words, unless that item waits for such an answer. */
export const ANSWER_UPDATE = 'answer';
/** The ApplicationFailure type with which that update rejects a text that the run would fail on. */
export const UNFIT_TEXT = 'UnfitText';
/** Query of `(itemId, text)` that yields why the run would fail on that text, or null. */
export const TRY_TEXT_QUERY = 'try-text';
/** Update of an `Offer`, or of null only to wait. It yields `Exchanged` once the run asks again or ends. */
export const EXCHANGE_UPDATE = 'exchange';
/** An answer for the first `ask` that waits and fits. It is not checked against the item's schema. */
export interface Offer {
  value: Value;
  itemId?: string;
  /** For some of the item's `details`, the values that they may have. */
  where: Record<string, Value[]>;
}
/** With neither an `item` nor `ended`, ask again. An offer that is not `taken` changes nothing and does not wait. */
export interface Exchanged {
  taken: boolean;
  item?: InboxItem;
  ended?: boolean;
}

/** One line of a run's log. */
export interface LogEntry {
  time: string;
  /** `print` is a line of the workflow's own console, which a follower shows as it is. */
  event: 'print' | 'started' | 'finished' | 'skipped' | 'failed' | 'waiting' | 'note' | 'warning' | 'output';
  /** The step's label, such as `lines[2].gist`. */
  step?: string;
  text: string;
}

/** The record of a run that failed without getting to count its steps or give an output. */
export function bareFailure(
  known: Pick<RunRecord, 'id' | 'runId' | 'reason' | 'error' | 'startedAt' | 'finishedAt'>,
): RunRecord {
  const { id, runId, reason = 'error', ...rest } = known;
  return { id, runId, status: 'failed', reason, ...rest, stepsCompleted: 0, stepsTotal: 0, output: null };
}

/** How a run was not for real; undefined if it was. */
export function rehearsalOf({ dryRun, practice }: Pick<RunRecord, 'dryRun' | 'practice'>) {
  return dryRun ? 'dry run' : practice ? 'practice' : undefined;
}

/** The run ended on unknown effects that `pawl resolve` settles. One without a key is settled by a retry alone. */
export const endedInDoubt = ({ reason, error }: Pick<RunRecord, 'reason' | 'error'>) =>
  reason === 'unknown-effect' && error?.includes('pawl resolve ') === true;
