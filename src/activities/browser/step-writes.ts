import { setTimeout as sleep } from 'node:timers/promises';
import { formatDuration } from '../../plan/duration.ts';
import type { Doubt } from '../../plan/step-outcome.ts';
import { isLoggedOutUrl } from '../../project/chrome/login-state.ts';
import { isSameSite } from '../../project/chrome/same-site.ts';
import { poll } from '../../project/system/poll.ts';
import { concernsLogin, isLoginUrl } from '../login-page.ts';
import { saysNo } from '../says-no.ts';
import type { StepContext } from '../step-runner.ts';
import { headOf, jsonOrNull } from '../value-text.ts';
import { calledOffAmong } from './called-off.ts';
import { addressOf, isWaiting, NEVER_CONNECTED, type Outgoing } from './gate/requests.ts';
import type { OwnTab } from './own-tab.ts';
import { isReacting, REACTION_MS } from './page-reaction.ts';

/** How long a write is waited for that may be a long poll. */
const GLANCE_MS = 1000;
const EXCERPT_CHARS = 300;

/** What the step was to send did not go, got no answer, or got one that says no. */
export class WriteError extends Error {
  override readonly name = 'WriteError';
}

/** One step's use of the gate: what its input made the page send, and what follows from that. */
export class StepWrites {
  readonly #tab: OwnTab;
  readonly #context: StepContext;
  readonly #seen: Outgoing[] = [];
  /** The writes to another site than that of the page which sent them. */
  readonly #thirdParty = new Set<Outgoing>();
  #watching = false;
  #blocking: boolean;

  constructor(tab: OwnTab, context: StepContext) {
    this.#tab = tab;
    this.#context = context;
    this.#blocking = context.rehearse;
  }

  /** The writes that went, or may have. */
  get sent(): Outgoing[] {
    return this.#seen.filter(({ passage }) => passage !== 'blocked' && passage !== 'held');
  }

  /** Whether a dry run has kept back something that the page may be waiting for. */
  get withheld(): boolean {
    return this.#seen.some(({ passage, kind }) => passage === 'blocked' && kind !== 'beacon');
  }

