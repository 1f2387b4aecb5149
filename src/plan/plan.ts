import type { StepTargets } from '../protocol/repair.ts';
import type { Budget } from '../protocol/usage.ts';
import type { ValueMap } from '../protocol/value.ts';
import type { EnvRefs } from './env-refs.ts';
import type { Template } from './template.ts';

export const PLAN_VERSION = 3;

/** In a list of steps' names, this stands for more steps than are worth naming. */
export const ANY_STEP = '*';

/** What every format compiles to. It is plain JSON. A run may add to it, but what is there never changes. */
export interface Plan {
  /** A run keeps the rules of the version that it began with. Release 0.1.0 made version 1, and only 3 sifts long lists. */
  version: 1 | 2 | 3;
  id: string;
  /** The definition that runs, under `id`, and each one that it can reach through `call`. */
  procedures: Record<string, Procedure>;
  nodes: PlanNode[];
  /** Where a `route` can lead. */
  labels?: Record<string, NodeId>;
  /** Runs at a time; null for no limit. */
  concurrency: number | null;
  budget?: Budget;
  /** The plan keeps the dollar budget by rules of its own, and gets it as this key of its config. */
  budgetAsConfig?: string;
  notify?: Block;
  /** By platform: the call of the definition that logs in there. */
  logins?: Record<string, Block>;
  /** One of its steps has `usedBy`. No other plan's runs need note which steps they passed over. */
  readsAfresh?: true;
  /** Set if the plan has `dedup`: the steps with an effect whose value leads to such a loop's list. */
  listFetchers?: NodeId[];
  env: EnvRefs;
  /** Environment names to mask besides those that look secret. */
  secrets: string[];
}

/** Nodes to add to a running plan. Its node ids count from its own first node. */
export type PlanPart = Required<Pick<Plan, 'nodes' | 'labels'>>;

/** An index into `Plan.nodes`. */
export type NodeId = number;
/** A list of steps, given by its first node and linked by `next`; null when it is empty. */
export type Block = NodeId | null;

export interface Procedure {
  body: Block;
  /** Defaults, with `config/<id>.json` merged in. */
  config: ValueMap;
  /** What a practice run lays over the config. */
  practice?: ValueMap;
  /** Every step id in it, at any depth, so that a step that did not run reads as null. */
  stepIds: string[];
  /** Default: the last step's value. */
  result?: Template;
}

export type PlanNode =
  | DoNode
  | AgentNode
  | AssignNode
  | BranchNode
  | JumpNode
  | RouteNode
  | DetachNode
  | GatherNode
  | CallNode
  | ExitNode
  | SpawnNode
  | WaitNode;

/** Durations in a plan are templates of milliseconds or of text such as "30s". */
interface Step {
  /** Binds `steps.<id>`, `errors.<id>` and `items.<id>`. */
  id?: string;
  /** The id, else a name such as `write-2` that is unique in its procedure. It labels the step and enters `once` keys. */
  name: string;
  source: { file: string; line: number };
  /** What a graph calls it, in place of its name. */
  title?: string;
  /** The compiler added it, and the user did not write it, so a graph's edges pass through it. */
  plumbing?: true;
  /** Where the step can lead, if that is only known at run time. A plan with outlines is drawn from them alone. */
  outline?: Outline;
  next: Block;
  /** The step is skipped unless this is true. */
  when?: Template;
  /** Bounds one attempt, with every step inside it. */
  timeout?: Template;
  /** `attempts` includes the first. Not on a branch. */
  retry?: { attempts: number; delay: Template };
  /** Default: fail. */
  onError?: 'continue' | 'partial' | { handler: Block };
}

/** A turn of the built-in loop, one of its tool calls, and a whole run of `claude`. */
type AgentActivity = 'agent' | 'tool' | 'claude';
export type ActivityKind =
  | 'exec'
  | 'shell'
  | 'executor'
  | 'http'
  | 'email'
  | 'browser'
  | 'llm'
  | 'read'
  | 'write'
  | 'use'
  | 'pipeline'
  | 'raymond'
  | 'proof'
  | AgentActivity;

export interface DoNode extends Step {
  kind: 'do';
  activity: ActivityKind;
  /** Yields the input of that kind, which its runner checks. */
  input: Template;
  timeout: Template;
  /**
   * What to do when the step is cut off. `harmless` also lets a short step run as a local activity;
   * `never` reports an unknown effect. A step with `once` ignores this.
   */
  repeat: 'harmless' | 'after-crash' | 'never';
  /** `rehearse` runs a browser step up to its `commit`. */
  inDryRun: 'run' | 'skip' | 'rehearse';
  /** Milliseconds that the step may go on after `stop`. */
  stopGraceMs: number;
  /** The browser target whose lease and task queue the step needs. */
  platform?: string;
  once?: Once;
  rate?: Rate;
  /** For a browser step: the targets that it remembers, and that a repair can change. */
  targets?: StepTargets;
  /** The step is a `readOnly` browser step, and gives the page input all the same. */
  clicksAround?: true;
  /** For a step that may be a read: the steps with an effect whose input has its value, and those whose `if` has. */
  usedBy?: { inputs: string[]; conditions: string[] };
  /** The step reads a loop's list from a file that the plan does not write, so a retry follows the user's edits to it. */
  readsList?: true;
  /** The step replaces what a read has fetched, so doing it again after a fresh read would make its change twice. */
  writesBack?: true;
  /** The input is made of nothing but the config and the run's own values, so it cannot tell one item from another. */
  hasFixedInput?: true;
  /** The step's value is a `PlanPart`, which is added to the plan. */
  grows?: true;
}

