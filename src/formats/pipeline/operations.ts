import type { AgentResult, Role } from '../../protocol/agent.ts';
import type { Value, ValueMap } from '../../protocol/value.ts';
import type { ExecutionPolicy, PipelineNode } from './schema.ts';

/* What the compiler asks of the `pipeline` activity. Runs in flight have these shapes in their plans. */

export const MOST_NODE_RUNS = 100;
export const BUILT_IN_REDUCERS = ['append', 'merge', 'sum'] as const;

/** How far a run has come. Each node takes one and yields the next. */
export type Progress = {
  state: ValueMap;
  profile: ChosenProfile;
  /** The run's own `execution_policy`, kept apart from the state so that no node can lift it. */
  policy: ExecutionPolicy | null;
  /** Nodes that have run. */
  runs: number;
  /** A node's id, or `__END__`. */
  next: string;
};

/** The run's profile as it is written. Each activity fills it in afresh, so the environment stays out of history. */
export type ChosenProfile = {
  name: string | null;
  written: ValueMap;
  /** What the run laid over it. It never reads the environment. */
  given: ValueMap;
};

/** All that was known of a node when it was compiled. */
export interface CompiledNode {
  spec: PipelineNode;
  /** The roles of the node and of its sub-agents, by name. */
  roles: Record<string, Role & { description?: string }>;
  policy?: ExecutionPolicy | null;
  /** What `budget_fraction` is a share of. */
  tokens: number;
  reducers: Record<string, string>;
  targets: string[];
  router?: { name: string } | { expr: string };
}

type AtNode = { node: CompiledNode; progress: Progress };

export type Operation =
  /** Yields the first `Progress`. */
  | { op: 'begin'; config: ValueMap; input: Value; profiles: Record<string, ValueMap>; entry: string }
  /** Runs the node's function, and yields `{patch}`. */
  | ({ op: 'function' } & AtNode)
  /** Yields the node's `AgentRequest`, but for the secret parts of its endpoint. `model` is the run's own choice. */
  | ({ op: 'prepare'; model: string | null } & AtNode)
  /** Takes in what the node did, chooses the next, and yields the new `Progress`. */
  | ({ op: 'route'; outcome: NodeOutcome } & AtNode)
  /** Yields the run's output. */
  | { op: 'end'; progress: Progress };

export type NodeOutcome =
  | { patch: ValueMap }
  | { reply: AgentResult; rescue: AgentResult | null }
  /** The node failed, and has `on_error: continue`. */
  | { error: string };
