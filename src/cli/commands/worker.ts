import type { Command } from 'commander';
import { projectOf } from '../context.ts';
import { EXIT } from '../exit-status.ts';
import { note } from '../output.ts';

export function register(program: Command): void {
  program
    .command('worker')
    .description('run a worker in the foreground, such as on the machine that has a browser')
    .option('--platform <names...>', "serve these platforms' browsers (default: all targets)")
    .action(async ({ platform }: { platform?: string[] }, command: Command) => {
      const project = projectOf(command);
      const { withServer } = await import('../../client/background.ts');
      const { serve } = await import('../../worker/serve.ts');
      await withServer(project, () =>
        serve(project, {
          platforms: platform?.flatMap((names) => names.split(',')),
          signal: untilInterrupted(),
          onReady: () => note(`The worker is ready, pid ${process.pid}. Ctrl-C stops it.`),
        }),
      );
    });
}

/** The first signal asks for an orderly end, and a second one does not wait for it. */
function untilInterrupted(): AbortSignal {
  const stopping = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM']) {
    process.on(name, () => (stopping.signal.aborted ? process.exit(EXIT.failed) : stopping.abort()));
  }
  return stopping.signal;
}
