import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Pawl, RunRecord, UnknownEffect } from '../../../src/client/index.ts';
import { runFolder } from '../../../src/project/folder/run-files.ts';
import { retryRunId } from '../../../src/protocol/retry.ts';
import { eventually } from '../eventually.ts';
import type { TestProject } from '../project.ts';
import { seededRandom } from '../seeded-random.ts';
import { parseJson } from '../site.ts';
import { postingDefinition } from './definition.ts';
import type { Lane } from './lane.ts';
import { type FinishedRun, wasStopped } from './tally.ts';

/** A run that is silent for longer is stuck, and so is a batch that takes more runs. */
const RUN_TIMEOUT_MS = 300_000;
const MOST_RUNS = 40;

/** Outlasts a server that is killed under a call. */
const insist = <T>(call: () => Promise<T>) => eventually(call, { timeoutMs: RUN_TIMEOUT_MS, intervalMs: 500 });

/** Does for one lane what its user would: runs it, looks at the board to settle what is unknown, and goes on. */
export class Owner {
  readonly #project: TestProject;
  readonly #pawl: Pawl;
  readonly #lane: Lane;
  readonly #below: (limit: number) => number;
  #batches = 0;
  #starts = 0;

  constructor(project: TestProject, pawl: Pawl, lane: Lane, seed: number) {
    this.#project = project;
    this.#pawl = pawl;
    this.#lane = lane;
    this.#below = seededRandom(seed).below;
    const platform = lane.browser && lane.id;
    for (const dedup of [true, false]) {
      project.define({ ...postingDefinition(this.#workflow(dedup), lane.style, lane.board.url, { dedup }), platform });
    }
  }

  /** Yields each run of a batch of new items, up to the one that succeeds. */
  async *post(size: number, { dedup }: { dedup: boolean }): AsyncGenerator<FinishedRun> {
    const lane = this.#lane;
    const workflow = this.#workflow(dedup);
    const batch = this.#batches++;
    const items = Array.from({ length: size }, (_, index) => `${lane.id}-${batch}-${index}`);
    let record = await this.#run(workflow, items);
    let wereInSight: string[] = [];
    for (let runs = 1; ; runs++) {
      const { unknownEffects } = await insist(() => this.#pawl.status(workflow));
      const itemOf = ({ step }: { step?: string }) => items[Number(step?.match(/^posts\[(\d+)\]/)?.[1])] ?? `${step}?`;
      const atSite = new Set(lane.board.posts.map(({ name }) => name));
      const inSight = unknownEffects.map(itemOf);
      // The owner of a step with a proof lets the next run look first. What is left unsettled must be held by that run.
      const isDue = (item: string) =>
        lane.style.startsWith('proved') ? wereInSight.includes(item) && !wasStopped({ record }) : this.#below(4) > 0;
      const due = unknownEffects.filter((effect) => isDue(itemOf(effect)));
      const doubted = this.#doubtsIn(record.runId).map(itemOf);
      yield { style: lane.style, items, record, atSite, inSight, doubted, byHand: due.map(itemOf) };
      if (record.status === 'success') return;
      if (runs === MOST_RUNS) throw new Error(`${record.runId} is no success after ${runs} runs: ${record.error}`);

      for (const effect of due) await this.#settle(effect, itemOf(effect));
      wereInSight = inSight;
      // Without `dedup`, a new run is meant to post everything anew.
      record = await (dedup && this.#below(3) > 0 ? this.#run(workflow, items) : this.#retry(record.runId));
    }
  }

  #doubtsIn(runId: string): { step: string }[] {
    const log = join(runFolder(this.#project, runId), 'log.jsonl');
    const lines = existsSync(log) ? readFileSync(log, 'utf8').split('\n') : [];
    return lines.filter((line) => line.includes('It is unclear whether')).flatMap((line) => parseJson(line) ?? []);
  }

  #workflow(dedup: boolean): string {
    return dedup ? this.#lane.id : `${this.#lane.id}-no-dedup`;
  }

  async #run(workflow: string, items: string[]): Promise<RunRecord> {
    const { env, root: cwd } = this.#project;
    const key = `run-${++this.#starts}`;
    const { runId } = await insist(() => this.#pawl.start(workflow, { config: { items }, key, env, cwd }));
    return this.#follow(runId);
  }

  async #retry(earlier: string): Promise<RunRecord> {
    const runId = retryRunId(earlier);
    this.#lane.runId = runId;
    const retrying = insist(async () => {
      const { json, stderr } = await this.#project.pawl(['retry', earlier, '--json']);
      // It is refused if the last try did start the run, and then lost its server.
      if (json?.runId !== runId && !stderr.includes('has been retried')) throw new Error(stderr);
    });
    await Promise.race([retrying, stuck(this.#project, runId)]);
    return this.#follow(runId);
  }

  async #follow(runId: string): Promise<RunRecord> {
    const lane = this.#lane;
    lane.runId = runId;
    const record = await Promise.race([insist(() => this.#pawl.wait(runId)), stuck(this.#project, runId)]);
    lane.runId = undefined;
    lane.board.release();
    return record;
  }

  async #settle({ store, key }: UnknownEffect, item: string): Promise<void> {
    const post = this.#lane.board.posts.find(({ name }) => name === item);
    const resolution = post ? { done: true, receipt: { id: post.id, from: 'owner' } } : { done: false as const };
    // One that a killed server kept from being settled is in sight again after the next run.
    await this.#pawl.ledger.resolve(store, key, resolution).catch(() => {});
  }
}

/** Rejects once the run's log has not grown for a whole timeout. A run that meets many faults is slow, but not stuck. */
async function stuck(project: TestProject, runId: string): Promise<never> {
  const logSize = () => statSync(join(runFolder(project, runId), 'log.jsonl'), { throwIfNoEntry: false })?.size;
  for (let size = logSize(); ; size = logSize()) {
    await sleep(RUN_TIMEOUT_MS, undefined, { ref: false });
    if (logSize() === size) throw new Error(`${runId} is stuck.`);
  }
}
