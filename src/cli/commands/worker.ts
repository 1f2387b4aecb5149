import type { Command } from 'commander';
import { projectOf } from '../context.ts';
import { untilInterrupted } from '../interrupts.ts';
import { note } from '../output.ts';
import { plain } from '../text.ts';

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
