import type { Command } from 'commander';
import type { ProjectImport } from '../../client/index.ts';
import { shellCommand } from '../../protocol/shell-command.ts';
import { importProgress } from '../import-progress.ts';
import { note, printResult } from '../output.ts';
import { count, oneLine, table } from '../text.ts';
import { shortPath } from '../views/words.ts';
import { withClient } from '../with-client.ts';

export function register(program: Command): void {
  const command = program
    .command('import')
    .description("bring in a LocoAgent project's run history and dedup files")
    .argument('<dir>', 'the folder that holds workflows/');
  command.action(async (dir: string) => {
    const report = await withClient(command, (pawl) => pawl.importLocoAgent(dir, importProgress()));
    const { problemView } = await import('../views/problem.ts');
    for (const warning of report.warnings) note(problemView(warning));
    printResult(command, report, () => importView(report));
  });
}

function importView({ stores, workflows, ignored }: ProjectImport): string {
  const rows = [
    ...stores.map(({ store, imported, skipped }) => [
      'store',
      oneLine(store),
      `${count(imported, 'new key')}, ${skipped} known`,
    ]),
    ...workflows.map(({ id, runs, stopped }) => [
      'history',
      oneLine(id),
      `${count(runs, 'new run')}${stopped ? `, stopped until \`${oneLine(shellCommand('pawl', 'reset', id))}\`` : ''}`,
    ]),
    ...ignored.map((file) => ['ignored', shortPath(file), 'not a dedup file']),
  ];
  return rows.length > 0 ? table(rows) : 'It has no run history and no dedup files.';
}
