import {
  ApplicationFailure,
  allHandlersFinished,
  CancellationScope,
  condition,
  defineQuery,
  defineSignal,
  defineUpdate,
  proxySinks,
  setDefaultSignalHandler,
  setHandler,
} from '@temporalio/workflow';
import { without } from '../../plan/keepers/key-transitions.ts';
import type { Reply } from '../../plan/machine/effects.ts';
import { recordOf } from '../../plan/machine/ending.ts';
import { findingsOf } from '../../plan/machine/findings.ts';
import { faultOfText } from '../../plan/machine/foresight.ts';
import { inboxOf } from '../../plan/machine/inbox.ts';
import { leftBehind } from '../../plan/machine/left-behind.ts';
import * as machine from '../../plan/machine/machine.ts';
import { placesOf, workOf } from '../../plan/machine/reuse.ts';
import type { Machine, RunState } from '../../plan/machine/state.ts';
import { waitingItems } from '../../plan/machine/waiting-items.ts';
import type { Plan } from '../../plan/plan.ts';
import { type RunSetting, type RunSinks, SCENE_QUERY, type StagedScene } from '../../protocol/activity-types.ts';
import type { Findings } from '../../protocol/definition.ts';
import type { Answer } from '../../protocol/inbox-kinds.ts';
import { LEASE_GRANTED_SIGNAL } from '../../protocol/lease.ts';
import type { LeftBehind } from '../../protocol/ledger.ts';
import type { Handover } from '../../protocol/retry.ts';
import {
  ANSWER_UPDATE,
  type RunMemo,
  type RunProgress,
  type RunRecord,
  STOP_SIGNAL,
  type StopRequest,
  TRY_TEXT_QUERY,
  UNFIT_TEXT,
} from '../../protocol/run.ts';
import type { Value } from '../../protocol/value.ts';
import { engine } from '../activities.ts';
import { publish } from '../keeper.ts';
import { Alarm } from './alarm.ts';
import { type BrowserAccess, BrowserTurns, platformOf } from './browser-turns.ts';
import { Drain } from './drain.ts';
import { serveExchanges } from './exchange.ts';
import { sizeOf, tooLargeToCarry } from './large-values.ts';
import { isForLedger, performTask, stoppedReply, unguardedStep, wasCutOff } from './perform-task.ts';
import { progressOf } from './progress.ts';
import { StarterLink } from './starter-link.ts';

/** Everything that carries a run into a fresh history. */
export interface RunSnapshot {
  plan: Plan;
  state: RunState;
  setting: RunSetting;
  browser: BrowserAccess;
  /** The labels of steps that must not be repeated, and were begun without being seen to end. */
  cutOff: string[];
  stoppedAt?: number;
  cancelled?: boolean;
}

/** Under `stop --now`, how long the ledger may take over a call. It is what keeps a finished effect from being unknown. */
const LEDGER_GRACE_MS = 10_000;

/** Temporal allows a workflow 2,000 pending activities, and past that fails its tasks for ever. */
const MOST_RUNNING = 1000;

const { runLog } = proxySinks<RunSinks>();

/** Joins the machine to Temporal: its tasks become activities, its waits one timer, and messages its events. */
export class Driver {
  readonly #run: RunSnapshot;
  readonly #machine: Machine;
  readonly #browser: BrowserTurns;
  readonly #alarm = new Alarm(() => this.#wake());
  readonly #drain = new Drain();
  readonly #starter = new StarterLink();
  readonly #running = new Map<string, { pending: machine.PendingTask; scope: CancellationScope; endsAt?: number }>();
  /**
   * The results of local activities, oldest first, each of which gets a round of `drive` to itself. A replay keeps
   * their order, but may hand over several at once that had come one by one, and must lead to the same commands.
   */
  readonly #localResults: { deliver?: () => void }[] = [];
  #ownCalls = 0;
  #resultChars = 0;
  #drawnNodes?: number;
  #woken = false;
  #draining = false;
  #published: RunMemo;

  constructor(run: RunSnapshot, cancelled: Promise<void>) {
    this.#run = run;
    this.#machine = machine.machineAt(run.plan, run.state);
    this.#browser = new BrowserTurns(run.browser, run.setting, this.#machine, (call) => this.#await(call));
    this.#published = this.memo();
    this.#listen();
    void cancelled.then(() => {
      run.cancelled = true;
      this.#stop(false);
    });
  }

