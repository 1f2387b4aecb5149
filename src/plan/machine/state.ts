import type { AgentDefaults, AgentRequest } from '../../protocol/agent.ts';
import type { KeyRef } from '../../protocol/key-ref.ts';
import type { Draft, FirstLook, KeyEntry, KeyUpdate, RateLimit } from '../../protocol/ledger.ts';
import type { ProofRequest } from '../../protocol/proof.ts';
import type { Repair } from '../../protocol/repair.ts';
import type { FinishedWork, NumberedItems, Passed, UnfinishedLoop, Work } from '../../protocol/retry.ts';
import type { LogEntry, RunReason } from '../../protocol/run.ts';
import type { ItemNote } from '../../protocol/run-item.ts';
import type { RunRef } from '../../protocol/run-ref.ts';
import type { StepState, StepVisit } from '../../protocol/step-visit.ts';
import type { Budget, Usage } from '../../protocol/usage.ts';
import type { Value, ValueMap } from '../../protocol/value.ts';
import type { CallOutcome, PlannedCall } from '../agent-turn.ts';
import type { Block, NodeId, Plan } from '../plan.ts';
import type { StepFailure } from '../step-outcome.ts';
import type { Awaitable, Reply, Task } from './effects.ts';

/** A plan and a run of it. The functions of this folder change `state` in place, and touch nothing else. */
export interface Machine {
  plan: Plan;
  state: RunState;
  /** What has happened since the driver last emptied this. */
  log: LogEntry[];
  journal: StepVisit[];
  itemNotes: ItemNote[];
  /** What a retry can use, of what was done since this machine was made. `given` is what the step depended on. */
  work: NotedWork[];
  /** The steps whose effect may come to be in doubt, by the token of their hold. */
  scenes: Record<string, Scene>;
}

/** How a step stood when it acted. */
export interface Scene {
  node: NodeId;
  input: Value;
  /** The `account` in the config of the step's definition. */
  account?: string;
  /** The effect is one tool call of an agent, which went on without it. */
  isPart?: true;
  /** The step is part of a notice or a login, so no retry comes back to it. */
  isAside?: true;
  proof?: ProofRequest;
  /** For a step with a proof or a check: all that its expressions see. */
  scope?: Scope;
  /** The input of the last request or browser step of its check. */
  checkInput?: ValueMap;
}

/** `Work` whose inputs and items have not been hashed yet. `isRemote` marks a request or a browser step. */
export type NotedWork = { step: string; given: Value; isRemote?: boolean } & (
  | FinishedWork
  | { key: KeyRef }
  | NumberedItems
  | Passed
  | { list: Value[] }
);

export interface RunFacts extends RunRef {
  startedAt: string;
  dryRun: boolean;
  /** Set on a practice run. It prefixes store and rate names, to keep them apart from the real ones. */
  realm?: string;
  /** Set on a retry: the `runKeyOf` of the first run, under which all its retries keep their keys. */
  origin?: string;
  retryOf?: string;
  /** A digest of the run's config and input. A start by hand with the same is taken for a repeat of this run. */
  occasion?: string;
  /** How many items wait for a person in the definition's other runs, by their `each` and its store. */
  waitingItems?: Record<string, number>;
  /** The project sent notices when the run began, so a person may answer while pawl is down. */
  hasNotices?: true;
  budget: Budget;
  agent?: AgentDefaults;
  input: Value;
  previous: Value;
}

