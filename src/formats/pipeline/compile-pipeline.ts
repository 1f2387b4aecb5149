import { isDeepStrictEqual } from 'node:util';
import { parseDuration } from '../../plan/duration.ts';
import { checkExpression } from '../../plan/expressions/check-expression.ts';
import type { Block, BranchNode, DoNode, JumpNode, PlanNode, Procedure } from '../../plan/plan.ts';
import type { Template } from '../../plan/template.ts';
import type { Value, ValueMap } from '../../protocol/value.ts';
import type { Unit } from '../native/context.ts';
import type { Place } from '../source/place.ts';
import { didYouMean, quote } from '../wording.ts';
import { checkGraph, checkNode, type Route } from './checks.ts';
import type { Profiles } from './compile-profiles.ts';
import { BUILT_IN_REDUCERS, type CompiledNode, type Operation } from './operations.ts';
import { END, type PipelineDefinition, type PipelineNode, roleOf } from './schema.ts';

/** With the default `budget_fraction`, a sub-agent's task then gets 500,000 tokens. */
const DEFAULT_TOKENS = 5_000_000;
/** Every node's call has this id, so that `steps.progress` is always the latest. */
const PROGRESS = 'progress';

export interface PipelineSetting {
  /** The name of the pipeline's own procedure. */
  name: string;
  /** Whether the run began with this pipeline, which then gets the run's `input`. */
  isEntry: boolean;
  profiles: Profiles;
}

/** Lays a pipeline out as one list: a call for each node, followed by the jumps of its route. */
export function compilePipeline(
  pipeline: PipelineDefinition,
  setting: PipelineSetting,
  place: Place,
  unit: Unit,
): Block {
  const { name, isEntry, profiles } = setting;
  const { entry_point: entry } = pipeline;
  const routes = checkGraph(pipeline, place);
  const findRole = roleFinder(pipeline, place, unit);
  for (const [index, role] of (pipeline.required_roles ?? []).entries())
    findRole(role, place.at('required_roles', index));
  for (const [field, reducer] of Object.entries(pipeline.reducers ?? {})) {
    if (!BUILT_IN_REDUCERS.some((own) => own === reducer))
      unit.checkRegistered('reducers', reducer, place.at('reducers', field));
  }

  const steps: { node: PlanNode; place: Place }[] = [];
  const positions = new Map<string, number>();
  const jumps = new Map<JumpNode, string>();
  const progress = { expr: `steps.${PROGRESS}` };
  // `steps.progress` is null once a dry run has left a node out.
  const when = { expr: `steps.${PROGRESS} != null` };

  const start = {
    config: { expr: 'config' },
    input: isEntry ? { expr: 'input' } : { value: null },
    profiles: { value: profiles.written },
    entry: { value: entry },
  };
  steps.push({
    node: { ...bookkeeping('begin', start, place), id: PROGRESS, name: '__START__', plumbing: true },
    place,
  });

  const entryFirst = [...pipeline.nodes.entries()].sort(
    ([, a], [, b]) => Number(b.node_id === entry) - Number(a.node_id === entry),
  );
  for (const [index, spec] of entryFirst) {
    const here = place.at('nodes', index);
    const route = routes.get(spec.node_id) ?? { targets: [END] };
    const roles = rolesOf(spec, here, findRole);
    checkNode(spec, Object.values(roles), here, unit);
    const node: CompiledNode = {
      spec,
      roles,
      policy: pipeline.execution_policy,
      tokens: pipeline.budget?.tokens ?? DEFAULT_TOKENS,
      reducers: pipeline.reducers ?? {},
      targets: route.targets,
      router: routerOf(route, unit),
    };
    const procedure = `${name}/nodes/${spec.node_id}`;
    unit.addProcedure(procedure, compileNode(node, profiles.endpoints, here, unit));
    positions.set(spec.node_id, steps.length);
    const call = { kind: 'call', id: PROGRESS, when, procedure, with: { map: { progress } } } as const;
    steps.push({
      node: { ...stepAt(here, spec.node_id), ...call, title: spec.display_label || undefined },
      place: here,
    });
    steps.push({ node: compileRoute(spec.node_id, route, jumps, here, unit), place: here });
  }

  positions.set(END, steps.length);
  steps.push({ node: { ...bookkeeping('end', { progress }, place), name: END, when, plumbing: true }, place });
  const first = unit.draft.addBlock(steps);
  for (const [jump, target] of jumps) jump.to = (first ?? 0) + (positions.get(target) ?? 0);
  return first;
}

