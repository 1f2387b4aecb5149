import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { TestProject } from '../project.ts';
import { seededRandom } from '../seeded-random.ts';
import { dealFaults, type Hand, type Via } from './deck.ts';
import { type Guard, type Item, postingDefinition } from './definition.ts';
import { closeLane, type Lane, startLane } from './lane.ts';
import { Saboteur } from './saboteur.ts';
import { type FinishedRun, type Tally, tally } from './tally.ts';

export interface TrialOptions {
  seed: number;
  faults: number;
  hand: Hand;
  guard: Guard;
  /** One run is in flight for each. */
  lanes: Via[];
  /** New items in each run. */
  batch: number;
  /** A folder to copy the logs of the runs to, as the project is deleted. */
  logsTo?: string;
  /** Called after each run, with the figures so far. */
  onProgress?(sofar: Tally): void;
}

/**
 * Posts items until every fault has been delivered. Each run also takes the items of the run before it, and a last
 * run without faults takes them all again. The seed fixes the faults and the items; which item a fault meets is up to
 * the scheduler.
 */
export async function runTrial(options: TrialOptions): Promise<Tally> {
  const { seed, faults, hand, guard, lanes: vias, batch, logsTo, onProgress } = options;
  const project = new TestProject();
  const saboteur = new Saboteur(project, dealFaults(seed, faults, hand));
  const lanes: Lane[] = [];
  const runs: FinishedRun[] = [];
  const count = () =>
    tally(
      saboteur.delivered,
      runs,
      lanes.flatMap(({ board }) => board.posts),
    );

  async function run({ id, board }: Lane, items: Item[]): Promise<void> {
    const { json, stdout, stderr } = await project.pawl(['run', id, '--json', '--config', JSON.stringify({ items })]);
    if (!Array.isArray(json?.output)) throw new Error(`A run of ${id} told nothing of its items.\n${stdout}${stderr}`);
    runs.push({ items, record: json, atSite: new Set(board.posts.map(({ name }) => name)) });
    onProgress?.(count());
  }

  async function work(lane: Lane, index: number): Promise<void> {
    const { below } = seededRandom(seed + index + 1);
    const items: Item[] = [];
    while (await saboteur.needs(lane)) {
      for (let n = 0; n < batch; n++) items.push({ name: `${lane.id}-${items.length}`, checked: below(3) > 0 });
      await run(lane, items.slice(-2 * batch));
    }
    await saboteur.recovered();
    await run(lane, items);
  }

  async function tearDown(): Promise<void> {
    await saboteur.recovered().catch(() => {});
    const logs = join(project.stateDir, 'runs');
    if (logsTo && existsSync(logs)) cpSync(logs, logsTo, { recursive: true });
    await Promise.all([project.close(), ...lanes.map(closeLane)]);
  }
  let closing: Promise<void> | undefined;
  const close = () => (closing ??= tearDown());
  // A test that times out must not leave its browsers behind.
  onTestFinished(close);

  try {
    for (const [index, via] of vias.entries()) {
      lanes.push(await startLane(`${via}${index}`, via, (...occasion) => saboteur.interfere(...occasion)));
    }
    const targets = lanes.flatMap(({ id, browser }) =>
      browser ? [[id, { cdpPort: browser.proxy.port, profile: browser.chrome.profile }]] : [],
    );
    project.write('config/browser-targets.json', { targets: Object.fromEntries(targets) });
    for (const { id, via, board } of lanes) project.define(postingDefinition(id, via, board.url, guard));
    await project.up();
    await Promise.all(lanes.map(work));
    return count();
  } finally {
    await close();
  }
}
