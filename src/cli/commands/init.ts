import { type Command, Option } from 'commander';
import type { InitFile } from '../../client/admin/init-project.ts';
import { locateProject } from '../../client/admin/locate-project.ts';
import { AGENT_PROGRAMS, type AgentProgram } from '../../protocol/agent-programs.ts';
import { count } from '../../protocol/clip.ts';
import type { GlobalOptions } from '../context.ts';
import { printResult } from '../output.ts';
import { oneLine, table } from '../text.ts';

export function registerInit(program: Command): void {
  program
    .command('init')
    .description('make the current folder a project, with example definitions; never overwrites a file')
    .addOption(
      new Option('--agent <name>', 'also give this coding agent the MCP server, skills and hook').choices(
        AGENT_PROGRAMS,
      ),
    )
    .action(async ({ agent }: { agent?: AgentProgram }, command: Command) => {
      const { initProject, SHIPPED_FOLDER } = await import('../../client/admin/init-project.ts');
      const { setUpAgent } = await import('../../client/admin/agents/set-up-agent.ts');
      // `init` makes a new project here, so it does not look for the nearest one upward.
      const project = locateProject(command.optsWithGlobals<GlobalOptions>().project ?? '.');
      const files = [...initProject(project), ...(agent ? setUpAgent(project, agent) : [])];
      const next = agent
        ? `start ${agent} in this folder, and let it use the "pawl" server and hook${agent === 'codex' ? ' (trust that in /hooks)' : ''}`
        : `${process.env.npm_command === 'exec' ? 'npx ' : ''}pawl run hello`;
      printResult(command, { root: project.root, files }, () => `${fileTable(files, SHIPPED_FOLDER)}\n\nNext: ${next}`);
    });
}

/** The files that were created or kept in `folder` are only counted. */
function fileTable(files: InitFile[], folder: string): string {
  const counted = files.filter(({ file, action }) => file.startsWith(`${folder}/`) && action !== 'skipped');
  const tallies = [...new Set(counted.map(({ action }) => action))].map((action) => [
    action,
    `${folder}/`,
    count(counted.filter((each) => each.action === action).length, 'file'),
  ]);
  const others = files.filter((each) => !counted.includes(each));
  return table([...tallies, ...others.map(({ file, action, reason = '' }) => [action, file, oneLine(reason)])]);
}
