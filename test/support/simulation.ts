import { compilePlan } from '../../src/formats/compile-plan.ts';
import { formatProblem } from '../../src/formats/problem.ts';
import { readDefinition } from '../../src/formats/read-definition.ts';
import { parseSource } from '../../src/formats/source/parse-source.ts';
import { applyKeyChange, freeKey, keyAt } from '../../src/plan/keepers/key-transitions.ts';
import { reserve } from '../../src/plan/keepers/rate-slots.ts';
import { recordOf } from '../../src/plan/machine/ending.ts';
import { inboxOf } from '../../src/plan/machine/inbox.ts';
import { leftBehind } from '../../src/plan/machine/left-behind.ts';
import * as engine from '../../src/plan/machine/machine.ts';
import { inherit, placesOf, workOf } from '../../src/plan/machine/reuse.ts';
import { waitingItems } from '../../src/plan/machine/waiting-items.ts';
import { displayKey } from '../../src/protocol/key-ref.ts';
import { runKeyOf } from '../../src/protocol/run-ref.ts';

/**
 * Drives the machine without Temporal, on a clock of its own and a ledger in memory. A step is `{exec: [ARG…]}`;
 * `respond(args, call)` plays it, by default with its arguments as the value. Runs on one World share its ledger.
 */
export class World {
  now = Date.parse('2030-01-01T00:00:00Z');
  keys = new Map<string, any>();
  /** The arguments of each step that got as far as acting. */
  acted: any[] = [];
  respond: (args: any, call: any) => any = (args) => ({ result: { value: args } });
  tabCloses = true;
  private rate: any = { slots: [] };
  private runs = 0;

  start(yaml: string, { others = {}, version, loginSteps, ...options }: any = {}) {
    const read = (id, text) => readDefinition(parseSource(`${id}.yaml`, text));
    const { plan, problems } = compilePlan(read('main', yaml), {
      purpose: 'run',
      findDefinition: (id) => others[id] && read(id, others[id]),
      definitionIds: () => Object.keys(others),
      readConfig: () => undefined,
      checkScript: () => undefined,
      checkPlatform: () => undefined,
      loginSteps: () => loginSteps,
    });
    if (!plan) throw new Error(problems.map(formatProblem).join('\n'));
    return this.startPlan({ ...plan, version: version ?? plan.version }, options);
  }

  startPlan(plan, { config = {}, retry, from, cutOff = [], ...facts }: any = {}) {
    const runId = `run-${++this.runs}`;
    const startedAt = new Date(this.now).toISOString();
    const defaults = {
      runId,
      chain: runId,
      startedAt,
      dryRun: false,
      budget: plan.budget ?? {},
      input: null,
      previous: null,
    };
    const machine = engine.startMachine(plan, { ...defaults, origin: retry?.origin, ...facts }, config);
    if (retry) {
      retry.windUp();
      const work = retry.work.filter(({ key }) => !key || this.entry(key).state !== 'free');
      const unknown = work.flatMap(({ key }) => (key && this.entry(key).state === 'unknown' ? [key] : []));
      machine.state.inheritance = inherit(plan, { work, cutOff, places: retry.places, unknown }, from);
    }
    return new SimulatedRun(this, machine);
  }

  run(yaml: string, options?: any) {
    return this.start(yaml, options).finish();
  }

  states() {
    const entries = [...this.keys.values()].filter(({ state }) => state !== 'free');
    return Object.fromEntries(entries.map(({ ref, state }) => [displayKey(ref), state]));
  }

  change(ref, change) {
    const entry = applyKeyChange(this.entry(ref), change, this.now);
    this.keys.set(JSON.stringify([ref.kind, ref.store, ref.key, ref.path]), entry);
    return entry;
  }

