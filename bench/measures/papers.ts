import assert from 'node:assert/strict';
import type { World } from '../../src/practice/world.ts';
import { startPractice } from '../../src/project/supervisor/practice.ts';
import { alternate, type Measure, timed } from '../measure.ts';

const PAPERS = 5;
/** The sleeps in LocoAgent's executor: 5.7 s, and 26.1 s for each paper. */
const UPSTREAM_WAITS_MS = 136_000;

/** The whole command, as a user types it. The warm-up starts pawl, the practice sites and their browser. */
export const papers: Measure = async (lab) => {
  const project = lab.project();
  await project.pawl(['init']);
  await project.up();
  const { sites } = await startPractice(project);

  async function post(): Promise<number> {
    const ms = await timed(async () => {
      const { code, stderr } = await project.pawl(['run', 'hf-papers-to-x', '--practice', '--fresh']);
      assert.equal(code, 0, stderr);
    });
    const { posts }: World['state'] = await (await fetch(`${sites.index}/state`)).json();
    const threads = posts.filter(({ id }) => posts.some(({ replyTo }) => replyTo === id));
    assert.equal(new Set(threads.map(({ text }) => text)).size, PAPERS);
    assert.equal(posts.length, 2 * PAPERS);
    return ms;
  }

  const { pawl } = await alternate({ warmUp: 1, rounds: lab.size(3, 1) }, { pawl: post });
  const what = 'Posting five papers, each with its reply';
  return [{ what, amount: pawl, against: "LocoAgent's fixed waits", againstAmount: UPSTREAM_WAITS_MS, target: 0.1 }];
};
