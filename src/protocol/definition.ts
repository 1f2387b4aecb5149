import type { EventKind } from './events.ts';
import type { KeyRef } from './key-ref.ts';
import type { RunRecord } from './run.ts';
import type { RunRef } from './run-ref.ts';
import { shellCommand } from './shell-command.ts';
import type { Value } from './value.ts';

/** Why a stopped workflow starts no run. */
export const stoppedWords = (id: string) =>
  `"${id}" is stopped. Let it run again with \`${shellCommand('pawl', 'reset', id)}\`.`;

export interface OpenRun extends RunRef {
  startedAt: string;
  dryRun?: true;
  practice?: true;
  stopping?: true;
  event?: EventKind;
}

/** A record whose large output was left out, as null, to keep the memo small. The run's own result has it. */
export type ListedRecord = RunRecord & { outputOmitted?: true };

/** What is known of one definition's runs. */
export interface DefinitionMemo {
  stopped: boolean;
  running: OpenRun[];
  runCount: number;
  /** The last 30, oldest first. */
  history: ListedRecord[];
  /** `once` keys that its runs left in doubt. The ledger says whether they still are. */
  unsettled: KeyRef[];
  /** Runs that closed without saying so, and whose unknown effects are not in `unsettled` yet. */
  unexamined?: RunRef[];
  /** How many of `runCount` were LocoAgent's. */
  importedRuns?: number;
  /** The slots of its schedules that were refused a run. `last` is the id of the latest, so that none counts twice. */
  refusedSlots?: { count: number; last: string };
  quiet?: QuietRuns;
  /** When the last run that found something new began. */
  newsAt?: string;
  /** How many of `runCount` each kind of event started. */
  eventRuns?: Partial<Record<EventKind, number>>;
  /** The latest runs of events that went wrong, and that no retry has mended. A repeat of such an event starts nothing. */
  failedEvents?: Pick<RunRecord, 'runId' | 'finishedAt'>[];
}

/** `nothing`: the run succeeded, took up no `dedup` item, and did nothing but look for one. */
export type Findings = 'news' | 'nothing';

/** The scheduled runs that found nothing. They count in `runCount`, but are not in `history`. */
export interface QuietRuns {
  count: number;
  last: { run: RunRef; record: ListedRecord };
  /** The one ahead of `last`, which is kept no longer. */
  former?: RunRef;
}

/** A workflow's state as `status` shows it. It has all the fields of an entry in LocoAgent's `workflows/state.json`. */
export interface WorkflowState {
  /** `stopped` lasts until `reset`, and holds while the last runs are still winding down. */
  status: 'idle' | 'running' | 'stopped';
  /** The last real run; a dry or practice run only if there is none. */
  lastRun: ListedRecord | null;
  runCount: number;
  /** How many of those were scheduled and found nothing new. Such a run can be `lastRun`, but is not in `history`. */
  quietRuns?: number;
  /** The last 30, oldest first. */
  history: ListedRecord[];
}

/** What LocoAgent knew of a workflow. `runCount` takes in the runs that it had no record of any more. */
export interface PastRuns {
  records: RunRecord[];
  runCount: number;
  stopped: boolean;
}

export interface Finish {
  kind: 'finish';
  run: RunRef;
  record: ListedRecord;
  unsettled: KeyRef[];
  found?: Findings;
  /** Names the stored value that stands for a large output, which the definition would else load at every replay. */
  storedOutput?: string;
  /** The run did not send this itself, as when it was terminated. */
  missed?: true;
}

/** The output of the last successful real run. */
export type Previous = { value: Value } | { stored: string };

export type DefinitionChange =
  /** `idle` has the chains of the open runs that take up no place. */
  | { kind: 'admit'; run: OpenRun; concurrency: number | null; mirrored: boolean; idle?: string[] }
  /** Takes an admission back. */
  | { kind: 'withdraw'; run: RunRef }
  | { kind: 'examined'; run: RunRef; unsettled: KeyRef[] }
  | { kind: 'refuse-slot'; runId: string }
  | { kind: 'stopping'; run: RunRef }
  | Finish
  | { kind: 'settled'; keys: KeyRef[] }
  /** Also sends `stop` to each open run. */
  | { kind: 'stop'; now: boolean; mirrored: boolean }
  | ({ kind: 'import' } & PastRuns)
  | { kind: 'reset' };

export interface DefinitionReply {
  memo: DefinitionMemo;
  /** The last output. Only the reply to an `admit` carries it. */
  previous?: Previous;
}

export const NEVER_RUN: DefinitionMemo = { stopped: false, running: [], runCount: 0, history: [], unsettled: [] };
