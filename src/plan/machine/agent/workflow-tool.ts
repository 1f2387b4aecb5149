import type { AgentSettings, ToolChoice, WorkflowTool } from '../../../protocol/agent.ts';
import type { ToolCall } from '../../../protocol/agent-plugins.ts';
import { isMap, type Value, type ValueMap } from '../../../protocol/value.ts';
import { markedName } from '../../env-refs.ts';
import { ExpressionError } from '../../expressions/evaluate.ts';
import type { Plan } from '../../plan.ts';
import { addressSettings } from '../../settings.ts';
import { enterProcedure, leaveProcedure } from '../call-step.ts';
import { describeError } from '../ending.ts';
import type { AgentVisit, Ending, Move } from '../state.ts';
import type { Visit } from '../threads.ts';
import { orError } from '../values.ts';
import { nextLabel } from './agent-activity.ts';
import { settle } from './tool-call.ts';

const isWorkflow = (choice: ToolChoice): choice is WorkflowTool => isMap(choice) && 'workflow' in choice;

export function workflowToolOf({ request }: AgentVisit, call: ToolCall | undefined): WorkflowTool | undefined {
  return request.tools?.filter(isWorkflow).find(({ workflow }) => workflow === call?.name);
}

export function enterWorkflow(visit: Visit, agent: AgentVisit, tool: WorkflowTool, { args }: ToolCall): Move {
  return enterProcedure(visit, tool.procedure, args, `${visit.frame.path}.${nextLabel(agent, tool.workflow)}.`);
}

/** An error is for the model to deal with. Whatever else ends a `call`, such as an unknown effect, ends the loop too. */
export function workflowEnded(visit: Visit, agent: AgentVisit, event: { ending: Ending }): Move | undefined {
  const procedure = workflowToolOf(agent, agent.calls[0])?.procedure ?? '';
  const ending = orError(() => leaveProcedure(visit, procedure, event.ending));
  if (ending instanceof ExpressionError) return settle(visit, agent, ending.message, { isError: true });
  if ('value' in ending) {
    return settle(visit, agent, typeof ending.value === 'string' ? ending.value : JSON.stringify(ending.value));
  }
  return ending.exit.kind === 'error' ? settle(visit, agent, describeError(ending.exit), { isError: true }) : ending;
}

/**
 * Gives each workflow tool that has no `parameters` those of its config.
 * @throws ExpressionError if one names no procedure of the plan.
 */
export function withWorkflowParameters<Settings extends AgentSettings>(plan: Plan, settings: Settings): Settings {
  const { tools, subAgents } = settings;
  const complete = (choice: ToolChoice) => {
    if (!isWorkflow(choice)) return choice;
    const config = plan.procedures[choice.procedure]?.config;
    if (!config) throw new ExpressionError(`The workflow "${choice.workflow}" must be written out under "tools".`);
    const addresses = plan.version > 1 ? addressSettings(plan, choice.procedure) : [];
    return { ...choice, parameters: choice.parameters ?? parametersOf(config, addresses) };
  };
  const inner = Object.entries(subAgents ?? {}).map(([name, sub]) => [name, sub && withWorkflowParameters(plan, sub)]);
  return {
    ...settings,
    ...(Array.isArray(tools) && { tools: tools.map(complete) }),
    ...(isMap(subAgents) && { subAgents: Object.fromEntries(inner) }),
  };
}

/** A key whose default reads the environment, or that says where a secret goes, is not the model's to set. */
function parametersOf(config: ValueMap, addresses: string[]): ValueMap {
  const open = Object.entries(config).filter(
    ([key, value]) => !addresses.includes(key) && markedName(JSON.stringify(value)) === undefined,
  );
  const properties = Object.fromEntries(open.map(([key, value]) => [key, schemaLike(value)]));
  return { type: 'object', properties, additionalProperties: false };
}

function schemaLike(value: Value): ValueMap {
  if (value === null) return {};
  return Array.isArray(value) ? { type: 'array', items: {}, default: value } : { type: typeof value, default: value };
}
