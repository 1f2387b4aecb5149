import type { KillPoint } from '../../project/folder/drill-files.ts';
import { PawlError } from '../../protocol/errors.ts';
import type { StartOptions } from '../types.ts';
import { DrillGround } from './drill-ground.ts';
import { type DrillTrial, judge, killPointsOf } from './verdict.ts';

export type { DrillTrial };

export interface DrillOptions extends Pick<StartOptions, 'config' | 'input' | 'practice'> {
  signal: AbortSignal;
  onTrial(trial: DrillTrial, number: number, total: number): void;
}

export interface DrillReport {
  id: string;
  passed: boolean;
  trials: DrillTrial[];
}

/** Runs a workflow once undisturbed, then once for each point of that run, with the worker killed there. */
export async function drill(
  root: string,
  workflow: string,
  { signal, onTrial, ...start }: DrillOptions,
): Promise<DrillReport> {
  let ground: DrillGround | undefined;
  async function run(killAt?: KillPoint) {
    // Each run must start from nothing. In practice `fresh` sees to that, without a new server.
    if (!start.practice) await ground?.close();
    if (!start.practice || !ground) ground = new DrillGround(root);
    return ground.run(workflow, start, killAt, signal);
  }

  try {
    const { observed: calm } = await run();
    const { id, status, error } = calm.record;
    // Without this check, a workflow whose every item fails would pass the drill, having reached no effect.
    if (status !== 'success') throw new PawlError('refused', `"${id}" ends ${status} even without a crash. ${error}`);
    const points = killPointsOf(calm.trace);
    if (points.length === 0) throw new PawlError('refused', `"${id}" ran no step that a crash could interrupt.`);

    const trials: DrillTrial[] = [];
    for (const point of points) {
      const { observed, killed } = await run(point);
      const trial = judge(calm, observed, point, killed);
      onTrial(trial, trials.push(trial), points.length);
    }
    return { id, passed: trials.every(({ problems }) => problems.length === 0), trials };
  } finally {
    await ground?.close();
  }
}