/** All there is to know about a run in flight. It is plain JSON, so a run can be cut and resumed between any two moves. */
export interface RunState {
  version: 1;
  facts: RunFacts;
  /** Epoch milliseconds, as of the last `advance`. */
  now: number;
  threads: Record<string, Thread>;
  /** Threads that have an event to handle, in turn. */
  runnable: string[];
  /** How long to leave the worker to other runs. It grows while this one computes without a break. */
  restMs: number;
  /** Signals that no `wait` has taken yet. */
  signals: { name: string; payload: Value }[];
  stop?: 'at-checkpoint' | 'now';
  /** Says which budget ran out. */
  overBudget?: string;
  spent: { steps: number; usage?: Usage };
  visitCount: number;
  inheritance?: Inheritance;
  loops?: UnfinishedLoop[];
  /** What the detached threads that have ended came to. */
  detached?: { values: ValueMap; count: number; exit?: Exit };
  /** The output of a run that ends without a value. */
  interim?: Value;
  /** Top-level steps that finished or were skipped. */
  passed: NodeId[];
  /** Those of `passed` that a dry run left out, wholly or in part. */
  passedLeftOut?: NodeId[];
  /** A step's own count, which replaces the one from `passed`. */
  counts?: { completed: number; total: number };
  /** The first few things that keep the run from being a success, and how many there are. */
  troubles: Trouble[];
  troubleCount: number;
  warnings: string[];
  /** `once` keys that may be unknown if the run ends now. */
  unsettled: KeyRef[];
  /**
   * The keys of the steps without `once` that were cut off, by label. One whose timeout an `onError` took still has its
   * `change`: the ledger is told only if something would run that step again.
   */
  cutOff?: Record<string, Pick<KeyUpdate, 'ref'> & Partial<KeyUpdate>>;
  /** The platforms whose login steps have run, and on which no other step has succeeded since. */
  triedLogins?: string[];
  /** The changes of targets that people have approved, and the ids of those that they have rejected. */
  repairs?: { approved: { id: string; origin: string; from: Value; to: Value }[]; rejected: string[] };
  /** By platform: the guesses that steps have made since the last `open`, oldest first. */
  guessedPages?: Record<string, Guessed[]>;
  /** A `dedup` loop has come upon an item that is new, or not finished. */
  hasFound?: true;
  /** The run has done more than look for such items: a step may have changed something, or a person was asked. */
  hasActed?: true;
  /** A dry run has left out a step, so later values may be missing. */
  leftOut?: true;
  /** How the main thread ended. The run is over once its notices have ended too. */
  ending?: Ending;
}

/** A repair, and the step that proposed it. */
export interface Guessed {
  repair: Repair;
  node: NodeId;
}

/** What earlier runs did, as a retry or a `dedup` item that was left halfway knows it. */
export interface Memory {
  /** The work, by its step's label. `order` counts from the oldest. A value is removed once its step has been reached. */
  work: Record<string, Work & { order?: number }>;
  /** Where in `work` the steps and items are that no longer exist. */
  strays: string[];
  /** The paths of the keys that are in use. */
  keyPaths: Record<string, true>;
}

/** What a retry has taken over. Under a plan of version 1 it has only `work` of a `Memory`. */
export interface Inheritance extends Memory {
  /** Under a plan of version 1, the key of each `once` step that has acted, by the step's label. */
  acted?: Record<string, KeyRef>;
  /** The labels of the steps that may have acted, and have no key to tell. */
  cutOff: string[];
  progress: {
    /** By step: the `order` at which it last had nothing left to do. */
    through: Record<string, number>;
    /** By step: the `order` at which it, or a step inside it, last acted. */
    begun: Record<string, number>;
    /** The items, by the start of their steps' labels, that have sent something to a site. */
    sent: Record<string, true>;
  };
  /** The keys that were unknown when the retry began, and that it has not come to. */
  unknown?: KeyRef[];
  from?: string;
}

export interface Trouble {
  reason: RunReason;
  message: string;
}

