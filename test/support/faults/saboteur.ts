import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '../eventually.ts';
import type { TestProject } from '../project.ts';
import type { Visit } from '../site.ts';
import type { Fault, Moment } from './deck.ts';
import type { Lane } from './lane.ts';

/** How far the faults for one kind of step may run ahead of those for the other. */
const LEAD = 60;
/** This many of a lane's next faults wait for their moment, so a post often meets one, and not always. */
const ARMED = 4;
/** About as long as pawl takes to record an answer. */
const AFTER_MS = 60;

/** Delivers each fault of a deck when a run next comes to the moment that the fault names. */
export class Saboteur {
  readonly delivered: Fault[] = [];
  readonly #project: TestProject;
  readonly #deck: Fault[];
  readonly #total: number;
  /** What is about to be killed, or is not back yet. */
  readonly #taken = new Set<string>();
  readonly #recoveries: Promise<unknown>[] = [];

  constructor(project: TestProject, deck: Fault[]) {
    this.#project = project;
    this.#deck = [...deck];
    this.#total = deck.length;
  }

  /** Waits until a fault is due in this lane. False when all have been delivered. */
  async needs(lane: Lane): Promise<boolean> {
    const isDone = () => this.delivered.length === this.#total;
    await eventually(() => isDone() || this.#dueIn(lane).length > 0, { timeoutMs: 3_600_000 });
    return !isDone();
  }

  /** Resolves when all that was killed is back. */
  async recovered(): Promise<void> {
    await Promise.all(this.#recoveries);
  }

  /** Yields whether the request is to get no answer. A fault that finds nothing to hit goes back into the deck. */
  async interfere(lane: Lane, moment: Moment, visit: Visit): Promise<boolean> {
    const fault = this.#dueIn(lane)
      .filter((next) => !this.#taken.has(victimOf(next, lane)))
      .slice(0, ARMED)
      .find((next) => next.moment === moment);
    if (!fault) return false;
    this.#deck.splice(this.#deck.indexOf(fault), 1);
    if (fault.kind === 'cut' || fault.kind === 'silence') {
      if (fault.kind === 'cut') visit.drop();
      this.delivered.push(fault);
      return true;
    }

    const victim = victimOf(fault, lane);
    this.#taken.add(victim);
    if (moment === 'before') await sleep(fault.lateness * lane.board.leadMs());
    if (moment === 'after') await sleep(fault.lateness * AFTER_MS);
    const hit = await this.#strike(fault, lane);
    if (hit) this.delivered.push(fault);
    else this.#deck.unshift(fault);
    this.#recoveries.push(Promise.resolve(hit?.recovery).then(() => this.#taken.delete(victim)));
    return false;
  }

  #dueIn(lane: Lane): Fault[] {
    return this.#deck.slice(0, LEAD).filter(({ via }) => via === lane.via);
  }

  async #strike({ kind }: Fault, { board, browser }: Lane): Promise<{ recovery?: Promise<unknown> } | undefined> {
    if (kind === 'worker' || kind === 'server') {
      const readyPid = async () => (await this.#project.status())?.[`${kind}Pid`];
      const pid = await readyPid();
      if (pid === undefined || !board.isInUse()) return undefined;
      process.kill(pid, 'SIGKILL');
      return { recovery: eventually(async () => ((await readyPid()) ?? pid) !== pid, { intervalMs: 250 }) };
    }
    if (!board.isInUse() || !browser?.proxy.isLinked()) return undefined;
    // Its port may stay taken for a moment.
    if (kind === 'chrome') return { recovery: eventually(browser.chrome.restart) };
    browser.proxy.cut();
    return {};
  }
}

function victimOf({ kind }: Fault, lane: Lane): string {
  return kind === 'chrome' || kind === 'cdp' ? `the browser of ${lane.id}` : kind;
}
