import { BROWSER_TOOL, BUILT_IN_TOOL_NAMES, SHIPPED_OBSERVER_NAMES } from '../../plan/agent-turn.ts';
import type { Role } from '../../protocol/agent.ts';
import type { Unit } from '../native/context.ts';
import type { Place } from '../source/place.ts';
import { didYouMean, listed, quote } from '../wording.ts';
import { checkPrompt } from './prompt-template.ts';
import { type ContextPolicy, END, type PipelineDefinition, type PipelineNode } from './schema.ts';

/** Where a run can go from one node. */
export interface Route {
  /** The nodes that can follow; there is at least one. */
  targets: string[];
  /** The router that chooses among the targets. */
  condition?: { written: string; place: Place };
}

/** Reports what is wrong with the graph, and yields each node's route. */
export function checkGraph(pipeline: PipelineDefinition, place: Place): Map<string, Route> {
  const ids = pipeline.nodes.map(({ node_id }) => node_id);
  const isNode = (id: string, here: Place, others: string[] = []) => {
    const valid = [...ids, ...others];
    if (valid.includes(id)) return true;
    here.error(`There is no node ${quote(id)}.`, didYouMean(id, valid) ?? `Write ${listed(valid, 'or')}.`);
    return false;
  };
  ids.forEach((id, index) => {
    if (ids.indexOf(id) === index) return;
    place.at('nodes', index, 'node_id').error(`Another node is named ${quote(id)}.`, 'Rename one of the two.');
  });

  const edges = (pipeline.transitions ?? []).map((edge, index) => ({ ...edge, place: place.at('transitions', index) }));
  const ends = edges.flatMap((edge) => [
    isNode(edge.from_phase, edge.place.at('from_phase')),
    isNode(edge.to_phase, edge.place.at('to_phase'), [END]),
  ]);
  const routes = new Map(ids.map((id) => [id, routeOf(edges.filter(({ from_phase }) => from_phase === id))]));

  pipeline.terminal_nodes?.forEach((id, index) => {
    const here = place.at('terminal_nodes', index);
    if (!isNode(id, here) || routes.get(id)?.targets.includes(END)) return;
    here.warn(`No run ends at ${quote(id)}, as all of its transitions lead on.`, `Give it one to ${END}.`);
  });

  if (isNode(pipeline.entry_point, place.at('entry_point')) && ends.every(Boolean)) {
    const reached = new Set([pipeline.entry_point]);
    for (const id of reached) for (const target of routes.get(id)?.targets ?? []) reached.add(target);
    ids.forEach((id, index) => {
      if (reached.has(id)) return;
      place
        .at('nodes', index)
        .error(`No run can reach the node ${quote(id)}.`, 'Add a transition to it, or remove it.');
    });
    if (!reached.has(END)) place.at('transitions').warn('No run can end.', `Add a transition to ${END}.`);
  }
  return routes;
}

function routeOf(edges: { from_phase: string; to_phase: string; condition?: string | null; place: Place }[]): Route {
  const [first] = edges;
  if (!first) return { targets: [END] };
  const targets = [...new Set(edges.map(({ to_phase }) => to_phase))];
  const [routed, ...alsoRouted] = edges.filter(({ condition }) => condition);
  if (!routed?.condition) {
    for (const { to_phase, place } of edges.filter(({ to_phase }) => to_phase !== first.to_phase)) {
      const message = `Nothing chooses between ${quote(first.to_phase)} and ${quote(to_phase)}.`;
      place.error(message, `Give one transition of ${quote(first.from_phase)} a "condition" that names the next node.`);
    }
    return { targets };
  }
  for (const { place } of alsoRouted.filter(({ condition }) => condition !== routed.condition)) {
    const hint = 'A condition is a router, not a test: one of them names the next node for all of these transitions.';
    place.at('condition').error(`${quote(first.from_phase)} has another condition already.`, hint);
  }
  return { targets, condition: { written: routed.condition, place: routed.place.at('condition') } };
}

/** Reports settings that contradict each other or would do nothing, and functions that no plugin registers. */
export function checkNode(node: PipelineNode, roles: Role[], place: Place, unit: Unit): void {
  const refuse = (key: keyof PipelineNode, reason: string, hint: string) => {
    if (node[key]) place.at(key).error(`${quote(key)} ${reason}.`, hint);
  };
  const checkFilter = (policy: ContextPolicy | null | undefined, owner: Place) => {
    if (policy?.filter_fn) unit.checkRegistered('filters', policy.filter_fn, owner.at('context_policy', 'filter_fn'));
  };

  checkFilter(node.context_policy, place);
  for (const [name, { context_policy }] of Object.entries(node.sub_agent_profiles ?? {})) {
    checkFilter(context_policy, place.at('sub_agent_profiles', name));
  }
  if (node.agent_loop) checkAgent(node, roles, place, unit);
  else refuse('sub_agent_profiles', 'needs an agent', 'Give the node an "agent_loop".');

  if (node.node_function) {
    unit.checkRegistered('nodes', node.node_function, place.at('node_function'));
    const hint = 'Make two nodes of it: the function, and then the prompt.';
    for (const key of ['prompt_template', 'agent_loop'] as const) refuse(key, 'cannot go with "node_function"', hint);
  } else if (node.prompt_template?.trim()) {
    const visible = node.context_policy?.filter_fn ? undefined : listedFields(node.context_policy);
    checkPrompt(node.prompt_template, visible && [...visible, 'profile'], place.at('prompt_template'));
    refuse('read_only', 'is only for a function', 'Remove it.');
    if (node.agent_loop && !node.role_id) {
      place.at('agent_loop').error('An agent needs a role, which lists its tools.', 'Give the node a "role_id".');
    }
  } else {
    place.error(`The node ${quote(node.node_id)} does nothing.`, 'Give it a "prompt_template" or a "node_function".');
  }
}

function checkAgent({ agent_loop }: PipelineNode, roles: Role[], place: Place, unit: Unit): void {
  const builtIn: readonly string[] = BUILT_IN_TOOL_NAMES;
  const shipped: readonly string[] = SHIPPED_OBSERVER_NAMES;
  const tools = roles.flatMap((role) => role.tools);
  for (const tool of tools) if (!builtIn.includes(tool)) unit.checkRegistered('tools', tool, place.at('role_id'));
  for (const [index, observer] of (agent_loop?.observers ?? []).entries()) {
    const name = typeof observer === 'string' ? observer : observer.name;
    if (!shipped.includes(name)) unit.checkRegistered('observers', name, place.at('agent_loop', 'observers', index));
  }
  if (tools.includes(BROWSER_TOOL) && !unit.platform && !unit.awaitsCaller) {
    const hint = 'Give the pipeline a "platform": a target in config/browser-targets.json.';
    place.at('role_id').error('This agent has the browser tool, but no platform.', hint);
  }
}

/** The fields of the state that a policy lets a node see. Undefined if it allows them all. */
export function listedFields(policy: ContextPolicy | null | undefined): string[] | undefined {
  return policy?.include_fields ? [...policy.include_fields, ...(policy.inject_fields ?? [])] : undefined;
}
