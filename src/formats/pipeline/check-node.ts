import { BROWSER_TOOL, BUILT_IN_TOOL_NAMES, SHIPPED_OBSERVER_NAMES } from '../../plan/agent-turn.ts';
import type { Role } from '../../protocol/agent.ts';
import type { Unit } from '../native/context.ts';
import type { Place } from '../source/place.ts';
import { quote } from '../wording.ts';
import { checkPrompt } from './prompt-template.ts';
import type { ContextPolicy, PipelineNode } from './schema.ts';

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
