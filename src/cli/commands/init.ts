import type { Command } from 'commander';
import { locateProject } from '../../client/locate-project.ts';
import type { GlobalOptions } from '../context.ts';
import { printResult } from '../output.ts';
import { oneLine, table } from '../text.ts';

export function register(program: Command): void {
  program
    .command('init')
    .description('make the current folder a project, with example definitions; never overwrites a file')
    .action(async (_options, command: Command) => {
      const { initProject } = await import('../../client/init-project.ts');
      // Not the nearest project upward: the point is to make a new one here.
      const project = locateProject(command.optsWithGlobals<GlobalOptions>().project ?? '.');
      const files = initProject(project);
      const rows = files.map(({ file, action, reason = '' }) => [action, file, oneLine(reason)]);
      printResult(command, { root: project.root, files }, () => `${table(rows)}\n\nNext: pawl run hello`);
    });
}