/** A step whose value is an `AgentResult`. `timeout` bounds all of its turns together. */
export interface AgentNode extends Step {
  kind: 'agent';
  /** Yields an `AgentRequest`. */
  input: Template;
  /** The browser target of its `browser` tool. */
  platform?: string;
  /** With `after-crash`, `claude` runs again, and a tool call that is cut off is no unknown effect. Default: `never`. */
  repeat?: 'after-crash' | 'never';
}

export interface Once {
  store?: Template;
  key?: Template;
  /** These three see `self`. */
  confirmed?: Template;
  refused?: Template;
  receipt?: Template;
  /** How long the check keeps looking. In version 1 it is the pause ahead of the only look. */
  settle: Template;
  check?: Check;
  proof?: Proof;
}

/** A step with a proof also has a `check`, which the compiler makes: one `proof` activity, whose value is `self`. */
export interface Proof {
  /** Yields a `ProofRequest`. */
  request: Template;
  absentAfter?: Template;
}

export interface Check {
  body: Block;
  found: Template;
  absent?: Template;
  receipt?: Template;
  /** Changes when the check is edited. */
  digest?: string;
  /** Whether its steps read `self`, or only its conditions do. */
  usesSelf?: 'to-look' | 'to-judge';
}

export interface Rate {
  name: Template;
  max?: Template;
  per?: Template;
  gap?: Template;
  maxWait: Template;
}

/** Merges a map into `vars`. */
export interface AssignNode extends Step {
  kind: 'assign';
  values: Template;
}

/** Runs the first case whose condition is true or absent. */
export interface BranchNode extends Step {
  kind: 'branch';
  /** `title` is what a graph writes on the edge, in place of the condition. */
  cases: { when?: Template; body: Block; title?: string }[];
  /** Makes the branch one unit of work, with this as its input: a retry reuses its value, or runs all of its steps again. */
  unit?: Template;
  /** Sees the unit's value as `self`. If it is true, a retry does not reuse that value. */
  unfinished?: Template;
}

export interface JumpNode extends Step {
  kind: 'jump';
  to: NodeId;
  /** How many enclosing branch cases and error handlers the jump leaves. It can leave no other block. */
  leaves: number;
}

/** A jump to one of the plan's labels. It stands in no other step's block. */
export interface RouteNode extends Step {
  kind: 'route';
  to: Template;
  /** Runs if there is no such label yet, to grow the plan. */
  ifMissing?: Block;
}

/** Starts a thread for each item, and goes on without them. The main thread must end with a `gather`. */
export interface DetachNode extends Step {
  kind: 'detach';
  items: Template;
  /** A thread starts with a copy of this one's scope, and its item as `steps.<as>`. */
  as: string;
  /** Sees the item by that name. It leads the labels of the thread's steps, so no two threads may share it. */
  threadName: Template;
  body: Block;
}

/**
 * Waits on the main thread for all detached threads, whoever started them, and yields their values by name. An error
 * in one of them stops the others, and the run.
 */
export interface GatherNode extends Step {
  kind: 'gather';
  /** Sees the values as `self`, however the threads ended. It is the run's output, unless the run ends with another. */
  interim: Template;
}

/** The compiler's best knowledge of where a step can lead. */
export interface Outline {
  /** The kind of the step's node in a graph. With the kind `start`, the ways are those from the graph's start. */
  kind: string;
  ways: OutlineWay[];
}

export interface OutlineWay {
  /** Default: the step itself. */
  from?: OutlinePlace;
  /** Null for the end. */
  to: OutlinePlace | null;
  label?: string;
  dashed?: true;
}

/** The step with this label; if the plan has none, a node of this title and kind. */
export interface OutlinePlace {
  label: string;
  title: string;
  kind: string;
}

export interface CallNode extends Step {
  kind: 'call';
  procedure: string;
  /** Merged over the procedure's config. */
  with?: Template;
}

/** `return` ends the innermost call, item or parallel branch with a value; `fail` raises a message. */
export interface ExitNode extends Step {
  kind: 'exit';
  how: 'return' | 'fail';
  value: Template;
  /** With `budgetAsConfig`: yields null, or the words for having gone over it, which make the run partial. */
  overBudget?: Template;
}

/** Starts a thread for each item or branch, and joins them. */
export interface SpawnNode extends Step {
  kind: 'spawn';
  over: EachItem | { branches: Record<string, Block> };
}

export interface EachItem {
  items: Template;
  as: string;
  body: Block;
  limit?: Template;
  /** Default: 1. */
  concurrency?: Template;
  /** `key` sees the item and `index`. */
  dedup?: { store: Template; key: Template; remember?: Template; skipsFirstRun?: true; hasCheck?: true };
  /**
   * Set if items can wait side by side and set `vars`. `users` are the steps that read or set those variables. An item
   * that has reached the step `clearFrom` of its body, or a later one, uses them no more.
   */
  sharedVars?: { users: NodeId[]; clearFrom: Block };
}

/** What the compiler knows of the steps that follow an approval. */
export interface Sequel {
  /** The names of the steps with an effect that are given the approved text. */
  senders: string[];
  /** The names, such as `steps.who`, that the following steps read, and a digest of how their effects are written. */
  reads: string[];
  digest: string;
}

export interface WaitNode extends Step {
  kind: 'wait';
  sequel?: Sequel;
  for:
    | { kind: 'time'; duration: Template }
    | { kind: 'signal'; name: Template; timeout?: Template }
    | { kind: 'approve'; text: Template; title?: Template; about?: Template; timeout?: Template; details?: ValueMap }
    | {
        kind: 'ask';
        text: Template;
        schema?: Template;
        timeout?: Template;
        /** Like `timeout`, but the step then yields null and the run goes on. It may yield null, for no limit. */
        patience?: Template;
        /** Yields `QuestionFiles`, or null. */
        files?: Template;
      };
}
