import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Pawl } from '../src/client/index.ts';
import { packageRoot } from '../src/project/folder/build.ts';
import { layOutRaymond } from './state-folders/raymond.ts';
import { eventually } from './support/eventually.ts';
import { TestProject } from './support/project.ts';
import { SECRET, send } from './support/webhooks.ts';

const folder = join(packageRoot, 'test/state-folders');
const recordings = readdirSync(folder).filter((name) => name.endsWith('.tar.gz'));

// It asks for no closed run, since those pass out of retention as the recording grows old.
test.for(recordings)('a project as %s left it opens whole, and its runs finish', async (name) => {
  const project = new TestProject();
  const pawl = new Pawl({ project: project.root });
  onTestFinished(() => pawl.close().then(() => project.close()));
  execFileSync('tar', ['-xzf', join(folder, name)], { cwd: project.root });
  const isFirstRelease = name.startsWith('0.1.');
  // An unpacked folder is a copy, and so on standby. The first release left nothing to tell that by.
  if (!isFirstRelease) await project.pawl(['up', '--go-on']);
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
  expect(await pawl.schedules.list()).toContainEqual(
    expect.objectContaining({ id: 'large', state: 'paused', outdated: false }),
  );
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
  if (isFirstRelease) return;

  layOutRaymond();
  await pawl.answer(itemOf('greet'), 'Ada');
  expect(await pawl.wait('greet/asking')).toMatchObject({ status: 'success', output: { result: 'Hello, Ada!' } });

  await expect(pawl.start('keyless', launch)).rejects.toThrow('it is unknown whether');
  for (const key of ['open', 'queued']) {
    await eventually(async () => (await pawl.status('hooked')).running[0]?.runId === `hooked/hook-${key}`);
    await pawl.signal(`hooked/hook-${key}`, 'go');
    expect(await pawl.wait(`hooked/hook-${key}`)).toMatchObject({ status: 'success' });
  }
  const url = await eventually(async () => (await pawl.schedules.apply(['hooked']))[0]?.url ?? false);
  const repeat = await send(url, 'open', { authorization: `Bearer ${SECRET}`, 'idempotency-key': 'open' });
  expect([repeat.joined, project.read('kept.txt')]).toEqual([true, 'keyless\nopen\nqueued\n']);
});
