import type { ContextPolicy, PipelineDefinition, PipelineNode, Transition } from '../../../formats/pipeline/schema.ts';
import type { Role } from '../../../protocol/agent.ts';
import type { Observer, Tool, ToolContext } from '../../../protocol/agent-plugins.ts';
import type { Value, ValueMap } from '../../../protocol/value.ts';

/**
 * What a plugin's `register` is given. Registering the same thing again does nothing; another thing under a name that
 * is taken throws.
 */
export interface PluginContext {
  registerRole(role: Role): void;
  registerTool(tool: Tool): void;
  registerObserver(observer: Observer): void;
  /** For `use` steps. `Input` is the plugin's own word for what `with` holds: nothing checks it. */
  registerStep<Input = Value>(name: string, step: PluginStep<Input>): void;
  registerPipeline(pipeline: Pipeline): void;
  /** These four name a function, for pipelines that are written as JSON or YAML. */
  registerNode(name: string, node: NodeFunction): void;
  registerRouter(name: string, router: Router): void;
  registerReducer(name: string, reducer: Reducer): void;
  registerFilter(name: string, filter: Filter): void;
  hasRole(name: string): boolean;
  hasPipeline(id: string): boolean;
}

type Awaitable<T> = T | Promise<T>;

/** Its result, as JSON, is the step's value. */
export type PluginStep<Input = Value> = (input: Input, context: PluginStepContext) => unknown;

export interface PluginStepContext extends ToolContext {
  /** On a `once` step: the same for every attempt at this effect, to offer as an idempotency key. */
  onceKey?: string;
}

/** Sees the state as its context policy allows, and yields changes to its `output_fields`. */
export type NodeFunction = (state: ValueMap, context: NodeContext) => Awaitable<ValueMap | undefined>;

export interface NodeContext extends ToolContext {
  node_id: string;
  role_id: string | null;
  task_id: string;
  /** The run's profile, with the environment filled in. */
  profile: ValueMap;
}

/** Sees the whole state, and yields the `to_phase` of one of the node's transitions. */
export type Router = (state: ValueMap, context: NodeContext) => Awaitable<string>;
/** Called when a node writes a field that already has a value. */
export type Reducer = (old: Value, written: Value) => Awaitable<Value>;
/** Yields what a node may see of the state. */
export type Filter = (state: ValueMap) => Awaitable<ValueMap>;

type With<T, Changes> = Omit<T, keyof Changes> & Changes;
type Policy = { context_policy?: With<ContextPolicy, { filter_fn?: string | Filter }> };
type SubAgent = With<NonNullable<PipelineNode['sub_agent_profiles']>[string], Policy>;
type Node = With<
  PipelineNode,
  Policy & { node_function?: string | NodeFunction; sub_agent_profiles?: Record<string, SubAgent> }
>;

/** A pipeline as JSON or YAML has it, except that a function may stand wherever its name can. */
export type Pipeline = With<
  PipelineDefinition,
  {
    pipeline_id: string;
    nodes: Node[];
    transitions?: With<Transition, { condition?: string | Router }>[];
    reducers?: Record<string, string | Reducer>;
  }
>;
