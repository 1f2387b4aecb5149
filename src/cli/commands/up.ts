import { type Command, Option } from 'commander';
import { projectOf } from '../context.ts';
import { untilInterrupted } from '../interrupts.ts';
import { note, printResult } from '../output.ts';
import { plain, table } from '../text.ts';

export function registerUp(program: Command): void {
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

export function registerDown(program: Command): void {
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

/** Says what pawl waits for on its way down. */
function noteWait(steps: string): void {
  note(plain(`Waiting for ${steps}. \`pawl down --now\` does not wait, and leaves unknown whether a step acted.`));
}

export function registerWorker(program: Command): void {
  program
    .command('worker')
    .description('run a worker in the foreground, such as on the machine that has a browser')
    .option('--platform <names...>', "serve these platforms' browsers (default: PAWL_PLATFORMS, else all targets)")
    .action(async ({ platform }: { platform?: string[] }, command: Command) => {
      const project = projectOf(command);
      const { delayDown, loanWarning, nameSteps, withServer } = await import('../../client/admin/background.ts');
      const { serve } = await import('../../worker/serve.ts');
      const warning = await loanWarning(project);
      if (warning) note(warning);
      await withServer(project, (takenDown) =>
        serve(project, {
          platforms: platform,
          lends: true,
          signal: AbortSignal.any([untilInterrupted(), ...(takenDown ? [takenDown] : [])]),
          onReady: () => note(`The worker is ready, pid ${process.pid}. Ctrl-C stops it.`),
          onFinishing(left) {
            if (takenDown?.aborted) void delayDown(project, left);
            if (left.length > 0) note(plain(`Waiting for ${nameSteps(left)}. A second Ctrl-C does not wait.`));
          },
        }),
      );
      // Its connections are left open, and may be waiting for a server that is gone.
      process.exit();
    });
}
