import type { Command } from 'commander';
import { projectOf } from '../context.ts';
import { note } from '../output.ts';

export function registerMcp(program: Command): void {
  const command = program
    .command('mcp')
    .description('serve pawl to a coding agent, over MCP on stdin and stdout')
    .option('--allow-approve', 'let the agent approve and reject drafts')
    .option('--allow-resolve', 'let the agent resolve unknown effects');
  command.action(async ({ allowApprove, allowResolve }: { allowApprove?: true; allowResolve?: true }) => {
    const project = projectOf(command);
    const { serve } = await import('../../mcp/serve.ts');
    if (process.stdin.isTTY) note('Waiting for an MCP client. `pawl init --agent NAME` sets one up; Ctrl-C ends this.');
    await serve(project, program.version() ?? '', { approve: allowApprove, resolve: allowResolve });
  });
}