  /** What a dry run has kept back, a line for each address. */
  get blocked(): string[] {
    return [...new Set(this.#seen.filter(({ passage }) => passage === 'blocked').map(describeWrite))];
  }

  /** Gets leave to act, and has the gate watch the page. Await this ahead of every input. */
  async prepare(): Promise<void> {
    if (this.#watching) return;
    await this.#context.aboutToAct?.();
    await this.#watch();
  }

  /** From here on no write goes, as in a dry run. */
  async block(): Promise<void> {
    const { gate, page } = this.#tab;
    this.#blocking = true;
    await gate.open(page.frames().map((frame) => frame.url()));
    await this.#watch();
  }

  async #watch(): Promise<void> {
    const onWrite = (write: Outgoing) => this.#note(write);
    const readsJson = this.#context.once !== undefined;
    await this.#tab.gate.watch({ verdict: this.#blocking ? 'block' : 'pass', readsJson, onWrite });
    this.#watching = true;
  }

  /**
   * Waits for the answers to the last input, ahead of leaving the page or ending the step.
   * @param confirmed An action has since seen what it waited for, so a request that stays open is no cause for doubt.
   * @throws WriteError
   */
  async settle(timeoutMs: number, confirmed: boolean): Promise<void> {
    const { gate, link } = this.#tab;
    if (!gate.touched || this.#context.rehearse) return;
    if (!confirmed) await sleep(Math.max(0, gate.inputAt + REACTION_MS - performance.now()));
    // What a page sends as it loads is no answer to the input, and what the page before it sent is heard of no more.
    const isOwed = ({ kind, startedAt }: Outgoing) =>
      startedAt >= gate.inputAt && (kind === 'page' || (!confirmed && gate.loadedAt < gate.inputAt));
    const isAwaited = (write: Outgoing) =>
      isOwed(write) || performance.now() - (write.passedAt ?? write.startedAt) < GLANCE_MS;
    const open = () =>
      this.#seen.find((write) => write.passage === 'held' && !write.poll && !write.endedAt) ??
      this.#essential().find((write) => isWaiting(write) && isAwaited(write));
    const { onlyReads, once, planVersion, signal } = this.#context;
    const follows = !confirmed && !onlyReads && planVersion !== 1;
    // A proof finds the receipt, and can look while the next page loads.
    const isGoingOn = () => follows && isReacting(this.#tab, this.#essential(), !once?.lookAhead);
    // A write may set out while the page is being asked, so the writes are looked at again.
    const isOver = async () => !open() && !(await isGoingOn()) && !open();
    await poll(() => link.closed.aborted || isOver(), timeoutMs, signal);
    link.closed.throwIfAborted();

    for (const write of this.#essential()) {
      const mishap = this.#mishap(write);
      if (mishap) throw new WriteError(`${describeWrite(write)} ${mishap}.`);
      if (!isWaiting(write) || !isOwed(write)) continue;
      const advice = 'If the page keeps that request open on purpose, add a "waitFor" of what shows success.';
      throw new WriteError(`${describeWrite(write)} had no answer after ${formatDuration(timeoutMs)}. ${advice}`);
    }
  }

  /** The writes and messages of this span of time that may be an effect, which beacons and long polls are not. */
  writtenSince(since: number): { toOwnSite: boolean; any: boolean } {
    // A write passes for a long poll if it follows another to its address, but a poll is not answered at once.
    const isPoll = ({ poll, status, startedAt, heardAt = 0 }: Outgoing) =>
      poll && (status === undefined || heardAt - startedAt > GLANCE_MS);
    const written = this.#seen.filter(
      (write) =>
        write.startedAt >= since &&
        write.kind !== 'beacon' &&
        !isPoll(write) &&
        !NEVER_CONNECTED.test(write.error ?? ''),
    );
    return { toOwnSite: written.some((write) => !this.#thirdParty.has(write)), any: written.length > 0 };
  }

  /** Waits a little for the site to take what is under way, such as an autosave. */
  async lull(): Promise<void> {
    await poll(() => !this.#essential().some(isWaiting), GLANCE_MS, this.#context.signal);
  }

  /** Tells of a write of this span of time that the page ended unanswered. */
  whyCalledOff(since: number, isCommit: boolean): string | undefined {
    const writes = this.#causedSince(since);
    // Trackers are cut off whenever a page is left. So only a form or a commit's first write to the site must outlast it.
    const effect = writes.find((write) => write.kind === 'page' || (isCommit && !this.#thirdParty.has(write)));
    const write = calledOffAmong(writes, effect, this.#tab.gate.loadedAt);
    const advice = 'If the page does that on purpose, add a "waitFor" of what shows success.';
    return write && `${describeWrite(write)} was called off by the page before it had an answer. ${advice}`;
  }

  /** Whether the site has answered any write of this span of time without an error. */
  wasAnswered(since: number): boolean {
    return this.#causedSince(since).some(({ status }) => status !== undefined && status < 400);
  }

  /** How the site said no to a write of this span of time, unless it then took the same again. */
  denial(since: number, kinds: Outgoing['kind'][] = ['page', 'request']): string | undefined {
    const latest = new Map(this.#causedSince(since).map((write) => [`${addressOf(write)} ${write.body}`, write]));
    const denials = [...latest.values()].flatMap((write) => {
      const denial = kinds.includes(write.kind) && this.#denialOf(write);
      return denial ? [`${describeWrite(write)} ${denial}`] : [];
    });
    return denials[0];
  }

  #causedSince(since: number): Outgoing[] {
    const { loadedAt } = this.#tab.gate;
    // What the next page sends as it loads is no answer to the input.
    const isCaused = ({ startedAt, kind }: Outgoing) =>
      startedAt >= since && (kind === 'page' || loadedAt < since || startedAt < loadedAt);
    return this.#essential().filter(isCaused);
  }

  #denialOf({ url, status = 0, location, json }: Outgoing): string | undefined {
    const { target, mask } = this.#context;
    if (status >= 400) return `was answered with HTTP ${status}.`;
    if (json !== undefined && saysNo(jsonOrNull(json))) return `was answered with ${headOf(json, EXCERPT_CHARS, mask)}`;
    const isLogin = (address: string) =>
      isLoginUrl(address) || (target?.login !== undefined && isLoggedOutUrl(target.login, address));
    const isSentToLogin =
      status >= 300 && location !== undefined && isLogin(location) && !isLogin(url) && !concernsLogin(url);
    return isSentToLogin ? 'was sent on to a login page.' : undefined;
  }

  /** Why the step may have acted, should it fail now. */
  doubt(): Doubt | undefined {
    const isLost = (write: Outgoing) =>
      write.kind !== 'message' &&
      (write.status === undefined || (!write.endedAt && write.kind !== 'beacon') || this.#mishap(write) !== undefined);
    if (this.sent.some(isLost)) return 'lost';
    return this.sent.length > 0 ? 'wrote' : undefined;
  }

  /** The writes that were sent, for a failure's message: a line for each address and outcome. */
  describe(): string[] {
    const outcome = (write: Outgoing) =>
      this.#mishap(write) ??
      (write.status ? `was answered with HTTP ${write.status}` : write.kind === 'message' ? 'went' : 'had no answer');
    return [...new Set(this.sent.map((write) => `${describeWrite(write)} ${outcome(write)}`))];
  }

  warnings(): string[] {
    const { connections } = this.#tab.gate;
    const escaped = this.sent.filter(({ kind, status, relayed }) => kind === 'message' || (status && !relayed));
    const warnings = [
      ...(this.#context.rehearse ? escaped : []).map((write) => `The dry run could not block ${describeWrite(write)}.`),
      ...this.#essential()
        .filter((write) => connections.wasResent(write))
        .map((write) => `${describeWrite(write)} ${this.#mishap(write)}.`),
    ];
    if (connections.refused && this.sent.length > 0) {
      warnings.push('This Chrome does not open chrome://net-internals, so pawl cannot keep it from sending twice.');
    }
    return [...new Set(warnings)];
  }

  #note(write: Outgoing): void {
    this.#seen.push(write);
    if (write.kind !== 'page' && !isSameSite(write.url, this.#tab.page.url())) this.#thirdParty.add(write);
  }

  /** The writes whose fate decides the step's. Beacons, long polls and trackers fail on many a page that works. */
  #essential(): Outgoing[] {
    const asked = this.#seen.filter(
      ({ kind, poll, passage }) => (kind === 'page' || (kind === 'request' && !poll)) && passage !== 'blocked',
    );
    const own = asked.filter((write) => !this.#thirdParty.has(write));
    return own.length > 0 ? own : asked.filter(({ error = '' }) => !NEVER_CONNECTED.test(error));
  }

  #mishap(write: Outgoing): string | undefined {
    if (this.#tab.gate.connections.wasResent(write)) {
      return 'lost an HTTP/2 connection that it shared, and Chrome sent it again, so the site may have it twice';
    }
    if (write.status === 502 || write.status === 504) return `was answered by a gateway, with HTTP ${write.status}`;
    return write.error && `got no whole answer (${write.error})`;
  }
}

const describeWrite = (write: Outgoing) =>
  write.kind === 'message' ? `a WebSocket message to ${addressOf(write)}` : `${write.method} ${addressOf(write)}`;
