import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import { onTestFinished } from 'vitest';
import { Pawl } from '../../../src/client/index.ts';
import { TestProject } from '../project.ts';
import { dealFaults, type Hand, type Style } from './deck.ts';
import { closeLane, type Lane, startLane } from './lane.ts';
import { Owner } from './owner.ts';
import { Saboteur } from './saboteur.ts';
import { SecondWorker } from './second-worker.ts';
import { type FinishedRun, type Tally, tally } from './tally.ts';

export interface TrialOptions {
  seed: number;
  faults: number;
  /** With `second` in it, the project has a second worker throughout. */
  hand: Hand;
  /** One run is in flight for each. */
  lanes: Style[];
  /** The items of a run. */
  batch: number;
  /** A folder to copy the logs, records, histories and posts to, as the project is deleted. */
  logsTo?: string;
  /** Called after each run, with the figures so far. */
  onProgress?(sofar: Tally): void;
}

/**
 * Posts batches of items until every fault has been delivered and every batch has ended in a success. The seed fixes
 * the faults; which item a fault meets is up to the scheduler.
 */
export async function runTrial(options: TrialOptions): Promise<Tally> {
  const { seed, faults, hand, lanes: styles, batch, logsTo, onProgress } = options;
  const project = new TestProject();
  const pawl = new Pawl({ project: project.root });
  const second = new SecondWorker(project);
  const saboteur = new Saboteur({ project, pawl, second }, dealFaults(seed, faults, hand, styles));
  const lanes: Lane[] = [];
  const runs: FinishedRun[] = [];
  const posts = () => lanes.flatMap(({ board }) => board.posts);
  const count = () => tally(saboteur.delivered, runs, posts());

  async function work(lane: Lane, index: number): Promise<void> {
    const owner = new Owner(project, pawl, lane, seed + index + 1);
    for (let turn = index; await saboteur.needs(lane); turn++) {
      for await (const run of owner.post(batch, { dedup: turn % 2 === 0 })) {
        runs.push(run);
        onProgress?.(count());
      }
    }
  }

  async function keepLogs(to: string): Promise<void> {
    for (const folder of ['runs', 'logs']) {
      const logs = join(project.stateDir, folder);
      if (existsSync(logs)) cpSync(logs, join(to, folder), { recursive: true });
    }
    writeFileSync(join(to, 'trial.json'), JSON.stringify({ posts: posts(), runs }));
    const { client } = await project.connect();
    for (const runId of [...runs.map(({ record }) => record.runId), ...lanes.flatMap(({ runId }) => runId ?? [])]) {
      const history = await client.workflow.getHandle(runId).fetchHistory();
      writeFileSync(join(to, `${encodeURIComponent(runId)}.history.json`), historyToJSON(history));
    }
  }

  async function tearDown(): Promise<void> {
    await saboteur.callOff().catch(() => {});
    await pawl.close();
    if (logsTo) await keepLogs(logsTo).catch(console.error);
    await Promise.all([project.close(), ...lanes.map(closeLane)]);
  }
  let closing: Promise<void> | undefined;
  const close = () => (closing ??= tearDown());
  // A test that times out must not leave its browsers behind.
  onTestFinished(close);

  try {
    for (const [index, style] of styles.entries()) {
      lanes.push(await startLane(index, style, (...occasion) => saboteur.interfere(...occasion)));
    }
    const targets = lanes.flatMap(({ id, browser }) =>
      browser ? [[id, { cdpPort: browser.proxy.port, profile: browser.chrome.profile }]] : [],
    );
    project.write('config/browser-targets.json', { targets: Object.fromEntries(targets) });
    await project.up();
    if (hand.second) await second.restart();
    await Promise.all(lanes.map(work));
    await saboteur.callOff();
    return count();
  } finally {
    await close();
  }
}
