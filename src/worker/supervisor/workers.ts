import { setTimeout as sleep } from 'node:timers/promises';
import { ORDERS, type RunningStep } from '../../project/supervisor/messages.ts';
import { isAlive } from '../../project/system/is-alive.ts';
import type { Child } from './child.ts';
import { KeptProcess, type ProcessSpec } from './kept-process.ts';

const GUEST_POLL_MS = 100;

interface Leaver {
  child: Child;
  steps: RunningStep[];
  isCut: boolean;
  /** Kills it, unless it says in time what it is finishing. */
  deadline?: NodeJS.Timeout;
}

/** The worker that takes work, and those before it that are still finishing their steps. */
export class Workers {
  readonly current: KeptProcess;
  /** By pid, oldest first. */
  readonly #leavers = new Map<number, Leaver>();
  /** What each `pawl worker` that has heard of `pawl down` has left, by pid. */
  readonly #guests = new Map<number, RunningStep[]>();
  readonly #graceMs: number;
  readonly #log: (line: string) => void;

  constructor(spec: ProcessSpec, log: (line: string) => void) {
    this.current = new KeptProcess(spec, log);
    this.#graceMs = spec.graceMs;
    this.#log = log;
  }

  get finishing(): RunningStep[] {
    return [...[...this.#leavers.values()].map(({ steps }) => steps), ...this.#guests.values()].flat();
  }

  /** Starts a new worker at once, while the current one finishes its steps. */
  replace(): void {
    this.#dismiss(ORDERS.handOver);
  }

  /** Cuts off every step. Unless `stop` was called, a new worker starts. */
  cut(): void {
    this.#dismiss(ORDERS.cut);
    for (const leaver of this.#leavers.values()) this.#order(leaver, ORDERS.cut);
    this.#guests.clear();
  }

  /** Resolves once every worker has finished its steps and ended. */
  async stop(): Promise<void> {
    // The steps of an earlier worker need this one for the ledger.
    if (this.finishing.length > 0 && !this.current.problem) await this.current.whenReady().catch(() => {});
    this.#dismiss(ORDERS.finish);
    await this.current.stop();
    await Promise.all([...this.#leavers.values()].map(({ child }) => child.ended));
    while ([...this.#guests.keys()].some(isAlive)) await sleep(GUEST_POLL_MS);
  }

  noteGuest(pid: number, steps: RunningStep[]): void {
    this.#guests.set(pid, steps);
  }

  noteFinishing(pid: number, steps: RunningStep[]): void {
    // Somebody else has told it to end, and work must not wait for its steps.
    if (pid === this.current.pid && steps.length > 0) this.replace();
    const leaver = this.#leavers.get(pid);
    if (!leaver || leaver.isCut) return;
    leaver.steps = steps;
    clearTimeout(leaver.deadline);
  }

  /** Resolves once the workers that left before this one have ended. */
  async outlast(pid: number): Promise<void> {
    const earlier = [...this.#leavers.values()].slice(0, Math.max(0, [...this.#leavers.keys()].indexOf(pid)));
    await Promise.all(earlier.map(({ child }) => child.ended));
  }

  #dismiss(order: NodeJS.Signals): void {
    const child = this.current.letGo();
    const pid = child?.pid;
    if (!child || pid === undefined) return;
    const leaver: Leaver = { child, steps: [], isCut: false };
    this.#leavers.set(pid, leaver);
    this.#order(leaver, order);
    void child.ended.then(() => {
      clearTimeout(leaver.deadline);
      this.#leavers.delete(pid);
      this.#log(`The worker with pid ${pid} has ended`);
    });
  }

  #order(leaver: Leaver, order: NodeJS.Signals): void {
    if (leaver.isCut) return;
    leaver.isCut = order === ORDERS.cut;
    leaver.steps = [];
    leaver.child.kill(order);
    clearTimeout(leaver.deadline);
    leaver.deadline = setTimeout(() => leaver.child.kill('SIGKILL'), this.#graceMs);
  }
}