  /** Resolves with the run's record, or without one when the run has drained and should continue as new. */
  async drive(): Promise<RunRecord | undefined> {
    for (;;) {
      this.#woken = false;
      machine.advance(this.#machine, Date.now());
      if (machine.isOver(this.#machine)) break;
      const draining = this.#drain.isOn(this.#resultChars);
      this.#draining = draining;
      this.#publish();
      if (this.#run.plan.version > 1) this.#starter.update(this.#published, () => this.progress());
      const graceEnds = this.#cutStepsShort();
      if (!draining) this.#startTasks();
      const patienceEnds = this.#giveUpOnLedger();
      this.#flushLog();
      const isDrained = () => this.#isIdle() && allHandlersFinished();
      if (isDrained()) {
        const excess = tooLargeToCarry(this.#run);
        if (excess === undefined) return undefined;
        machine.abandon(this.#machine, excess);
        break;
      }
      this.#alarm.set(
        Math.min(
          machine.nextWake(this.#machine),
          graceEnds,
          patienceEnds,
          draining ? this.#drain.givesUpAt() : this.#browser.nextWake(),
        ),
      );
      await condition(() => this.#woken || this.#localResults[0]?.deliver !== undefined || isDrained());
      if (!this.#woken && this.#localResults[0]?.deliver) this.#localResults.shift()?.deliver?.();
    }
    this.#flushLog();
    this.#publish();
    this.#alarm.set(Number.POSITIVE_INFINITY);
    await condition(() => this.#ownCalls === 0);
    await this.#browser.release();
    return recordOf(this.#machine);
  }

  memo(): RunMemo {
    const { unsettled, facts } = this.#machine.state;
    return {
      inbox: inboxOf(this.#machine),
      unsettled,
      origin: facts.origin,
      waitingItems: waitingItems(this.#machine),
    };
  }

  handover(isLast: boolean): Handover {
    const inherited = this.#machine.state.inheritance?.cutOff ?? [];
    const underWay = isLast ? workOf(this.#asIfCutOff().cut, false) : [];
    return {
      work: [...workOf(this.#machine, isLast), ...underWay],
      cutOff: [...inherited, ...this.#run.cutOff],
      places: isLast ? placesOf(this.#machine.plan) : undefined,
    };
  }

  findings({ status }: RunRecord): Findings | undefined {
    return findingsOf(this.#machine, status === 'success');
  }

  leftBehind(): LeftBehind {
    return this.#asIfCutOff().changes;
  }

  progress(): RunProgress {
    return progressOf(this.#machine, (id) => this.#running.has(id));
  }

  #asIfCutOff() {
    return leftBehind(this.#machine, (id) => this.#running.has(id));
  }

  #listen(): void {
    setHandler(defineSignal<[StopRequest?]>(STOP_SIGNAL), (request) => this.#stop(request?.now === true));
    setHandler(defineSignal<[string]>(LEASE_GRANTED_SIGNAL), (ticket) => {
      this.#browser.granted(ticket);
      this.#wake();
    });
    setDefaultSignalHandler((name, payload) => {
      machine.signal(this.#machine, name, (payload ?? null) as Value);
      this.#wake();
    });
    serveExchanges(this.#machine, { wake: () => this.#wake(), isDrained: () => !this.#woken && this.#isIdle() });
    const refuseUnlessAwaited = (itemId: string, answer: Answer) => {
      const objection = machine.objectionTo(this.#machine, itemId, answer);
      if (objection) throw ApplicationFailure.nonRetryable(objection);
    };
    setHandler(
      defineUpdate<void, [string, Answer]>(ANSWER_UPDATE),
      (itemId, answer) => {
        // Two answers in one workflow task may both have passed the validator.
        refuseUnlessAwaited(itemId, answer);
        machine.answer(this.#machine, itemId, answer);
        this.#wake();
      },
      {
        validator: (itemId, answer) => {
          refuseUnlessAwaited(itemId, answer);
          const fault = answer.kind === 'approve' && faultOfText(this.#machine, itemId, answer.text);
          if (fault) throw ApplicationFailure.nonRetryable(fault, UNFIT_TEXT);
        },
      },
    );
    setHandler(
      defineQuery<string | null, [string, string]>(TRY_TEXT_QUERY),
      (itemId, text) => faultOfText(this.#machine, itemId, text) ?? null,
    );
    setHandler(defineQuery<StagedScene | null, [string]>(SCENE_QUERY), (token) => {
      const { plan, state, setting } = this.#run;
      const scene = this.#machine.scenes[token] ?? this.#asIfCutOff().cut.scenes[token];
      return scene ? { scene, plan, facts: state.facts, setting } : null;
    });
  }

  /** The run is about to continue as new, and no activity is left to wait for. */
  #isIdle(): boolean {
    return this.#draining && this.#running.size + this.#ownCalls === 0;
  }

  #wake(): void {
    this.#woken = true;
  }

  /** Tracks a call of the driver's own, such as for a lease, which must end before the run does. */
  #await(call: Promise<unknown>): void {
    this.#ownCalls++;
    void call.finally(() => {
      this.#ownCalls--;
      this.#wake();
    });
  }

  #stop(now: boolean): void {
    const { plan, state } = this.#machine;
    if (this.#run.stoppedAt === undefined && !state.ending) {
      this.#run.stoppedAt = Date.now();
      const { runId, chain } = state.facts;
      this.#await(engine.changeDefinition(plan.id, { kind: 'stopping', run: { runId, chain } }));
    }
    machine.stop(this.#machine, now);
    this.#wake();
  }

  #startTasks(): void {
    const unstarted = machine.tasks(this.#machine).filter(({ id }) => !this.#running.has(id));
    const forBrowser = [];
    for (const pending of unstarted) {
      const stopped = stoppedReply(pending.task, this.#machine.state.stop);
      if (stopped) this.#reply(pending, stopped);
      else if (platformOf(pending.task) !== undefined) forBrowser.push(pending);
      else if (this.#running.size < MOST_RUNNING) this.#start(pending);
    }
    if ([...this.#running.values()].some(({ pending }) => platformOf(pending.task) !== undefined)) return;
    const admitted = this.#browser.admit(forBrowser);
    if (admitted) this.#start(admitted);
  }

  #start(pending: machine.PendingTask): void {
    const scope = new CancellationScope();
    this.#running.set(pending.id, { pending, scope });
    const unguarded = unguardedStep(pending.task, this.#run.plan);
    if (unguarded !== undefined) this.#run.cutOff.push(unguarded);
    let queued: { deliver?: () => void } | undefined;
    const onLocalEnd = () => {
      if (this.#run.plan.version === 1) return;
      queued = {};
      this.#localResults.push(queued);
    };
    const deliver = (reply: Reply) => {
      this.#running.delete(pending.id);
      if (!wasCutOff(reply)) this.#run.cutOff = this.#run.cutOff.filter((step) => step !== unguarded);
      this.#resultChars += sizeOf(reply);
      this.#reply(pending, reply);
    };
    void scope
      .run(() => performTask(pending, this.#run, onLocalEnd))
      .then((reply) => {
        if (queued) queued.deliver = () => deliver(reply);
        else deliver(reply);
      });
  }

  #reply(pending: machine.PendingTask, reply: Reply): void {
    machine.replyTo(this.#machine, pending, reply);
    this.#wake();
  }

  /** Cancels the steps whose time after a stop is up, and tells when the next one's will be. */
  #cutStepsShort(): number {
    const { stop } = this.#machine.state;
    let next = Number.POSITIVE_INFINITY;
    if (stop === undefined) return next;
    for (const { pending, scope } of this.#running.values()) {
      if (pending.task.kind !== 'step' || scope.consideredCancelled) continue;
      const endsAt = (this.#run.stoppedAt ?? 0) + (pending.task.call.stopGraceMs ?? Number.POSITIVE_INFINITY);
      if (stop === 'now' || Date.now() >= endsAt) scope.cancel();
      else next = Math.min(next, endsAt);
    }
    return next;
  }

  /** Under `stop --now`, cancels ledger calls that take too long, and tells when the next one will have. */
  #giveUpOnLedger(): number {
    let next = Number.POSITIVE_INFINITY;
    if (this.#machine.state.stop !== 'now') return next;
    for (const running of this.#running.values()) {
      if (!isForLedger(running.pending.task) || running.scope.consideredCancelled) continue;
      running.endsAt ??= Date.now() + LEDGER_GRACE_MS;
      if (Date.now() >= running.endsAt) running.scope.cancel();
      else next = Math.min(next, running.endsAt);
    }
    return next;
  }

  /** Keys that have been settled may linger in the memo: readers ask the ledger anyway, and an update costs history. */
  #publish(): void {
    const memo = this.memo();
    const waits = ({ inbox, waitingItems }: RunMemo) => JSON.stringify([inbox.map(({ id }) => id), waitingItems]);
    if (waits(memo) === waits(this.#published) && without(memo.unsettled, this.#published.unsettled).length === 0)
      return;
    this.#published = memo;
    publish(memo);
  }

  #flushLog(): void {
    const { plan, log, journal, itemNotes } = this.#machine;
    // A plan changes only by growing.
    if (plan.nodes.length !== this.#drawnNodes) runLog.draw(plan);
    this.#drawnNodes = plan.nodes.length;
    if (log.length + journal.length > 0) runLog.append(log.splice(0), journal.splice(0));
    if (itemNotes.length > 0) runLog.itemize(itemNotes.splice(0));
  }
}
