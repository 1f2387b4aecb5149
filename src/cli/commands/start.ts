import type { Command } from 'commander';
import { shellCommand } from '../../protocol/shell-command.ts';
import { printResult } from '../output.ts';
import { startCommand, startFromFlags } from '../start-options.ts';
import { colors, oneLine } from '../text.ts';
import { withClient } from '../with-client.ts';

export function register(program: Command): void {
  const command = startCommand(program, 'start').description('start a run in the background and print its id');
  command.action(async () => {
    const started = await withClient(command, (pawl) => startFromFlags(pawl, command));
    const { runId, joined } = started;
    printResult(command, started, () =>
      [
        `${joined ? 'Joined' : 'Started'} ${colors.bold(oneLine(runId))}`,
        `  watch it: ${shellCommand('pawl', 'wait', runId)}`,
        `  stop it:  ${shellCommand('pawl', 'stop', runId)}`,
      ].join('\n'),
    );
  });
}
