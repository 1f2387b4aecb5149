import { EventEmitter, once } from 'node:events';
import { messageOf } from '../../protocol/errors.ts';
import { appendLog } from './bounded-log.ts';
import { type Child, type Command, type ProcessExit, startChild } from './child.ts';

export interface ProcessSpec {
  name: string;
  logFile: string;
  /** How long the process may take to end after SIGTERM. */
  graceMs: number;
  /** Says what to start, anew for each start. It throws if the process cannot be started. */
  command(): Promise<Command>;
  /** The line that the process prints when it serves. */
  readyLine: RegExp;
  /** Finishes the set-up after `readyLine`, before anybody may use the process. */
  prepare?(): Promise<void>;
  /** The cause of a failure and the next step, from the last of its output. */
  explain(output: string): string;
}

const START_TIMEOUT_MS = 90_000;
/** A process that ends by itself sooner than this after it was ready has failed to start. */
const STEADY_MS = 10_000;
const FAILURES_BEFORE_TELLING = 3;
const MAX_BACKOFF_MS = 30_000;
const TAIL_CHARS = 16_000;

/** Keeps one process alive: restarts it at once if it is killed, and ever more slowly if it keeps failing. */
export class KeptProcess {
  /** Why the process keeps dying. It is cleared when the process is ready again. */
  problem: string | undefined;
  #child: Child | undefined;
  #ready = false;
  #replacing = false;
  #letGo: (() => void) | undefined;
  #stopped = false;
  #failures = 0;
  #starts = 0;
  readonly #events = new EventEmitter().setMaxListeners(0);
  readonly #keeping: Promise<void>;
  readonly #spec: ProcessSpec;
  readonly #log: (line: string) => void;

  constructor(spec: ProcessSpec, log: (line: string) => void) {
    this.#spec = spec;
    this.#log = log;
    this.#keeping = this.#keep();
  }

  /** Undefined unless the process is ready. */
  get pid(): number | undefined {
    return this.#ready && !this.#replacing ? this.#child?.pid : undefined;
  }

  /** Waits until the process is ready, or throws `problem`. It retries at once, as the user may have fixed the cause. */
  async whenReady(): Promise<void> {
    // A start that is under way began ahead of any such fix, so its failure does not count.
    const earlierStarts = this.#starts;
    while (this.pid === undefined) {
      if (this.#stopped) throw new Error('pawl is shutting down. Run the command again.');
      this.#events.emit('wake');
      const [problem] = await once(this.#events, 'settled');
      if (problem && this.#starts > earlierStarts) throw new Error(problem);
    }
  }

  /** Ends the process in good order, so that a new one is started from `spec.command()`. */
  replace(): void {
    const child = this.#child;
    if (!child || this.#replacing) return;
    this.#replacing = true;
    child.kill('SIGTERM');
    const timer = setTimeout(() => child.kill('SIGKILL'), this.#spec.graceMs);
    void child.ended.then(() => clearTimeout(timer));
  }

  /** Leaves the process to the caller, who must end it, and starts a new one without waiting for that. */
  letGo(): Child | undefined {
    const child = this.#child;
    this.#child = undefined;
    this.#ready = this.#replacing = false;
    this.#letGo?.();
    return child;
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    this.replace();
    this.#events.emit('wake');
    this.#events.emit('settled');
    await this.#keeping;
  }

  async #keep(): Promise<void> {
    while (!this.#stopped) {
      this.#starts += 1;
      const failure = await this.#runOnce().catch(messageOf);
      this.#failures = failure === undefined ? 0 : this.#failures + 1;
      if (failure !== undefined) this.#log(`${this.#spec.name} failed: ${failure}`);
      if (this.#failures < FAILURES_BEFORE_TELLING || this.#stopped) continue;
      this.problem = `${this.#spec.name} cannot start: ${failure}`;
      this.#events.emit('settled', this.problem);
      const backoffMs = Math.min(MAX_BACKOFF_MS, 1000 * 2 ** (this.#failures - FAILURES_BEFORE_TELLING));
      await once(this.#events, 'wake', { signal: AbortSignal.timeout(backoffMs) }).catch(() => {});
    }
  }

  /** Yields what went wrong, or undefined if the process served until something ended it. */
  async #runOnce(): Promise<string | undefined> {
    const { name, logFile, readyLine } = this.#spec;
    const command = await this.#spec.command();
    if (this.#stopped) return undefined;

    let output = '';
    let announced = false;
    let readyAt: number | undefined;
    let givenUp: string | undefined;
    const giveUp = (reason: string) => {
      givenUp = reason;
      child.kill('SIGKILL');
    };
    const becomeReady = async () => {
      await this.#spec.prepare?.();
      if (this.#child !== child) return;
      clearTimeout(startTimer);
      readyAt = Date.now();
      this.#ready = true;
      this.problem = undefined;
      this.#log(`${name} is ready, pid ${child.pid}`);
      this.#events.emit('settled');
    };
    const child = startChild(command, (text) => {
      appendLog(logFile, text);
      output = (output + text).slice(-TAIL_CHARS);
      if (announced || !readyLine.test(output)) return;
      announced = true;
      becomeReady().catch((error: unknown) => giveUp(messageOf(error)));
    });
    const startTimer = setTimeout(giveUp, START_TIMEOUT_MS, `it was not ready after ${START_TIMEOUT_MS / 1000} s.`);
    this.#child = child;

    const exit = await new Promise<ProcessExit | undefined>((resolve) => {
      this.#letGo = () => resolve(undefined);
      void child.ended.then(resolve);
    });
    clearTimeout(startTimer);
    if (!exit) return undefined;
    const replacing = this.#replacing;
    this.#child = undefined;
    this.#ready = this.#replacing = false;
    this.#log(`${name} ended with ${describe(exit)}`);
    const served = readyAt !== undefined && (exit.signal === 'SIGKILL' || Date.now() - readyAt > STEADY_MS);
    if (replacing || served) return undefined;
    return `${givenUp ?? this.#spec.explain(output.trim() || `it ended with ${describe(exit)}`)} Its log is ${logFile}`;
  }
}

const describe = ({ code, signal }: ProcessExit) => signal ?? `exit status ${code}`;

/** The last line that reports an error, since stack traces and usage texts follow the cause. */
export function tellingLine(output: string): string {
  const lines = output.split('\n');
  return (lines.findLast((line) => /^(\w*error|panic|fatal)\b/i.test(line)) ?? lines.at(-1) ?? '').slice(0, 500);
}
