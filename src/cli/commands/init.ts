import { type Command, Option } from 'commander';
import { locateProject } from '../../client/admin/locate-project.ts';
import { AGENT_PROGRAMS, type AgentProgram } from '../../protocol/agent-programs.ts';
import type { GlobalOptions } from '../context.ts';
import { printResult } from '../output.ts';
import { oneLine, table } from '../text.ts';

export function register(program: Command): void {
  program
    .command('init')
    .description('make the current folder a project, with example definitions; never overwrites a file')
    .addOption(
      new Option('--agent <name>', 'also give this coding agent the MCP server, skills and hook').choices(
        AGENT_PROGRAMS,
      ),
    )
    .action(async ({ agent }: { agent?: AgentProgram }, command: Command) => {
      const { initProject } = await import('../../client/admin/init-project.ts');
      const { setUpAgent } = await import('../../client/admin/agents/set-up-agent.ts');
      // Not the nearest project upward: the point is to make a new one here.
      const project = locateProject(command.optsWithGlobals<GlobalOptions>().project ?? '.');
      const files = [...initProject(project), ...(agent ? setUpAgent(project, agent) : [])];
      const rows = files.map(({ file, action, reason = '' }) => [action, file, oneLine(reason)]);
      const next = agent
        ? `start ${agent} in this folder, and let it use the "pawl" server and hook`
        : 'pawl run hello';
      printResult(command, { root: project.root, files }, () => `${table(rows)}\n\nNext: ${next}`);
    });
}
