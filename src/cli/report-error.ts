import { inspect } from 'node:util';
import { CommanderError } from 'commander';
import { messageOf, PawlError } from '../protocol/errors.ts';
import type { GlobalOptions } from './context.ts';
import { EXIT, exitStatusOfError, note, printJson } from './output.ts';
import { withRaymondAdvice } from './raymond-options.ts';
import { plain, stderrColors } from './text.ts';

/** Tells the user what ended a command, and yields the exit status. */
export function reportError(error: unknown, { json, verbose }: GlobalOptions): number {
  if (error instanceof CommanderError) {
    // Commander has printed its own message, or the help.
    if (error.exitCode === 0) return EXIT.success;
    const complaint = withRaymondAdvice(error.message.replace(/^error: /, ''));
    const message = error.code === 'commander.help' ? 'Name a command.' : complaint;
    if (json) printJson({ error: { code: 'usage', message } });
    return EXIT.usage;
  }

  const code = error instanceof PawlError ? error.code : 'internal';
  const message = error instanceof PawlError ? error.message : withCauses(error);
  note(`${stderrColors.red('error:')} ${plain(message)}`);
  if (verbose) note(plain(inspect(error)));
  else if (code === 'internal') note('Add --verbose to see where it happened; `pawl doctor` checks the set-up.');
  if (json) printJson({ error: { code, message } });
  return exitStatusOfError(code);
}

/** Libraries wrap the telling message, such as a refused connection, in a general one. */
function withCauses(error: unknown): string {
  const cause = error instanceof Error ? error.cause : undefined;
  return cause === undefined ? messageOf(error) : `${messageOf(error)}: ${withCauses(cause)}`;
}