  perform(task): any {
    if (task.kind === 'key') return { kind: 'key', entry: this.change(task.ref, task.change) };
    if (task.kind === 'peek') return { kind: 'peek', entries: task.refs.map((ref) => this.entry(ref)) };
    if (task.kind === 'sift') {
      const { store, keys } = task.request;
      return {
        kind: 'sift',
        sifted: { answers: keys.map((key) => this.entry({ kind: 'dedup', store, key })), finished: [] },
      };
    }
    if (task.kind === 'close-tab') return { kind: 'close-tab', closed: this.tabCloses };
    if (task.kind === 'rate') {
      const [rate, slot] = reserve(this.rate, task.request, this.now);
      this.rate = rate;
      return { kind: 'rate', slot };
    }
    const { input, once } = task.call;
    const args = input.argv ?? input;
    const { beforeIntent, ...outcome } = this.respond(args, task.call);
    if (!beforeIntent) {
      if (once) this.change(once.ref, { kind: 'intend', token: once.token, before: once.before });
      this.acted.push(Array.isArray(args) ? args.join(' ') : args);
    }
    return { kind: 'step', outcome };
  }

  entry(ref) {
    return keyAt(this.keys.get(JSON.stringify([ref.kind, ref.store, ref.key, ref.path])) ?? freeKey(ref), this.now);
  }
}

class SimulatedRun {
  log: any[] = [];
  /** By index, as they stand. */
  visits: any[] = [];
  scenes: Record<string, any> = {};
  itemNotes: any[] = [];
  private readonly done: any[] = [];

  constructor(
    private readonly world: World,
    private machine: any,
  ) {}

  get tasks() {
    return engine.tasks(this.machine);
  }

  /** With `origin`, what `start(yaml, {retry: run})` takes over. */
  get work() {
    return [...workOf(this.machine, true), ...this.done, ...workOf(this.leftBehind.cut, false)];
  }

  get runId() {
    return this.machine.state.facts.runId;
  }

  get places() {
    return placesOf(this.machine.plan);
  }

  get waitingItems() {
    return waitingItems(this.machine);
  }

  private get leftBehind() {
    return leftBehind(this.machine, () => true);
  }

  /** What pawl does for a run that has closed, however it closed. */
  windUp() {
    for (const { ref, change } of this.leftBehind.changes) this.world.change(ref, change);
    for (const { ref, hold } of [...this.world.keys.values()]) {
      if (hold?.owner.chain === this.machine.state.facts.chain)
        this.world.change(ref, { kind: 'abandon', token: hold.token });
    }
  }

  get origin() {
    return this.machine.state.facts.origin ?? runKeyOf(this.machine.state.facts);
  }

  get inbox() {
    return inboxOf(this.machine);
  }

  /** Goes on until the run is over, needs something from outside, or `until` holds. Timers pass in no time. */
  proceed(until = () => false) {
    for (;;) {
      engine.advance(this.machine, this.world.now);
      this.log.push(...this.machine.log.splice(0));
      for (const visit of this.machine.journal.splice(0)) this.visits[visit.index] = visit;
      this.itemNotes.push(...this.machine.itemNotes.splice(0));
      this.done.push(...workOf(this.machine, false));
      this.machine.work = [];
      this.scenes = { ...this.machine.scenes, ...this.scenes };
      this.machine.scenes = {};
      // As continue-as-new may, between any two moves.
      this.machine = JSON.parse(JSON.stringify(this.machine));
      if (engine.isOver(this.machine) || until()) return this;
      const [pending] = this.tasks;
      const wake = engine.nextWake(this.machine);
      if (pending) engine.replyTo(this.machine, pending, this.world.perform(pending.task));
      else if (wake === Number.POSITIVE_INFINITY) return this;
      else this.world.now = Math.max(this.world.now, wake);
    }
  }

  finish(): any {
    this.proceed();
    if (!engine.isOver(this.machine)) throw new Error(`The run still waits: ${JSON.stringify(this.log.at(-1))}`);
    return recordOf(this.machine);
  }

  answer(text: string, answer) {
    engine.answer(this.machine, this.inbox.find((item) => item.text === text)!.id, answer);
    return this.proceed();
  }

  reply(pending, reply) {
    engine.replyTo(this.machine, pending, reply);
  }

  signal(name, payload) {
    engine.signal(this.machine, name, payload);
    return this;
  }

  stop(now = false) {
    engine.stop(this.machine, now);
    return this;
  }
}

export const fails = (message = 'boom', more = {}) => ({ failure: { code: 'error', message, ...more } });
export const yields = (value, more = {}) => ({ result: { value, ...more } });
