import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect } from 'vitest';
import type { Pawl } from '../../dist/client/index.js';
import { packageRoot } from '../../src/project/folder/build.ts';
import { rawHistories } from './histories.ts';
import type { TestProject } from './project.ts';

/**
 * Lets a daemon do this many cycles, and checks that each ran once and that no history grew.
 * Yields the worker's resident memory in MB, by the cycle at which it was seen.
 */
export async function cycleDaemon(project: TestProject, pawl: Pawl, wanted: number): Promise<Map<number, number>> {
  project.define({ id: 'cycler', steps: [{ write: { path: 'cycles.txt', text: 'x', append: true } }] });
  const { workerPid } = (await project.status())!;
  const daemon = await pawl.daemon('cycler', { intervalMs: 1, env: project.env, cwd: project.root });
  const memory = new Map<number, number>();
  for await (const { cycles } of daemon.watch()) {
    memory.set(cycles, Number(execFileSync('ps', ['-o', 'rss=', '-p', `${workerPid}`], { encoding: 'utf8' })) / 1024);
    if (cycles >= wanted) await daemon.stop();
  }

  const { runCount, history } = (await pawl.status('cycler')).state;
  expect(runCount).toBeGreaterThanOrEqual(wanted);
  expect(history).toHaveLength(Math.min(runCount, 30));
  // The stop may have come ahead of the last run's step.
  expect([runCount - 1, runCount]).toContain(project.read('cycles.txt').length);
  const { client } = await project.connect();
  const longest = async (id: string) => Math.max(...(await rawHistories(client, id)).map((events) => events.length));
  expect(await longest('pawl:daemon/cycler')).toBeLessThan(60);
  expect(await longest('pawl:definition/cycler')).toBeLessThan(450);
  return memory;
}

/** What an on-demand supervisor asks before it ends, here with no regard for runs that have closed. */
export async function isIdle(project: TestProject): Promise<boolean> {
  const args = [join(packageRoot, 'dist/worker/idle-check.js'), project.root, project.stateDir, '2200-01-01T00:00:00Z'];
  const { stdout, stderr } = await project.start('node', args).done;
  expect(stdout, stderr).toMatch(/^(idle|busy)$/m);
  return stdout.includes('idle');
}
