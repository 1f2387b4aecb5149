import { cpSync } from 'node:fs';
import { join } from 'node:path';
import type { TestContext } from 'vitest';
import { packageRoot } from '../../src/project/folder/build.ts';
import { TestProject } from './project.ts';

/** For each automation: a config that takes one item through every step, and the posts that this makes. */
export const DRILLED = {
  'hf-daily-papers': { config: { maxPapers: 1 }, posts: 0 },
  'hf-papers-to-x': { config: { maxPapers: 1 }, posts: 2 },
  'post-hf-paper': { config: { title: 'A paper', url: 'https://example.com/papers/2601.00001' }, posts: 2 },
  'x-search-reply': { config: { maxPosts: 1 }, posts: 1 },
  'linkedin-search-reply': { config: { maxPosts: 1 }, posts: 1 },
};

/** Drills an automation, or `steps` that call what pawl ships. */
export async function drillShipped(
  id: string,
  { expect, onTestFinished }: TestContext,
  { config = {}, posts, steps }: { config?: object; posts: number; steps?: object[] } = DRILLED[id],
) {
  const project = new TestProject();
  onTestFinished(() => project.close());
  for (const folder of ['definitions', 'config'])
    cpSync(join(packageRoot, folder), project.path(folder), { recursive: true });
  if (steps) project.define({ id, practice: {}, steps });
  const { code, json, stderr } = await project.pawl(['drill', id, '--practice', '--config', JSON.stringify(config)]);

  expect(
    json?.trials?.flatMap(({ problems }) => problems),
    stderr,
  ).toEqual([]);
  expect(code).toBe(0);
  expect(json.trials.filter(({ killedAt }) => killedAt.moment === 'intent')).toHaveLength(posts);
  for (const trial of json.trials) expect(trial).toMatchObject({ killed: true, status: 'success', posts });
  return json.trials;
}
