import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { ConsoleRecording } from '../../client/console/console-recording.ts';
import { projectOf } from '../context.ts';
import { untilInterrupted } from '../interrupts.ts';
import { note, printResult, wantsJson } from '../output.ts';
import { plain } from '../text.ts';

export function registerUi(program: Command): void {
  program
    .command('ui')
    .alias('serve')
    .description('open the console: see every run, settle what waits, edit a workflow')
    .option('-p, --port <port>', 'listen on this port (default: 8765, or any if that is taken)', parsePort)
    .option('--no-open', 'only print the address')
    .addOption(new Option('--root <folder>').hideHelp().argParser(refuseRaymondServer))
    .action(async ({ port, open }: { port?: number; open: boolean }, command: Command) => {
      const { ConsoleClient } = await import('../../client/console/console-client.ts');
      const { serveConsole } = await import('../../web/server.ts');
      const interrupted = once(untilInterrupted(), 'abort');
      const client = new ConsoleClient(projectOf(command));
      const { url, launchUrl, port: bound, close } = await serveConsole(client, port);
      printResult(command, { url, port: bound }, () => `The console is at ${url}\nCtrl-C closes it. Runs go on.`);
      if (open && !wantsJson(command)) openInBrowser(launchUrl);
      await interrupted;
      await close();
      await finishRecording(client.recording);
      // A request may still be waiting, as for a login, and nobody is left to hear its answer.
      process.exit();
    });
}

/** Ctrl-C ends the console's recording as it ends `pawl record`. */
async function finishRecording(recording: ConsoleRecording): Promise<void> {
  if (!recording.isLive) return;
  note('Finishing the recording.');
  await recording.end('finish');
  const state = recording.state();
  if (state?.phase === 'saved') note(plain([...state.advice, `Wrote ${state.file}.`].join('\n')));
}

function refuseRaymondServer(): never {
  throw new InvalidArgumentError("pawl does not have Raymond's server API. Use `pawl ui`, `pawl mcp` or the client.");
}

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError('Give a port, or 0 for any.');
  return Number(text);
}

/** Where there is no desktop, the printed address must do. */
function openInBrowser(url: string): void {
  const { DISPLAY, WAYLAND_DISPLAY } = process.env;
  const opener = process.platform === 'darwin' ? 'open' : (DISPLAY || WAYLAND_DISPLAY) && 'xdg-open';
  if (!opener) return;
  spawn(opener, [url], { stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref();
}