export interface Thread {
  /** Built from the parent's, so it does not depend on how threads happened to interleave. */
  id: string;
  role: 'main' | 'notice' | 'detached' | 'item' | 'branch';
  /** For an item or a branch: the thread that waits for it, and its place there. */
  parent?: { id: string; index: number };
  /** The steps it is inside, innermost last. */
  stack: Frame[];
  scope: Scope;
  /** The value of the last step that ran in the current block. */
  last: Value;
  /** Numbers its effects, claims and children. */
  counter: number;
  event?: Event;
  waiting?: { id: string; effect: Awaitable };
  /** The thread, or each of its children, waits for a person, and so has given up its place in `concurrency`. */
  parked?: true;
  /** The `dedup` key that it holds. */
  claim?: ItemClaim;
  /** Something in this item was left undone, so its key must not be marked done; with `unknown`, every later run takes it up. */
  unfinished?: 'undone' | 'unknown';
  /** A dry run has left out one of its steps. */
  leftOut?: true;
  /** In a retry: the thread has passed the step that `--from` names. */
  afresh?: true;
  /** In a retry: the thread has made a read again, so the inputs of later steps may differ without any edit. */
  hasReread?: true;
  /** By platform: the page that the next browser step must go back to, as a reused step or a check left the tab elsewhere. */
  pages?: Record<string, string>;
  /** Changes to the ledger that it makes ahead of its next move. */
  chores?: Task[];
}

export interface ItemClaim {
  ref: KeyRef;
  token: string;
  generation: number;
  /** The length of the item's `scope.path`; what follows it names a step within the item. */
  pathStart: number;
  answers: ValueMap;
  /** The answers that led up to an effect, in this run or an earlier one. */
  pinned?: ValueMap;
  /** What an earlier run that left the item halfway did. */
  earlier?: 'acted' | 'may-have-acted';
  /** The steps of the item that acted in earlier runs. */
  memory?: Memory;
  /** The steps that have acted in this run, and the item's loops. All labels in a claim start at the item. */
  work?: Work[];
  /** The keys that earlier runs left unknown. While there is one, no step of the item may act. */
  heldBy?: KeyRef[];
  /** The keys that this run has left unknown. */
  doubts?: KeyRef[];
  /** Approved texts, by step. */
  drafts?: Record<string, Draft>;
  /** The answers that led up to those of an earlier run. */
  draftAnswers?: ValueMap;
  /** The drafts that this run has come to. One that it took over unasked has `kept`, with a `lapse` if it may be sent no more. */
  approvals?: Record<string, { senders: string[]; kept?: { context: string; lapse?: string } }>;
  /** The last failure in the item, unless it was of a kind that passes by itself. */
  setback?: { message: string; sender?: string };
  /** The steps without `once` that were not run again, and whose earlier values it goes on with. */
  reused?: string[];
  /** The `once.key`s that its steps found done, by something other than this item. */
  borrowed?: KeyRef[];
  /** It has come to a loop with a `dedup` of its own. */
  hasItems?: true;
}

export interface Scope {
  /** What leads here from the top of the run, such as `papers[2].post.`. */
  path: string;
  /** How often each step was reached, which `goto` can make more than once. */
  visits: Record<string, number>;
  steps: ValueMap;
  errors: ValueMap;
  items: ValueMap;
  names: ValueMap;
  /** Absent in an item or a branch, which sees its parent's scope behind its own. */
  root?: { config: ValueMap; vars: ValueMap };
}

/** One visit to a step, or to one item of an `each`. */
export interface Frame {
  node: NodeId;
  /** Set on the frame at the bottom of an item's thread, or a sub-agent's. */
  item?: { claim?: { store: string; key: string; rememberMs?: number } };
  /** The visit's label: the scope's path, the step's name and, past the first, the number of the visit. */
  path: string;
  attempt: number;
  /** How often it began again through no fault of its own. */
  interruptions: number;
  deadline?: number;
  /** What to do once the awaited effect has replied. */
  afterwards?: Move;
  /** Set while its `onError` steps run: the `error` that they hide, to restore afterwards. */
  handling?: { outer: Value; message: string };
  /** Set while its target's login steps run: why it needs them. */
  loggingIn?: { platform: string; need: string };
  /** Set while it waits for a person to settle a repair. */
  repairing?: Guessed;
  activity?: ActivityVisit;
  agent?: AgentVisit;
  /** Set if the frame is not the step itself, but a part of an agent's work. */
  part?: 'tool' | 'sub-agent';
  callerScope?: Scope;
  /** A retry takes this step as a whole, and none of those inside it. */
  unit?: true;
  join?: Join;
  /** What the step was given, if it waits for something. */
  input?: Value;
  /** A dry run has left out the step, or a part of it. */
  leftOut?: true;
  /** The step's value is an earlier run's. */
  reused?: true;
  /** For a step without `once` that was cut off before: its key, and whether that has turned out to be free. */
  key?: { ref: KeyRef; isFree?: true };
  /** The step could have written to a site, but did not. */
  onlyRead?: true;
  /** The step can be repeated, and has ended on a page that a guess led to. */
  restsOnGuess?: true;
  /** For a step with `retry`: the numbered items of the loops inside it, by label, for its next attempt. */
  lists?: Record<string, NumberedItems>;
  /** In a retry: nothing in this step is reused. */
  afresh?: true;
  /** The step ended with work left, so a retry runs it again. */
  incomplete?: true;
  /** Why it is unknown what a part of it did. A retry that reuses its value says so again. */
  doubt?: string;
  doubtKeys?: KeyRef[];
  noted?: { index: number; parent?: number; startedAt: string; state: StepState };
  usage?: Usage;
  screenshot?: string;
}

