import { setTimeout as sleep } from 'node:timers/promises';
import type { Pawl } from '../../../src/client/index.ts';
import { eventually } from '../eventually.ts';
import type { TestProject } from '../project.ts';
import type { Mishap } from './board.ts';
import type { Fault, Kind, Moment } from './deck.ts';
import { LATEST_MS } from './definition.ts';
import type { Lane } from './lane.ts';
import type { SecondWorker } from './second-worker.ts';

/** How far the faults for one kind of step may run ahead of those for another. */
const LEAD = 90;
/** This many of a lane's next faults wait for their moment, so a post often meets one, and not always. */
const ARMED = 4;
/** About as long as pawl takes to record an answer. */
const AFTER_MS = 60;

/** The faults that the board itself delivers. */
const ANSWERS: Partial<Record<Kind, Mishap['answer']>> = {
  cut: 'drop',
  reused: 'drop',
  silence: 'none',
  gateway: 502,
  late: 504,
  refusal: 422,
};

interface Targets {
  project: TestProject;
  pawl: Pawl;
  second: SecondWorker;
}

/** Delivers each fault of a deck when a run next comes to the moment that the fault names. */
export class Saboteur {
  readonly delivered: Fault[] = [];
  readonly #targets: Targets;
  readonly #deck: Fault[];
  readonly #total: number;
  /** What is about to be killed or stopped, or is not back yet. */
  readonly #taken = new Set<string>();
  readonly #recoveries: Promise<unknown>[] = [];
  #isCalledOff = false;

  constructor(targets: Targets, deck: Fault[]) {
    this.#targets = targets;
    this.#deck = [...deck];
    this.#total = deck.length;
  }

  /** Waits until a fault is due in this lane. False when all have been delivered. */
  async needs(lane: Lane): Promise<boolean> {
    const isDone = () => this.#isCalledOff || this.delivered.length === this.#total;
    await eventually(() => isDone() || this.#dueIn(lane).length > 0, { timeoutMs: 3_600_000 });
    return !isDone();
  }

  /** Delivers no more, and resolves when all that was killed is back. */
  async callOff(): Promise<void> {
    this.#isCalledOff = true;
    await Promise.all(this.#recoveries);
  }

  /** A fault that finds nothing to hit goes back into the deck. */
  async interfere(lane: Lane, moment: Moment): Promise<Mishap | undefined> {
    const fault = this.#dueIn(lane)
      .slice(0, ARMED)
      .find((next) => next.moment === moment);
    if (!fault) return undefined;
    this.#deck.splice(this.#deck.indexOf(fault), 1);
    const answer = ANSWERS[fault.kind];
    if (answer) {
      this.delivered.push(fault);
      return { answer, showsAfterMs: fault.kind === 'late' ? ((1 + fault.lateness) / 2) * LATEST_MS : undefined };
    }

    const victim = victimOf(fault, lane);
    this.#taken.add(victim);
    if (moment === 'before') await sleep(fault.lateness * lane.board.leadMs());
    if (moment === 'after') await sleep(fault.lateness * AFTER_MS);
    const hit = this.#isCalledOff ? undefined : await this.#strike(fault, lane);
    if (hit) this.delivered.push(fault);
    else this.#deck.unshift(fault);
    this.#recoveries.push(Promise.resolve(hit?.recovery).then(() => this.#taken.delete(victim)));
    // Or the answer would be there before the stop.
    return hit && fault.kind === 'stopNow' ? { answer: 'none' } : undefined;
  }

  #dueIn(lane: Lane): Fault[] {
    const isDue = (fault: Fault) => fault.style === lane.style && !this.#taken.has(victimOf(fault, lane));
    return this.#deck.slice(0, LEAD).filter(isDue);
  }

  async #strike({ kind }: Fault, lane: Lane): Promise<{ recovery?: Promise<unknown> } | undefined> {
    const { project, pawl, second } = this.#targets;
    const { board, browser, runId } = lane;
    if (!board.isInUse()) return undefined;
    if (kind === 'second') return { recovery: second.restart() };
    if (kind === 'worker' || kind === 'server') {
      const readyPid = async () => (await project.status())?.[`${kind}Pid`];
      const pid = await readyPid();
      if (pid === undefined) return undefined;
      process.kill(pid, 'SIGKILL');
      return { recovery: eventually(async () => ((await readyPid()) ?? pid) !== pid, { intervalMs: 250 }) };
    }
    if (kind === 'stop' || kind === 'stopNow') {
      if (runId === undefined) return undefined;
      // The run may have just ended, or the server be down.
      return pawl.stopRun(runId, { now: kind === 'stopNow' }).then(
        () => ({}),
        () => undefined,
      );
    }
    if (!browser?.proxy.isLinked()) return undefined;
    // Its port may stay taken for a moment.
    if (kind === 'chrome') return { recovery: eventually(browser.chrome.restart) };
    browser.proxy.cut();
    return {};
  }
}

function victimOf({ kind }: Fault, { id, runId }: Lane): string {
  if (kind === 'stop' || kind === 'stopNow') return `the run ${runId}`;
  return kind === 'chrome' || kind === 'cdp' ? `the browser of ${id}` : kind;
}
