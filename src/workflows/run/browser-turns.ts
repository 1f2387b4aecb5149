import { isWait, type Task } from '../../plan/machine/effects.ts';
import type { PendingTask } from '../../plan/machine/machine.ts';
import type { Machine, Thread } from '../../plan/machine/state.ts';
import type { RunSetting } from '../../protocol/activity-types.ts';
import type { LeaseTicket } from '../../protocol/lease.ts';
import { engine } from '../activities.ts';

/** The longest pause through which a run keeps the browser. */
const SHORT_PAUSE_MS = 5000;
/** A terminated lease grants nothing until somebody asks again. */
const ASK_AGAIN_MS = 20_000;

export interface BrowserAccess {
  lease?: { profile: string; ticket: LeaseTicket; granted: boolean; askedAt: number };
  /** Threads that are in the middle of using the tab. Each is inside the one before. */
  turns: string[];
  tickets: number;
}

export function platformOf(task: Task): string | undefined {
  if (task.kind === 'close-tab') return task.platform;
  return task.kind === 'step' ? task.call.platform : undefined;
}

/**
 * Lets one browser step through at a time: between runs by the profile's lease, within the run by turns. Against
 * deadlock the run holds one lease at most, and gives it up whenever all it does is wait.
 */
export class BrowserTurns {
  readonly #access: BrowserAccess;
  readonly #setting: RunSetting;
  readonly #machine: Machine;
  readonly #track: (call: Promise<unknown>) => void;
  #changing = false;

  constructor(access: BrowserAccess, setting: RunSetting, machine: Machine, track: (call: Promise<unknown>) => void) {
    this.#access = access;
    this.#setting = setting;
    this.#machine = machine;
    this.#track = track;
  }

  /** The task that may start now, if any; otherwise takes the next step towards one. Call it while none runs. */
  admit(wanting: PendingTask[]): PendingTask | undefined {
    const access = this.#access;
    if (this.#changing || (wanting.length === 0 && !access.lease)) return undefined;
    const busy = Object.values(this.#machine.state.threads).filter((thread) => this.#isBusy(thread));
    access.turns = access.turns.filter((turn) => busy.some(({ id }) => isWithin(id, turn)));
    const next = wanting.find(({ thread }) => access.turns.every((turn) => isWithin(thread, turn)));
    const platform = next && platformOf(next.task);
    const profile = platform === undefined ? undefined : this.#setting.profiles[platform];
    const { lease } = access;

    if (!next || platform === undefined || profile === undefined) {
      if (lease && (busy.length === 0 || !lease.granted)) this.#change(this.release());
    } else if (lease && lease.profile !== profile) {
      this.#change(this.release());
    } else if (lease?.granted) {
      if (!access.turns.includes(next.thread)) access.turns.push(next.thread);
      return next;
    } else if (!lease || Date.now() >= this.nextWake()) {
      this.#change(this.#request(profile, lease?.ticket ?? this.#newTicket(platform)));
    }
    return undefined;
  }

  granted(ticket: string): void {
    if (this.#access.lease?.ticket.ticket === ticket) this.#access.lease.granted = true;
  }

  nextWake(): number {
    const { lease } = this.#access;
    return lease && !lease.granted && !this.#changing ? lease.askedAt + ASK_AGAIN_MS : Number.POSITIVE_INFINITY;
  }

  async release(): Promise<void> {
    const { lease } = this.#access;
    this.#access.lease = undefined;
    if (lease) await engine.changeLease(lease.profile, { kind: 'release', ticket: lease.ticket.ticket });
  }

  async #request(profile: string, ticket: LeaseTicket): Promise<void> {
    const first = !this.#access.lease;
    this.#access.lease = { profile, ticket, granted: false, askedAt: Date.now() };
    const [holder] = (await engine.changeLease(profile, { kind: 'request', ticket })).line;
    if (holder?.ticket === ticket.ticket) this.granted(ticket.ticket);
    else if (first) {
      const text = `for the browser of "${ticket.platform}", which run ${holder?.runId} is using`;
      this.#machine.log.push({ time: new Date().toISOString(), event: 'waiting', text });
    }
  }

  #newTicket(platform: string): LeaseTicket {
    const { runId, chain } = this.#machine.state.facts;
    return { runId, chain, ticket: `${chain}/${++this.#access.tickets}`, platform, since: new Date().toISOString() };
  }

  #change(change: Promise<void>): void {
    this.#changing = true;
    this.#track(
      change.finally(() => {
        this.#changing = false;
      }),
    );
  }

  #isBusy({ event, parked, waiting }: Thread): boolean {
    if (!waiting) return event !== undefined && !parked;
    const { effect } = waiting;
    if (!isWait(effect)) return true;
    return (
      effect.kind === 'timer' && !effect.forRate && !effect.forCheck && effect.until - Date.now() <= SHORT_PAUSE_MS
    );
  }
}

/** A thread's id starts with its parent's. */
const isWithin = (thread: string, ancestor: string) => thread === ancestor || thread.startsWith(`${ancestor}/`);
