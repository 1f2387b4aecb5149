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
  /** Kills the worker, unless it says in time which steps it is finishing. */
  deadline?: NodeJS.Timeout;
}

/** The worker that takes work, and those before it that are still finishing their steps. */
export class Workers {
  readonly current: KeptProcess;
  /** The workers that were told to end and have not yet, by pid, oldest first. */
  readonly #leavers = new Map<number, Leaver>();
  /** The steps left to each worker that a person started with `pawl worker`, by pid, during `pawl down`. */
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
    // The current worker must come up, since it serves the ledger for the steps of earlier ones.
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
    // The worker got a signal from outside. A new one starts now, so that other work need not wait for its steps.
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
