import { type Command, Option } from 'commander';
import { projectOf } from '../context.ts';
import { noteWait } from '../note-wait.ts';
import { note, printResult } from '../output.ts';
import { plain, table } from '../text.ts';
import { untilInterrupted } from '../until-interrupted.ts';

export function register(program: Command): void {
  program
    .command('up')
    .description('start Temporal and a worker in the background, until `pawl down`')
    .option('--go-on', 'let a copied or restored project act, or one that `down --standby` stopped')
    .option('--foreground', 'stay until Ctrl-C, which is then `pawl down`')
    .addOption(new Option('--at-login', 'also at each login, by systemd or launchd').conflicts('foreground'))
    .action(
      async ({ goOn, foreground, atLogin }: { goOn?: true; foreground?: true; atLogin?: true }, command: Command) => {
        const project = projectOf(command);
        const interrupted = foreground && untilInterrupted();
        const { loanWarning, up, stayUp } = await import('../../client/admin/background.ts');
        const running = await up(project, { goOn });
        if (running.standby) note(plain(running.standby));
        const warning = await loanWarning(project);
        if (warning) note(warning);
        const service = atLogin && (await import('../../client/admin/login-service.ts')).installLoginService(project);
        const server = running.temporalUi ? `pid ${running.serverPid}` : 'external';
        printResult(command, { ...running, service }, () =>
          table([
            ['Temporal', `${running.address}, namespace ${running.namespace} (${server})`],
            ...(running.temporalUi ? [['Web UI', running.temporalUi]] : []),
            ['Worker', `pid ${running.workerPid}`],
            ...(service ? [['At login', service]] : []),
          ]),
        );
        if (interrupted) await stayUp(project, interrupted, { onWait: noteWait });
      },
    );
}
