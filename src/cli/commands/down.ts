import type { Command } from 'commander';
import { projectOf } from '../context.ts';
import { noteWait } from '../note-wait.ts';
import { note, printResult } from '../output.ts';

export function register(program: Command): void {
  program
    .command('down')
    .description(
      'let running steps finish, then stop the worker and the embedded Temporal. Open runs go on at the next start',
    )
    .option('--now', 'cut running steps off, as a crash would')
    .option('--standby', 'let nothing act after that, whatever starts pawl, until `pawl up --go-on`')
    .option('--at-login', 'also undo `pawl up --at-login`')
    .action(async ({ now, standby, atLogin }: { now?: true; standby?: true; atLogin?: true }, command: Command) => {
      const project = projectOf(command);
      const removed = atLogin && (await import('../../client/admin/login-service.ts')).removeLoginService(project);
      if (atLogin) note(removed ? `Removed ${removed}` : 'pawl was not set to start at login.');
      const { down, standBy } = await import('../../client/admin/background.ts');
      if (standby) await standBy(project);
      const stopped = await down(project, { now, onWait: noteWait });
      printResult(command, { stopped }, () => {
        if (standby) return 'Nothing runs here until `pawl up --go-on`.';
        return stopped ? 'Stopped. Open runs go on when pawl is next started.' : 'Nothing was running.';
      });
    });
}