export interface ActivityVisit {
  input: Value;
  timeoutMs: number;
  rate?: RateLimit;
  /** The token of its rate slot, once it has asked for one. */
  slot?: string;
  /** How many of its attempts may have used that slot. */
  starts?: number;
  once?: OnceVisit;
  resumeAt?: string;
}

export interface OnceVisit {
  ref: KeyRef;
  token: string;
  generation: number;
  settleMs: number;
  /** The check runs in three of them: ahead of the effect, when in doubt, and to test it on a confirmed effect. */
  phase: 'claim' | 'first-look' | 'act' | 'check' | 'audit' | 'withdraw';
  /** The key is that of an earlier run, in which the step had another input. */
  edited?: true;
  before?: FirstLook;
  proof?: ProofRequest;
  /** For a check that judges by `self`: what its steps yielded at the first look. */
  firstSteps?: ValueMap;
  /** The look that is under way. `seen` has a digest of each value, and `flaw` says how far it can be trusted. */
  look?: { seen: string[]; flaw?: 'warned' | 'failed' };
  /** When the latest look began, when the looking ends, and the pause ahead of the next look. */
  looking?: { began: number; until: number; pauseMs: number };
  /** Why `absent` allows no second attempt. */
  caution?: string;
  /** During an audit: the step's value, and the page that it ended on. */
  confirmed?: { receipt: Value; page: Value };
  /** Why it is unclear whether the effect happened. */
  doubt?: string;
  /** Why its check did not settle that. */
  finding?: string;
  /** How the attempt failed, kept until the key has told whether it had acted. */
  failure?: StepFailure;
  /** The doubt is an earlier run's, so this one may look but not act. */
  inherited?: true;
  /** A check has already allowed its one more attempt. */
  lastChance?: true;
  /** Only under a plan of version 1. The check may miss the effect: something within it went wrong, or the attempt's tab could not be closed. */
  checkFlawed?: true;
}

export interface Join {
  /** Starts its children's ids. */
  id: string;
  active: string[];
  /** Children that were parked and wait for a slot again. */
  returning: string[];
  parked: number;
  ended: ChildEnd[];
  each?: EachProgress;
}

export interface ChildEnd {
  index: number;
  ending: Ending;
  leftOut?: true;
  /** What a branch bound, which outlives it. */
  scope?: Pick<Scope, 'steps' | 'errors' | 'items'>;
}

export interface EachProgress {
  items: ItemRecord[];
  /** How far the ledger has been consulted, and how far items have been started. */
  peeked: number;
  started: number;
  /** The size of the values of the items that are done. */
  bytes: number;
  /** What is left of `limit`; null for no limit. */
  allowance: number | null;
  concurrency: number;
  dedup?: { store: string; rememberMs?: number };
  /** Its keys are sifted, and not peeked at. */
  isLong?: true;
  /** Under `firstRun: skip`: `unknown` until the ledger has answered, and then what a first run has yet to mark. */
  firstRun?: 'unknown' | { skipped: number; unmarked: (KeyPlace & { index?: number })[]; marker: KeyPlace };
  /** Items that an earlier run left with an unknown effect. They do not count against `limit`. */
  resumed: number[];
  /** Each item's number in labels, if that is not its position. */
  numbers?: number[];
  /** How many of the items that count as done had a step left out by a dry run. */
  leftOut?: number;
  /** Start no more items. */
  closed?: true;
  /** Ends the step once the running items have ended. */
  exit?: Exit;
}

