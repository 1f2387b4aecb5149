import { z } from 'zod';
import { definitionId } from '../../../formats/native/schema/definition.ts';
import { BUILT_IN_REDUCERS } from '../../../formats/pipeline/operations.ts';
import type { Finding, Problem } from '../../../formats/problem.ts';
import { REGISTERED, type RegisteredKind } from '../../../formats/registered.ts';
import { didYouMean, quote } from '../../../formats/wording.ts';
import { BUILT_IN_TOOL_NAMES, SHIPPED_OBSERVER_NAMES } from '../../../plan/agent-turn.ts';
import type { Role } from '../../../protocol/agent.ts';
import type { Observer, Tool } from '../../../protocol/agent-plugins.ts';
import type { ValueMap } from '../../../protocol/value.ts';
import type { Filter, NodeFunction, PluginContext, PluginStep, Reducer, Router } from './plugin-types.ts';

export interface Registered {
  roles: Role;
  tools: Tool;
  observers: Observer;
  steps: PluginStep;
  nodes: NodeFunction;
  routers: Router;
  reducers: Reducer;
  filters: Filter;
  /** Each pipeline as plain data, with a name in the place of each function. */
  pipelines: ValueMap;
}

export type Tables = { [Kind in RegisteredKind]: Map<string, Registered[Kind]> };

export interface Registry extends Tables {
  /** The file that registered each thing, by `<kind>/<name>`. */
  origins: Map<string, string>;
  /** The problems of the plugins that did not load, and so registered nothing. */
  problems: Problem[];
}

/** An empty registry, or a copy that a plugin can add to without touching the original. */
export function newRegistry(from?: Registry): Registry {
  return {
    roles: new Map(from?.roles),
    tools: new Map(from?.tools),
    observers: new Map(from?.observers),
    steps: new Map(from?.steps),
    nodes: new Map(from?.nodes),
    routers: new Map(from?.routers),
    reducers: new Map(from?.reducers),
    filters: new Map(from?.filters),
    pipelines: new Map(from?.pipelines),
    origins: new Map(from?.origins),
    problems: [...(from?.problems ?? [])],
  };
}

/** Names that pawl has itself, and that no plugin can take. */
const BUILT_IN: Partial<Record<RegisteredKind, readonly string[]>> = {
  tools: BUILT_IN_TOOL_NAMES,
  observers: SHIPPED_OBSERVER_NAMES,
  reducers: BUILT_IN_REDUCERS,
};

/** What to say of a name that is not registered. */
export function missingFrom(registry: Registry, kind: RegisteredKind, name: string): Finding {
  const failed = registry.problems.map(({ file }) => file).join(', ');
  const advice = failed
    ? `It may be in a plugin that did not load: ${failed}. \`pawl validate\` says why.`
    : 'Register it in plugins/: see docs/how-to/write-a-plugin.md.';
  const builtIn = BUILT_IN[kind] ?? [];
  const hint =
    didYouMean(name, [...builtIn, ...registry[kind].keys()]) ??
    (builtIn.length > 0 ? `${advice} Built in are: ${builtIn.join(', ')}.` : advice);
  return { severity: 'error', message: `No plugin registers the ${REGISTERED[kind]} ${quote(name)}.`, hint };
}

const callable = z.custom((value) => typeof value === 'function', 'Expected a function');
const SHAPES: Partial<Record<RegisteredKind, z.ZodType>> = {
  roles: z.strictObject({
    name: z.string(),
    system: z.string().optional(),
    tools: z.array(z.string()),
    model: z.string().optional(),
    temperature: z.number().min(0).optional(),
    maxTokens: z.int().positive().optional(),
  }),
  tools: z.looseObject({
    name: z.string().regex(/^[\w-]{1,64}$/, 'Expected at most 64 letters, digits, _ and -'),
    description: z.string(),
    parameters: z.looseObject({}),
    run: callable,
  }),
  observers: z.looseObject({}).refine((observer) => !Object.keys(observer).some((key) => key.startsWith('on_')), {
    message: 'Hooks are spelt as onToolCall is',
  }),
  pipelines: z.looseObject({ pipeline_id: definitionId }),
};

/** The context through which the plugin `file` adds to `registry`. */
export function pluginContext(registry: Registry, file: string): PluginContext {
  function add<Kind extends RegisteredKind>(kind: Kind, name: unknown, entry: unknown): string {
    const noun = REGISTERED[kind];
    if (typeof name !== 'string' || name.trim() === '') throw new Error(`It registers a ${noun} that has no name.`);
    if (BUILT_IN[kind]?.includes(name)) throw new Error(`The ${noun} ${quote(name)} is built in. Choose another name.`);
    const { error } = (SHAPES[kind] ?? callable).safeParse(entry);
    if (error) throw new Error(`The ${noun} ${quote(name)} is not valid:\n${z.prettifyError(error)}`);
    const table: Tables[Kind] = registry[kind];
    const origin = registry.origins.get(`${kind}/${name}`);
    if (origin === undefined) {
      table.set(name, entry as Registered[Kind]);
      registry.origins.set(`${kind}/${name}`, file);
    } else if (spelling(table.get(name)) !== spelling(entry)) {
      throw new Error(`${origin} has already registered another ${noun} named ${quote(name)}. Rename one of the two.`);
    }
    return name;
  }

  /** A copy of a pipeline in which each function is registered, under its path, and replaced by that name. */
  function withNames(part: unknown, path: string[]): unknown {
    if (typeof part === 'function') return add(kindOfFunctionAt(path), path.join('.'), part);
    if (typeof part !== 'object' || part === null) return part;
    if (Array.isArray(part)) return part.map((item, index) => withNames(item, [...path, labelOf(item, index)]));
    const entries = Object.entries(part).filter(([, item]) => item !== undefined);
    return Object.fromEntries(entries.map(([key, item]) => [key, withNames(item, [...path, key])]));
  }

  return {
    registerRole: (role) => void add('roles', role?.name, role),
    registerTool: (tool) => void add('tools', tool?.name, tool),
    registerObserver: (observer) => void add('observers', observer?.name, observer),
    registerStep: (name, step) => void add('steps', name, step),
    registerNode: (name, node) => void add('nodes', name, node),
    registerRouter: (name, router) => void add('routers', name, router),
    registerReducer: (name, reducer) => void add('reducers', name, reducer),
    registerFilter: (name, filter) => void add('filters', name, filter),
    registerPipeline: (spec) => void add('pipelines', spec?.pipeline_id, withNames(spec, [spec?.pipeline_id])),
    hasRole: (name) => registry.roles.has(name),
    hasPipeline: (id) => registry.pipelines.has(id),
  };
}

/** A second call of `register` makes new closures, so functions are told apart by their text. */
const spelling = (entry: unknown) =>
  JSON.stringify(entry, (_, part: unknown) => (typeof part === 'function' ? String(part) : part));

/** A run in flight finds its functions by name, so a name must outlast a change in the order of nodes. */
const labelOf = (item: { node_id?: string; from_phase?: string } | null, index: number) =>
  String(item?.node_id ?? item?.from_phase ?? index);

function kindOfFunctionAt(path: string[]): RegisteredKind {
  if (path[1] === 'reducers') return 'reducers';
  if (path.at(-1) === 'node_function') return 'nodes';
  if (path.at(-1) === 'condition') return 'routers';
  if (path.at(-1) === 'filter_fn') return 'filters';
  throw new Error(`${quote(path.join('.'))} cannot be a function.`);
}
