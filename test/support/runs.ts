import { expect } from 'vitest';
import type { CommandOptions } from './command.ts';
import { eventually } from './eventually.ts';
import type { TestProject } from './project.ts';

/** `pawl start`, which must succeed. Yields the run's id. */
export async function startRun(project: TestProject, args: string[], options?: CommandOptions): Promise<string> {
  const { code, json, stderr } = await project.pawl(['start', ...args], options);
  expect(code, stderr).toBe(0);
  return json.runId;
}

export async function statusOf(project: TestProject, id: string) {
  const { code, json, stderr } = await project.pawl(['status', id]);
  expect(code, stderr).toBe(0);
  return json;
}

/** Waits until one of the run's steps says that it is doing this. Asks Temporal, which is cheaper than a command. */
export async function untilDoing(project: TestProject, runId: string, doing: string): Promise<void> {
  const handle = (await project.connect()).client.workflow.getHandle(runId);
  await eventually(
    async () => {
      const { active } = await handle.query<any>('status');
      expect(active).toContainEqual(expect.objectContaining({ doing: expect.stringContaining(doing) }));
    },
    { intervalMs: 200 },
  );
}
