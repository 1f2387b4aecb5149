import { isDeepStrictEqual } from 'node:util';
import { BROWSER_TOOL, BUILT_IN_TOOL_NAMES, SHIPPED_OBSERVER_NAMES } from '../../plan/agent-turn.ts';
import type { AgentNode } from '../../plan/plan.ts';
import type { Template } from '../../plan/template.ts';
import type { Role } from '../../protocol/agent.ts';
import type { Place } from '../source/place.ts';
import { listed, quote } from '../wording.ts';
import { type Context, type NodeBody, platformOf } from './context.ts';
import type { AgentStep, WrittenSettings } from './schema/agent-step.ts';
import {
  compileDuration,
  compileEntries,
  compileTyped,
  compileValue,
  fieldsOf,
  listTemplate,
  mapTemplate,
} from './templates.ts';

/** The settings that are durations. The runner gets each in milliseconds, as `timeout` becomes `timeoutMs`. */
const DURATION_KEY = /^(silence|timeout|retryWait|\w+Timeout)$/;

export function compileAgent(step: AgentStep, stepPlace: Place, context: Context): NodeBody<AgentNode> {
  const place = stepPlace.at('agent');
  const { subAgents, continue: continued, branch, ...own } = step.agent;
  const subs = Object.entries(subAgents ?? {}).map(([name, sub]) => [
    name,
    mapTemplate(compileSettings(sub, place.at('subAgents', name), context)),
  ]);
  const field = fieldsOf(step.agent, place, context);
  const conversation = { continue: field('continue', compileValue), branch: field('branch', compileValue) };
  const lacking = usesBrowser(step, context) ? 'This agent has the browser tool, but no platform.' : undefined;
  return {
    kind: 'agent',
    input: mapTemplate({
      ...compileSettings(own, place, context),
      subAgents: subAgents && mapTemplate(Object.fromEntries(subs)),
      conversation: continued || branch ? mapTemplate(conversation) : undefined,
    }),
    timeout: fieldsOf(step, stepPlace, context)('timeout', compileDuration),
    platform: platformOf(step.platform, stepPlace, context, lacking),
    repeat: step.idempotent ? 'after-crash' : undefined,
  };
}

function compileSettings(settings: WrittenSettings, place: Place, context: Context) {
  const { tools, loop, ...plain } = settings;
  const role = isFixed(settings.role) ? findRole(settings.role, place.at('role'), context) : undefined;
  checkNames(settings, role?.tools, place, context);
  return {
    ...compileKeys(plain, place, context),
    ...(role && { role: { value: { ...role } } }),
    tools: tools === undefined ? undefined : compileTools(tools, place.at('tools'), context),
    loop: loop && mapTemplate(compileKeys(loop, place.at('loop'), context)),
  };
}

function compileKeys(map: object, place: Place, context: Context): Record<string, Template> {
  return Object.fromEntries(
    Object.entries(map).map(([key, value]) =>
      DURATION_KEY.test(key)
        ? [`${key}Ms`, compileDuration(value, place.at(key), context)]
        : [key, compileValue(value, place.at(key), context)],
    ),
  );
}

function compileTools(tools: NonNullable<WrittenSettings['tools']>, place: Place, context: Context): Template {
  if (!Array.isArray(tools)) return compileTyped(tools, place, context);
  const { unit } = context;
  return listTemplate(
    tools.map((tool, index) => {
      if (typeof tool === 'string' || 'mcp' in tool) return compileValue(tool, place.at(index), context);
      return mapTemplate({
        ...compileEntries(tool, place.at(index), context),
        workflow: { value: tool.workflow.replace(/[^\w-]/g, '_').slice(0, 64) },
        procedure: { value: unit.link(tool.workflow, unit.platform, place.at(index, 'workflow')) },
      });
    }),
  );
}

const isFixed = (name: unknown): name is string => typeof name === 'string' && !/[{$]\{/.test(name);

/** A plugin's role, or else one that a pipeline defines. */
function findRole(name: string, place: Place, { unit }: Context): Role | undefined {
  const registered = unit.registeredRole(name);
  if (registered) return registered;
  const defined = unit.pipelineRoles(name);
  const [role, ...others] = defined.values();
  if (!role) unit.checkRegistered('roles', name, place);
  if (others.some((other) => !isDeepStrictEqual(other, role))) {
    const pipelines = listed([...defined.keys()].map(quote), 'and');
    place.error(`The pipelines ${pipelines} mean different roles by ${quote(name)}.`, 'Rename all but one of them.');
  }
  return role;
}

function checkNames(settings: WrittenSettings, allowlist: string[] | undefined, place: Place, { unit }: Context): void {
  const { tools, observers = [] } = settings;
  const check = (kind: 'tools' | 'observers', shipped: readonly string[], name: unknown, at: Place) => {
    if (isFixed(name) && !shipped.includes(name)) unit.checkRegistered(kind, name, at);
  };
  for (const [index, tool] of (Array.isArray(tools) ? tools : []).entries()) {
    check('tools', BUILT_IN_TOOL_NAMES, tool, place.at('tools', index));
    if (!isFixed(tool) || !allowlist || allowlist.includes(tool)) continue;
    const message = `The role does not allow ${quote(tool)}, so the model will not have it.`;
    place.at('tools', index).warn(message, 'Add it to the tools of the role, or remove it here.');
  }
  for (const [index, observer] of observers.entries()) {
    const name = typeof observer === 'string' ? observer : observer.name;
    check('observers', SHIPPED_OBSERVER_NAMES, name, place.at('observers', index));
  }
}

function usesBrowser({ agent }: AgentStep, { unit }: Context): boolean {
  const toolsOf = (role: string) => (unit.registeredRole(role) ?? [...unit.pipelineRoles(role).values()][0])?.tools;
  const browses = ({ role, tools = isFixed(role) ? toolsOf(role) : [] }: WrittenSettings) =>
    Array.isArray(tools) && tools.includes(BROWSER_TOOL);
  return [agent, ...Object.values(agent.subAgents ?? {})].some(browses);
}