function compileRoute(from: string, route: Route, jumps: Map<JumpNode, string>, place: Place, unit: Unit): BranchNode {
  const cases = route.targets.map((target) => {
    const jump: JumpNode = { ...stepAt(place, `${from}>${target}`), kind: 'jump', to: -1, leaves: 1 };
    jumps.set(jump, target);
    return {
      when: { expr: `steps.${PROGRESS}.next == ${JSON.stringify(target)}` },
      body: unit.draft.addBlock([{ node: jump, place }]),
      title: route.condition && target,
    };
  });
  // Even a fixed route reads `next`, so that it is left out with its node and a dry run cannot circle for ever.
  const otherwise = cases.slice(-1).map(({ body, title }) => ({ body, title }));
  return { ...stepAt(place, `${from}>`), kind: 'branch', plumbing: true, cases: [...cases, ...otherwise] };
}

function routerOf({ condition }: Route, unit: Unit): CompiledNode['router'] {
  if (!condition) return undefined;
  const { written, place } = condition;
  const expr = written.match(/^\s*\{\{(.*)\}\}\s*$/s)?.[1]?.trim();
  if (expr === undefined) {
    unit.checkRegistered('routers', written, place);
    return { name: written };
  }
  for (const message of checkExpression(expr, { names: ['state', 'profile'], fields: {} })) {
    place.error(message, 'A condition is a CEL expression over `state` and `profile` that names the next node.');
  }
  return { expr };
}

type FindRole = (name: string, place: Place) => CompiledNode['roles'][string] | undefined;

function roleFinder({ agent_definitions }: PipelineDefinition, place: Place, unit: Unit): FindRole {
  const own = new Map<string, CompiledNode['roles'][string]>();
  for (const [index, written] of (agent_definitions ?? []).entries()) {
    const role = roleOf(written);
    const earlier = own.get(role.name) ?? unit.registeredRole(role.name);
    if (earlier && !isDeepStrictEqual(earlier, role)) {
      const message = `${own.has(role.name) ? 'This pipeline' : 'A plugin'} has another role named ${quote(role.name)}.`;
      place.at('agent_definitions', index, 'role_id').error(message, 'Rename or remove one of the two.');
    }
    own.set(role.name, written.description ? { ...role, description: written.description } : role);
  }
  return (name, here) => {
    const role = own.get(name) ?? unit.registeredRole(name);
    const hint = didYouMean(name, [...own.keys()]) ?? 'Add it to "agent_definitions", or register it in a plugin.';
    if (!role) here.error(`There is no role ${quote(name)}.`, hint);
    return role;
  };
}

function rolesOf(spec: PipelineNode, place: Place, findRole: FindRole): CompiledNode['roles'] {
  const own = spec.role_id ? findRole(spec.role_id, place.at('role_id')) : undefined;
  const subAgents = Object.entries(spec.sub_agent_profiles ?? {});
  if (own && subAgents.length > 0 && !own.tools.includes('delegate')) {
    const message = `The role ${quote(own.name)} cannot give these sub-agents a task.`;
    place.at('sub_agent_profiles').error(message, 'Add "delegate" to its tools.');
  }
  const others = subAgents.map(([name, { role_id }]) =>
    findRole(role_id, place.at('sub_agent_profiles', name, 'role_id')),
  );
  return Object.fromEntries([own, ...others].flatMap((role) => (role ? [[role.name, role]] : [])));
}

