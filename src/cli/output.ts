import { inspect } from 'node:util';
import { type Command, CommanderError } from 'commander';
import { formatProblem } from '../client/definitions/saved-text.ts';
import type { Forecast, Problem } from '../client/index.ts';
import { type ErrorCode, messageOf, PawlError } from '../protocol/errors.ts';
import type { RunRecord } from '../protocol/run.ts';
import { withRaymondAdvice } from './raymond-options.ts';
import { plain, shortPath, stderrColors } from './text.ts';

/** Whether a program reads the result: `--json` was given, or stdout is not a terminal. */
export function wantsJson(command: Command): boolean {
  return insistsOnJson(command) || !process.stdout.isTTY;
}

export const insistsOnJson = (command: Command) => command.optsWithGlobals<{ json?: true }>().json === true;

/** A command's result: `value` as one JSON document for a program, `render()` for a person. */
export function printResult(command: Command, value: unknown, render: () => string): void {
  if (wantsJson(command)) printJson(value);
  else printText(render());
}

export function printJson(value: unknown): void {
  printText(toJson(value, 2));
}

export function toJson(value: unknown, indent?: number): string {
  // JSON leaves the 8-bit control characters and the marks that reorder text as they are, and terminals obey them.
  const escaped = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value, null, indent).replace(/[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g, escaped);
}

export function printText(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** A line of progress or advice, on stderr. */
export function note(text: string): void {
  process.stderr.write(`${text}\n`);
}

export function problemView(problem: Problem): string {
  return plain(formatProblem({ ...problem, file: shortPath(problem.file) }));
}

export const noteProblem = (problem: Problem) => note(problemView(problem));

/** A command that ends badly without throwing sets `process.exitCode` to one of these. */
export const EXIT = { success: 0, failed: 1, usage: 2, partial: 3 } as const;

const WRONG_CALLS: ErrorCode[] = ['usage', 'not-found', 'invalid-definition'];

export function exitStatusOfError(code: ErrorCode): number {
  return WRONG_CALLS.includes(code) ? EXIT.usage : EXIT.failed;
}

export function exitStatusOfRun(record: RunRecord): number {
  return record.reason === 'stopped' ? EXIT.partial : EXIT[record.status];
}

/** Tells the user what ended a command, and yields the exit status. */
export function reportError(error: unknown, { json, verbose }: { json?: true; verbose?: true }): number {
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

export function printForecast(command: Command, forecast: Forecast): void {
  printResult(command, forecast, () => plain(forecast.refusal ?? forecast.outlook.join('\n')));
  if (forecast.refusal) process.exitCode = EXIT.failed;
}
