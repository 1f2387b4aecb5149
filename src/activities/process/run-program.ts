import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { spawnTethered, type TetheredProcess } from '../../project/system/tethered-process.ts';
import { messageOf } from '../../protocol/errors.ts';
import { LIMITS, megabytes } from '../../protocol/limits.ts';
import { Intake } from '../intake.ts';
import type { StepContext } from '../step-runner.ts';
import { tailOf } from '../value-text.ts';
import { type Command, startFailure } from './command.ts';
import { LineLog, OutputCapture } from './output-capture.ts';

export interface ProgramOutcome {
  stdout: string;
  stderr: string;
  /** Null when a signal ended it. */
  exitCode: number | null;
  /** What went wrong, with the tail of stderr; absent when the program exited with 0 of its own accord. */
  problem?: string;
  /** Set if it was ended from outside, and so did not get to say how far it had come. */
  doubt?: 'lost';
}

/** How long the children of an exited program get to flush their output, or to detach. */
const LINGER_MS = 1000;
const STDERR_TAIL_LENGTH = 1500;

/**
 * Runs a program to its end, or until the step is aborted and its whole tree is gone.
 *
 * @throws StepError with code `unsent` if it cannot be started.
 */
export const runProgram = (command: Command, context: StepContext): Promise<ProgramOutcome> =>
  Intake.during(context.signal, (intake) => runAndCapture(command, context, intake));

async function runAndCapture(command: Command, context: StepContext, intake: Intake): Promise<ProgramOutcome> {
  const tethered = await start(command, context);
  const { child } = tethered;
  const [stdout, stderr, log] = [new OutputCapture(), new OutputCapture(), new LineLog(context)];
  const closed = new Promise<void>((resolve) => child.once('close', resolve));

  let onAbort = () => {};
  const interruption = await new Promise<string | undefined>((resolve) => {
    const capture = (into: OutputCapture) => (chunk: Buffer) => {
      into.add(chunk);
      if (into.overflowed) resolve(tooMuchOutput(command));
    };
    holdBackOutput(child, intake);
    child.stdout?.on('data', capture(stdout)).on('data', (chunk) => command.onStdout?.(chunk));
    child.stderr
      ?.on('data', capture(stderr))
      .on('data', (chunk) => log.add(chunk))
      .on('data', (chunk) => command.onStderr?.(chunk));
    // A program is free not to read its input.
    child.stdin?.on('error', () => {}).end(command.stdin);
    child.once('exit', () => resolve(undefined));
    onAbort = () => resolve(messageOf(context.signal.reason));
    context.signal.addEventListener('abort', onAbort);
  });
  context.signal.removeEventListener('abort', onAbort);

  let leftovers = 0;
  if (interruption === undefined) {
    await linger(tethered, closed);
    leftovers = await tethered.release();
  } else {
    await tethered.end();
    await linger(tethered, closed, { forGroup: false });
  }
  abandonPipes(child);
  log.end();
  if (leftovers > 0) context.log(`Ended what ${command.name} left running. Start a daemon with setsid to keep it.`);

  if (stdout.overflowed || stderr.overflowed) {
    return { stdout: '', stderr: '', exitCode: child.exitCode, problem: tooMuchOutput(command), doubt: 'lost' };
  }
  const outcome = { stdout: stdout.text(), stderr: stderr.text(), exitCode: child.exitCode };
  const problem = interruption ?? exitProblem(command, child);
  if (problem === undefined) return outcome;
  const tail = tailOf(outcome.stderr.trim(), STDERR_TAIL_LENGTH, context.mask);
  return { ...outcome, problem: tail ? `${problem}\n${tail}` : problem, ...(child.signalCode && { doubt: 'lost' }) };
}

/** A program blocks on its full pipe while the worker has no room. What an exited one has left there is always read. */
function holdBackOutput(child: ChildProcess, intake: Intake): void {
  const pipes = [child.stdout, child.stderr] as Socket[];
  const resume = () => pipes.map((pipe) => pipe.resume());
  child.once('exit', resume);
  for (const pipe of pipes) {
    pipe.on('data', (chunk: Buffer) => {
      intake.add(chunk.length).then(resume, resume);
      if (intake.mustWait && child.exitCode === null && child.signalCode === null) pipe.pause();
    });
  }
}

async function start(command: Command, context: StepContext): Promise<TetheredProcess> {
  const { program, args, cwd, stdin } = command;
  const env = { ...command.env, PWD: cwd, PAWL_ONCE_KEY: context.once?.key };
  context.signal.throwIfAborted();
  await context.aboutToAct?.();
  await context.once?.intend();
  try {
    context.signal.throwIfAborted();
    const tethered = spawnTethered(program, args, { cwd, env, stdio: [stdin ? 'pipe' : 'ignore', 'pipe', 'pipe'] });
    if (tethered.child.pid !== undefined) return tethered;
    const [error] = await once(tethered.child, 'error');
    await tethered.release();
    throw error;
  } catch (error) {
    throw startFailure(command, error);
  }
}

/** Waits for the pipes to close and the process group to empty, which as a rule they already have. */
async function linger(tethered: TetheredProcess, closed: Promise<void>, { forGroup = true } = {}): Promise<void> {
  const deadline = performance.now() + LINGER_MS;
  let timer: NodeJS.Timeout | undefined;
  const timeUp = new Promise((resolve) => {
    timer = setTimeout(resolve, LINGER_MS);
  });
  // After a stall, timers fire ahead of reads, so one more turn picks up what is still in the pipes.
  await Promise.race([closed, timeUp.then(() => nextTurn())]);
  clearTimeout(timer);
  while (forGroup && tethered.groupIsAlive() && performance.now() < deadline) await sleep(10);
}

/** A daemon may still hold the pipes. They are drained rather than closed, which would kill it with SIGPIPE. */
function abandonPipes({ stdout, stderr }: ChildProcess): void {
  for (const pipe of [stdout, stderr] as Socket[]) {
    if (!pipe.destroyed) pipe.removeAllListeners('data').resume().unref();
  }
}

function exitProblem({ name }: Command, { exitCode, signalCode }: ChildProcess): string | undefined {
  if (exitCode === 0) return undefined;
  return signalCode ? `Signal ${signalCode} killed ${name}.` : `Got exit code ${exitCode} from ${name}.`;
}

const tooMuchOutput = ({ name }: Command) =>
  `Got more than ${megabytes(LIMITS.valueBytes)} of output from ${name}. Have it write to a file, and print the path.`;

export function lastLine(stdout: string): string {
  const text = stdout.trimEnd();
  return text.slice(text.lastIndexOf('\n') + 1);
}