type KeyPlace = Pick<KeyEntry, 'ref' | 'generation'>;

export type ItemStatus = 'done' | 'duplicate' | 'failed' | 'rejected' | 'unknown' | 'deferred';
export type ItemRecord = {
  item: Value;
  key: string | null;
  status: ItemStatus;
  value: Value;
  error: string | null;
  /** A dry run has left out an effect of this item, which is `done` only so that the steps after it are rehearsed. */
  leftOut?: true;
};

export type Ending = { value: Value } | { exit: Exit };

/** Why a step did not finish. It unwinds the stack until something takes it; `onError` takes only an error. */
export type Exit =
  | StepErrorExit
  | { kind: 'return'; value: Value }
  /** The time limit of an enclosing step has passed. */
  | { kind: 'overdue' }
  | { kind: 'stopped' | 'budget' | 'duplicate' }
  /** A text that an earlier run approved must be approved again, so its item starts over. */
  | { kind: 'reconsider' }
  | { kind: 'unknown'; message: string }
  /** `forGood` is false when nobody answered in time. */
  | { kind: 'rejected'; message: string; forGood: boolean }
  /** Left for a later run; `rest` leaves the remaining items too. */
  | { kind: 'deferred'; message: string; rest: boolean };

export interface StepErrorExit {
  kind: 'error';
  message: string;
  status?: number;
  permanent?: boolean;
  /** The other side was down or busy, so the failure says nothing of what was sent. */
  passing?: true;
  output?: Value;
  /** More for `errors.<id>` and `error` to hold. */
  details?: ValueMap;
  /** The step where it arose, with its place in the definition. */
  origin?: string;
}

/** What the innermost frame of a thread is told. */
export type Event =
  | { kind: 'start' }
  /** Run this block, to its end. */
  | { kind: 'run'; block: Block }
  | { kind: 'reply'; reply: Reply }
  | { kind: 'block-ended'; ending: Ending }
  | { kind: 'children-changed' };

/** What a `once` step's check has come to. `absent` means that the step may make one more attempt. */
export type Verdict =
  { verdict: 'found'; receipt: Value } | { verdict: 'unknown'; why: string } | { verdict: 'absent' };

/** What a frame does next. */
export type Move =
  | Ending
  | { wait: Awaitable; afterwards?: Move }
  | { enter: Block }
  | { jump: NodeId; leaves: number }
  | { restart: true }
  | { join: true };

/** What a later attempt needs to go on with a loop. The conversation is not here, but behind `checkpoint`. */
export interface LoopProgress {
  checkpoint?: string;
  /** The calls of the latest turn that have no result yet, in order. */
  calls: PlannedCall[];
  /** The label of the first of them, while it is under way and may have an effect. */
  acting?: string;
  results: CallOutcome[];
  /** How often each label was used. */
  labels: Record<string, number>;
  /** The conversation of each sub-agent that the model gave a name. */
  workers: Record<string, string>;
}

/** Where a built-in loop stands. */
export interface AgentVisit extends LoopProgress {
  id: string;
  /** Stands for its prompt. */
  task: string;
  request: Partial<AgentRequest>;
  /** The turn or the call that is under way, as the log and the journal see it. It is on no stack. */
  part?: Frame;
  /** When the first of `calls` began. */
  since: number;
  usage: Usage;
  /** The loop has begun a call that does more than read. */
  acted?: true;
  /** The digests of the calls that were cut off, until the model has had a look. */
  unchecked?: string[];
  /** The loop goes on from an earlier attempt, and has yet to take a turn. */
  resumed?: true;
  /** While sub-agents run, for the first `count` of `calls`. */
  delegation?: { count: number; started: number };
}
