import { expect, test } from 'vitest';
import { seededRandom } from '../../../test/support/seeded-random.ts';
import { fails, World, yields } from '../../../test/support/simulation.ts';
import { displayKey } from '../../protocol/key-ref.ts';

/*
 * For any plan, edit and sequence of failures and retries: each intended effect is done once or reported, and no key
 * serves two steps. An effect is named by its step's word, its platform and its item.
 */

const SEEDS = 300;
const STORMY_RUNS = 5;

class Trial {
  private readonly world = new World();
  private readonly random: ReturnType<typeof seededRandom>;
  private readonly hasDedup: boolean;
  private readonly body: any[];
  private readonly around: any[][];
  private items: string[] = [];
  private names = 0;
  private calm = false;
  private run: any;
  /** How often each effect has happened, and the effect that each key and each visit stood for. */
  private readonly counts = new Map<string, number>();
  private readonly ofKey = new Map<string, string>();
  private readonly ofVisit = new Map<string, string>();

  constructor(seed: number) {
    this.random = seededRandom(seed * 7919);
    const { below, several } = this.random;
    this.hasDedup = below(2) === 0;
    this.body = [this.step('{{ item }}'), ...several(2, () => this.step('{{ item }}'))];
    this.around = [several(1, () => this.step('-')), several(1, () => this.step('-'))];
    this.items = [this.name(), ...several(3, () => this.name())];
    this.world.respond = (args, call) => this.respond(args, call);
  }

  play(): void {
    for (let round = 0; round <= STORMY_RUNS; round++) {
      this.calm = round === STORMY_RUNS;
      if (round > 0) this.edit();
      this.settle();
      this.verify(this.runOnce());
    }
  }

  private name = () => `n${++this.names}`;

  private step(item: string): any {
    const { below, pick } = this.random;
    const effect = (word: string, more = {}) => ({
      exec: [word, item],
      ...pick([{}, { once: true }]),
      ...pick([{}, { id: this.name() }]),
      ...pick([{}, {}, { retry: { attempts: 2 } }, { onError: 'partial' }]),
      ...more,
    });
    const word = this.name();
    if (below(4) > 0) return effect(word);
    return { parallel: { x: [effect(word, { platform: 'x' })], y: [effect(word, { platform: 'y' })] } };
  }

  private edit(): void {
    const { below, pick } = this.random;
    const edits = [
      () => {},
      () => this.items.unshift(this.name()),
      () => this.items.splice(below(this.items.length + 1), 0, this.name()),
      () => this.items.splice(below(this.items.length), 1),
      () => this.items.reverse(),
      () => this.around[0]!.unshift(this.step('-')),
      // An item that is done stays done, so a step that is added there is not meant for it.
      () => this.hasDedup || this.body.unshift(this.step('{{ item }}')),
    ];
    pick(edits)();
  }

  private runOnce() {
    const { below, pick } = this.random;
    const dedup = this.hasDedup ? { store: 's', key: '{{ item }}' } : undefined;
    const loop = { id: 'list', each: this.items, dedup, concurrency: pick([1, 3]), steps: this.body };
    const steps = [...this.around[0]!, loop, ...this.around[1]!];
    // A new run repeats by right what no `dedup` guards.
    const isNew = this.hasDedup && steps.length === 1 && below(2) === 0;
    const run = this.world.start(JSON.stringify({ steps }), { retry: isNew ? undefined : this.run });
    this.run = run;
    const end = this.calm ? 'finish' : pick(['finish', 'finish', 'stop', 'terminate']);
    let moves = below(15);
    run.proceed(() => end !== 'finish' && moves-- <= 0);
    if (end === 'stop') run.stop();
    if (end !== 'terminate') return { steps, record: run.finish() };
    for (const { task } of run.tasks) {
      if (task.kind === 'step') this.effectOf(task.call);
      if (below(2) === 0) this.world.perform(task);
    }
    run.windUp();
    return { steps };
  }

  private effectOf({ input, platform = '', label, once }: any): string {
    const effect = `${input.argv.join(' ')} ${platform}`;
    this.ofVisit.set(`${this.run.runId} ${label}`, effect);
    if (once) this.assign(once.ref, effect);
    return effect;
  }

  /** A key that was given up before anything happened under it has served no step. */
  private assign(ref: any, effect: string): void {
    const other = this.ofKey.get(displayKey(ref)) ?? effect;
    if (other !== effect) expect(this.world.entry(ref).state, `${displayKey(ref)} of ${other}`).not.toBe('done');
    this.ofKey.set(displayKey(ref), effect);
  }

  private respond(_args: string[], call: any) {
    const effect = this.effectOf(call);
    const lost = fails('lost', { code: 'interrupted', doubt: 'lost' });
    const fate = this.calm ? 0 : this.random.below(10);
    if (fate === 9) return { ...fails(), beforeIntent: true };
    if (fate === 8) return lost;
    this.counts.set(effect, (this.counts.get(effect) ?? 0) + 1);
    return fate === 7 ? lost : fate === 6 ? fails('late', { doubt: 'timeout' }) : yields(effect);
  }

  /** A person looks at the site and tells the truth, though at first not about every key. */
  private settle(): void {
    if (this.calm) this.run.windUp();
    for (const { ref, hold } of this.unknownKeys()) {
      if (!this.calm && this.random.below(3) === 0) continue;
      const hasHappened = this.counts.has(this.ofVisit.get(`${hold.owner.runId} ${hold.step}`)!);
      this.world.change(ref, {
        kind: 'resolve',
        to: hasHappened ? { state: 'done', receipt: null } : { state: 'free' },
      });
    }
  }

  private unknownKeys = () => [...this.world.keys.values()].filter(({ state }) => state === 'unknown');

  private verify({ steps, record }: { steps: any[]; record?: any }): void {
    expect([...this.counts].filter(([, count]) => count > 1)).toEqual([]);
    if (this.calm) expect(record).toMatchObject({ status: 'success' });
    if (record?.status !== 'success') return;
    expect(intendedBy(steps).filter((effect) => !this.counts.has(effect))).toEqual([]);
  }
}

function intendedBy(steps: any[], item = '-'): string[] {
  return steps.flatMap((step) => {
    if (step.each) return step.each.flatMap((each) => intendedBy(step.steps, each));
    if (step.parallel) return intendedBy(Object.values(step.parallel).flat(), item);
    return [`${step.exec[0]} ${item} ${step.platform ?? ''}`];
  });
}

test(`each intended effect is done once or reported, over ${SEEDS} seeds`, () => {
  const failures: string[] = [];
  for (let seed = 1; seed <= SEEDS; seed++) {
    try {
      new Trial(seed).play();
    } catch (error: any) {
      failures.push(`seed ${seed}: ${error.message} ${JSON.stringify(error.actual)}`);
    }
  }
  expect(failures).toEqual([]);
});
