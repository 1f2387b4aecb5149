/** @module-tag soak */
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { TestProject } from '../support/project.ts';
import { startSite } from '../support/site.ts';

const DISK_BYTES = 64 * 2 ** 20;
const canMount = process.platform === 'linux' && process.getuid?.() === 0;

/** Gives the state folder a small file system of its own. */
function projectOnSmallDisk() {
  const project = new TestProject();
  mkdirSync(project.stateDir);
  execFileSync('mount', ['-t', 'tmpfs', '-o', `size=${DISK_BYTES},mode=700`, 'tmpfs', project.stateDir]);
  onTestFinished(async () => {
    await project.pawl(['down']);
    execFileSync('umount', ['--lazy', project.stateDir]);
    await project.close();
  });
  const ballast = project.path('.pawl/ballast');
  return {
    project,
    fill: () => expect(() => writeFileSync(ballast, Buffer.alloc(DISK_BYTES))).toThrow(/ENOSPC/),
    free: () => rmSync(ballast),
  };
}

test.runIf(canMount).for(['keeps running', 'is killed'])(
  'a run whose disk fills while it posts goes on once there is room, if the server %s',
  { timeout: 300_000 },
  async (fate) => {
    const { project, fill, free } = projectOnSmallDisk();
    const site = await startSite({ '/post': ({ json }) => (json.item === 2 ? 'hold' : {}) });
    onTestFinished(() => site.close());
    const items = Array.from({ length: 30 }, (_, index) => index);
    const post = { id: 'post', http: { url: `${site.url}/post`, json: { item: '{{ item }}' } }, once: true };
    project.define({
      id: 'posts',
      steps: [{ each: items, dedup: { store: 'posts', key: '{{ item }}' }, steps: [post] }],
    });
    const { runId } = (await project.pawl(['start', 'posts', '--json'])).json;
    const held = await site.arrived('/post', 3);

    fill();
    if (fate === 'is killed') await project.kill('server');
    held.reply();
    for (const command of [['run', 'posts'], ['wait', runId], ['doctor']]) {
      const { code, stdout, stderr } = await project.pawl(command);
      expect(stdout + stderr).toMatch(/the disk that holds .* is full/);
      expect(code).not.toBe(0);
    }
    expect(site.received().length).toBeLessThan(items.length);
    free();

    const { json: record } = await project.pawl(['wait', runId]);
    expect(record.status).toBe('success');
    expect(site.received().map(({ json }) => json.item)).toEqual(items);
  },
);