const SECOND = 1000;
const FUNCTION_TIMEOUT_MS = 600 * SECOND;
/** Short enough for a local activity. */
const BOOKKEEPING_TIMEOUT_MS = 30 * SECOND;

/** The profile's key and address, which only the agent's own activities fill in, under what `prepare` made. */
const endpointOf = (section: string) =>
  `merge(${['llm', section].map((name) => `config.endpoints[?string(config.progress.profile.name)].?${name}`).join(', ')})`;

const stepAt = (place: Place, name: string) => ({ name, source: place.position, next: null });

/** An operation that changes nothing outside the run. */
function bookkeeping(op: Operation['op'], input: Record<string, Template>, place: Place): DoNode {
  return {
    ...stepAt(place, op),
    kind: 'do',
    id: op,
    activity: 'pipeline',
    input: { map: { op: { value: op }, ...input } },
    timeout: { value: BOOKKEEPING_TIMEOUT_MS },
    repeat: 'harmless',
    inDryRun: 'run',
    stopGraceMs: 0,
  };
}

/** One node as a procedure, which takes a `Progress` as `config.progress` and yields the next one. */
function compileNode(node: CompiledNode, endpoints: ValueMap, place: Place, unit: Unit): Procedure {
  const { spec } = node;
  const atNode = { node: { value: node as unknown as Value }, progress: { expr: 'config.progress' } };
  const timeoutMs = spec.timeout ? parseDuration(spec.timeout) : undefined;
  const retries = spec.metadata?.max_retries;
  const onError = spec.on_error === 'continue' ? 'continue' : undefined;
  const tried = { retry: retries ? { attempts: retries + 1, delay: { value: SECOND } } : undefined, onError } as const;
  const repeat = spec.idempotent ? 'after-crash' : 'never';

  const work: PlanNode[] = [];
  if (spec.node_function) {
    work.push({
      ...bookkeeping('function', atNode, place),
      ...tried,
      timeout: { value: timeoutMs ?? FUNCTION_TIMEOUT_MS },
      ...(!spec.read_only && { repeat, inDryRun: 'skip', stopGraceMs: 10 * SECOND }),
    });
  } else {
    const request = `merge({'endpoint': ${endpointOf(spec.llm ?? 'llm')}}, steps.prepare)`;
    const timeout = timeoutMs === undefined ? undefined : { value: timeoutMs };
    const agent = (id: string, expr: string) =>
      ({ ...stepAt(place, id), ...tried, kind: 'agent', id, input: { expr }, timeout, repeat }) as const;
    work.push(bookkeeping('prepare', { ...atNode, model: { expr: 'run.agent.?model' } }, place));
    work.push({ ...agent('agent', request), platform: spec.agent_loop ? unit.platform : undefined });
    if (spec.agent_loop?.rescue_prompt) {
      const last = { prompt: spec.agent_loop.rescue_prompt, ...RESCUE };
      const rescue = `merge(${request}, ${JSON.stringify(last)}, {'conversation': {'continue': steps.agent.conversation}})`;
      work.push({ ...agent('rescue', rescue), when: { expr: '!steps.agent.?complete.orValue(true)' } });
    }
  }

  const result = spec.node_function
    ? "{'patch': steps['function'].patch}"
    : "{'reply': steps.agent, 'rescue': steps.?rescue}";
  const error = "errors[?'function'].orValue(errors.?agent).orValue(errors.?rescue)";
  const outcome = onError ? `${error} == null ? ${result} : {'error': ${error}.message}` : result;
  const steps = [...work, bookkeeping('route', { ...atNode, outcome: { expr: outcome } }, place)];
  return {
    body: unit.draft.addBlock(steps.map((step) => ({ node: step, place }))),
    config: spec.node_function ? { progress: null } : { progress: null, endpoints },
    stepIds: steps.map(({ name }) => name),
  };
}

/** One more turn, with nothing to call and nothing to stop it. */
const RESCUE = {
  tools: [],
  observers: [],
  subAgents: null,
  maxTurns: 1,
  loop: { noTool: 'stop' },
  ifIncomplete: 'fail',
};
