import { DELEGATE_TOOL } from '../../plan/agent-turn.ts';
import type { Registry } from '../../project/catalog/plugins.ts';
import type { Role } from '../../protocol/agent.ts';
import type { Tool } from '../../protocol/agent-plugins.ts';
import { awaitPlugin, notRegistered, toolContextOf } from '../plugins/call-plugin.ts';
import { type StepContext, StepError } from '../step-runner.ts';
import { asText } from '../value-text.ts';
import type { Request, WorkflowSettings } from './request.ts';
import { BUILT_IN_TOOLS } from './tools/built-in.ts';
import { MCP_SEPARATOR, mcpTools } from './tools/mcp.ts';
import type { LoopTool } from './tools/tool.ts';

export type Toolbox = ReadonlyMap<string, LoopTool>;

export function roleOf({ role }: Request, registry: Registry): Role | undefined {
  return typeof role === 'string' ? (registry.roles.get(role) ?? notRegistered(registry, 'roles', role)) : role;
}

/**
 * The tools that a request allows, and no other. A turn offers these, and the activity that runs a call looks it up
 * here again, so nothing in between can widen the list.
 */
export async function openToolbox(
  request: Request,
  registry: Registry,
  loopId: string,
  context: StepContext,
): Promise<Toolbox> {
  const role = roleOf(request, registry);
  const named = new Map([...[...registry.tools.values()].map(pluginTool), ...BUILT_IN_TOOLS].map((t) => [t.name, t]));
  const isDenied = (name: string) =>
    request.denyTools.some((denied) => (denied.endsWith('*') ? name.startsWith(denied.slice(0, -1)) : name === denied));
  const allows = (...names: string[]) =>
    !names.some(isDenied) && (!role || names.some((name) => role.tools.includes(name)));
  const refuseBorrowed = (name: string) => {
    if (!role?.tools.includes(name) || !(named.has(name) || name === DELEGATE_TOOL)) return;
    throw misnamed(`The role "${role.name}" allows the tool "${name}", not a workflow or an MCP server of that name.`);
  };

  async function toolsFor(choice: NonNullable<Request['tools']>[number]): Promise<LoopTool[]> {
    if (typeof choice === 'string') {
      if (!allows(choice)) return [];
      if (choice === DELEGATE_TOOL) return delegateTool(request.subAgents);
      return [named.get(choice) ?? notRegistered(registry, 'tools', choice)];
    }
    const own = 'workflow' in choice ? choice.workflow : choice.mcp;
    refuseBorrowed(own);
    if ('workflow' in choice) return allows(own) ? [workflowTool(choice)] : [];
    const isWanted =
      allows(own) || role?.tools.some((name) => name.startsWith(own + MCP_SEPARATOR) && allows(own, name));
    return isWanted ? (await mcpTools(choice, loopId, context)).filter(({ name }) => allows(own, name)) : [];
  }

  const toolbox = new Map<string, LoopTool>();
  for (const choice of new Set([...(request.tools ?? role?.tools ?? []), ...(role ? [] : [DELEGATE_TOOL])])) {
    for (const tool of await toolsFor(choice)) {
      // With two tools of one name, observers could allow a call to one, and the other would run.
      if (toolbox.has(tool.name)) throw misnamed(`Two of this agent's tools are named "${tool.name}".`);
      toolbox.set(tool.name, tool);
    }
  }
  return toolbox;
}

const misnamed = (problem: string) => new StepError(`${problem} Rename or remove one of them.`, { code: 'permanent' });

function pluginTool(tool: Tool): LoopTool {
  return {
    name: tool.name,
    description: tool.description,
    parameters: tool.parameters,
    onlyReads: () => tool.readOnly === true,
    run: async (args, context) =>
      asText((await awaitPlugin(context.signal, () => tool.run(args, toolContextOf(context)))) ?? 'Done.'),
  };
}

/* How the model sees the tools that the machine runs itself. */

function workflowTool({ workflow, description, parameters }: WorkflowSettings): LoopTool {
  return {
    name: workflow,
    description: description ?? `Runs the workflow "${workflow}", and gives its result.`,
    parameters,
    onlyReads: () => false,
  };
}

/** The tool that hands a task to a sub-agent. The list is empty if the agent has no sub-agents. */
function delegateTool(subAgents: Request['subAgents'] = {}): LoopTool[] {
  const kinds = Object.entries(subAgents).map(([name, { description }]) => `- ${name}: ${description ?? 'a worker'}`);
  if (kinds.length === 0) return [];
  const description =
    'Gives a task to a sub-agent, and waits for its report. Several calls in one reply run side by side. ' +
    `The kinds of sub-agent:\n${kinds.join('\n')}`;
  const properties = {
    agent: { type: 'string', enum: Object.keys(subAgents) },
    task: { type: 'string', minLength: 1, description: 'All that it needs to know: it sees nothing else.' },
    name: { type: 'string', description: 'A sub-agent with a name remembers its earlier tasks.' },
  };
  const parameters = { type: 'object', properties, required: ['agent', 'task'] };
  return [{ name: DELEGATE_TOOL, description, parameters, onlyReads: () => false }];
}
