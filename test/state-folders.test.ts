import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Pawl } from '../src/client/index.ts';
import { packageRoot } from '../src/project/folder/build.ts';
import { TestProject } from './support/project.ts';

const folder = join(packageRoot, 'test/state-folders');
const recordings = readdirSync(folder).filter((name) => name.endsWith('.tar.gz'));

// It asks for no closed run, since those pass out of retention as the recording grows old.
test.for(recordings)('a project as %s left it opens whole, and its runs finish', async (name) => {
  const project = new TestProject();
  const pawl = new Pawl({ project: project.root });
  onTestFinished(() => pawl.close().then(() => project.close()));
  execFileSync('tar', ['-xzf', join(folder, name)], { cwd: project.root });
  await project.up();
  const launch = { env: project.env, cwd: project.root };

  expect(await pawl.history('post')).toMatchObject([{ status: 'partial', reason: 'unknown-effect' }]);
  expect((await pawl.status('post')).unknownEffects).toMatchObject([{ store: 'posts', key: 'unclear#send' }]);
  expect((await pawl.ledger.doubt('posts', 'unclear#send')).ifDone).toContain('No later run does it again');
  expect(await pawl.ledger.list('posts')).toContainEqual(
    expect.objectContaining({
      key: 'done#send',
      receipt: expect.objectContaining({ stdout: expect.stringMatching(/^done/) }),
    }),
  );
  expect(await pawl.schedules.list()).toMatchObject([{ id: 'large', state: 'paused', outdated: false }]);
  expect((await pawl.run('large', launch)).output).toBe(10_000);

  const inbox = await pawl.inbox();
  const itemOf = (workflow: string) => inbox.find((item) => item.workflow === workflow)!;
  await pawl.approve(itemOf('post'));
  expect(await pawl.wait('post/parked')).toMatchObject({ status: 'success' });
  await pawl.run('post', { ...launch, input: ['done', 'unclear', 'parked', 'new'] });
  expect(project.read('posted.txt')).toBe('done\nunclear\nparked\nnew\n');

  const session = itemOf('tidy').runId;
  expect((await pawl.flows.current(session)).step).toMatchObject({ prompt: 'Part 1 of the desk' });
  expect((await pawl.flows.submit(session, { response: 'Done.' })).step.type).toBe('complete');
});
