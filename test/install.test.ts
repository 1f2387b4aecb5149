// Packs and installs pawl as the README says, once for all of these tests. It needs npm's registry.
import { execFileSync } from 'node:child_process';
import { readFileSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { packageRoot } from '../src/project/folder/build.ts';
import { startPractice } from '../src/project/supervisor/practice.ts';
import { provideFromCondaForge } from '../src/project/system/programs/conda-forge.ts';
import { succeeds } from './docs/page.ts';
import { emptyFolder, example, expectToWork, shell } from './support/install.ts';
import { TestProject } from './support/project.ts';

/** The other versions of Node to try, such as "22 24". `.ci/run` names those that users have. */
const NODE_VERSIONS = process.env.PAWL_TEST_NODES?.match(/\d+/g) ?? [];

const { name, version } = JSON.parse(readFileSync(join(packageRoot, 'package.json'), 'utf8'));
const prefix = new TestProject();
const program = join(prefix.home, 'bin/pawl');

beforeAll(async () => {
  await shell(packageRoot, example('README.md', 'npm install --global'), { npm_config_prefix: prefix.home });
}, 600_000);

afterAll(async () => {
  rmSync(join(packageRoot, `${name}-${version}.tgz`), { force: true });
  await prefix.close();
});

test('the installed pawl runs workflows, plugins, the practice job, MCP and the console', async () => {
  await expectToWork(emptyFolder(), program);
});

for (const major of NODE_VERSIONS) {
  test(`on Node ${major}, the practice job posts its papers`, { timeout: 600_000 }, async () => {
    const node = await provideFromCondaForge('node', `nodejs=${major}`, process.env, `node-${major}`);
    const project = emptyFolder();
    rmSync(join(project.bin, 'node'));
    symlinkSync(node, join(project.bin, 'node'));
    const run = (file: string, ...args: string[]) => succeeds(project.start(file, args));
    expect((await run('node', '--version')).stdout).toMatch(new RegExp(`^v${major}\\.`));

    await run(program, 'init');
    const { json } = await run(program, 'run', 'hf-papers-to-x', '--practice', '--set', 'maxPapers=2');
    expect(json).toMatchObject({ status: 'success', output: { posted: 2 } });

    const { workerPid } = (await project.status())!;
    const worker = execFileSync('ps', ['-ww', '-o', 'command=', '-p', String(workerPid)], { encoding: 'utf8' });
    expect(worker).toContain(`${realpathSync(node)} ${prefix.home}`);
    const { sites } = await startPractice(project);
    const { posts } = await (await fetch(`${sites.index}/state`)).json();
    const papers = posts.filter(({ replyTo }) => !replyTo);
    expect([papers.length, new Set(papers.map(({ text }) => text)).size]).toEqual([2, 2]);
  });
}
