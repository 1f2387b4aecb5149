import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { FinishedItems } from '../src/activities/engine/finished-items.ts';
import { Pawl } from '../src/client/index.ts';
import { packageRoot } from '../src/project/folder/build.ts';
import { DIARY, layOutDiary } from './state-folders/diary.ts';
import { layOutRaymond } from './state-folders/raymond.ts';
import { serveWall } from './state-folders/wall.ts';
import { startChrome } from './support/chrome.ts';
import { eventually } from './support/eventually.ts';
import { startNtfy, withoutNtfy } from './support/ntfy.ts';
import { TestProject } from './support/project.ts';
import { startSite } from './support/site.ts';
import { SECRET, send } from './support/webhooks.ts';

const folder = join(packageRoot, 'test/state-folders');
const recordings = readdirSync(folder).filter((name) => name.endsWith('.tar.gz'));

// It asks for no closed run, since those pass out of retention as the recording grows old.
describe.for(recordings)('a project as %s left it', (name) => {
  const project = new TestProject();
  const pawl = new Pawl({ project: project.root });
  const launch = { env: project.env, cwd: project.root };
  const isFirstRelease = name.startsWith('0.1.');
  const itemOf = (workflow: string) =>
    eventually(async () => (await pawl.inbox()).find((item) => item.workflow === workflow) ?? false);

  beforeAll(async () => {
    execFileSync('tar', ['-xzf', join(folder, name)], { cwd: project.root });
    // An unpacked folder is a copy, and so on standby. The first release left nothing to tell that by.
    if (!isFirstRelease) await project.pawl(['up', '--go-on']);
    await project.up();
  });
  afterAll(() => pawl.close().then(() => project.close()));

  test('opens whole, and its runs finish', async () => {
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

    await pawl.approve(await itemOf('post'));
    expect(await pawl.wait('post/parked')).toMatchObject({ status: 'success' });
    await pawl.run('post', { ...launch, input: ['done', 'unclear', 'parked', 'new'] });
    expect(project.read('posted.txt')).toBe('done\nunclear\nparked\nnew\n');

    const session = (await itemOf('tidy')).runId;
    expect((await pawl.flows.current(session)).step).toMatchObject({ prompt: 'Part 1 of the desk' });
    expect((await pawl.flows.submit(session, { response: 'Done.' })).step.type).toBe('complete');
  });
  if (isFirstRelease) return;

  test('finishes its Raymond run', async () => {
    layOutRaymond();
    await pawl.answer(await itemOf('greet'), 'Ada');
    expect(await pawl.wait('greet/asking')).toMatchObject({ status: 'success', output: { result: 'Hello, Ada!' } });
  });

  test('keeps its keyless doubt, and finishes the runs of its webhook', async () => {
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

  test('passes over its finished items without reading their keys', async () => {
    const cache = new FinishedItems({ project, temporal: await project.connect() }, ({ key }) =>
      Promise.reject(new Error(`${key} is not in the cache.`)),
    );
    const { finished } = await cache.sift({ store: 'rows', keys: ['r0', 'r50'], runId: 'a-later-run' });
    expect(finished).toMatchObject([{ state: 'done' }]);
    await pawl.ledger.forget('rows', 'r7');
    await pawl.run('rows', { ...launch, input: 52 });
    expect(project.read('rows.txt')).toBe('7\n51\n');
  });

  test('does not make its append again', async () => {
    layOutDiary('An entry\n');
    project.write('late.txt', 'Here now.');
    expect(await pawl.run('diary', launch)).toMatchObject({ status: 'success' });
    expect(await pawl.ledger.list('diary')).toMatchObject([{ key: 'one', state: 'done' }]);
    expect(readFileSync(DIARY, 'utf8')).toBe('An entry\n');
  });

  test('settles its doubt by the proof, without acting again', async () => {
    expect((await pawl.status('proved')).unknownEffects).toHaveLength(1);
    onTestFinished(await serveWall('Words that show up late'));
    expect(await pawl.run('proved', launch)).toMatchObject({ status: 'success' });
    expect([(await pawl.status('proved')).unknownEffects, project.read('sent.txt')]).toEqual([[], 'sent\n']);
  });

  test('repairs a target by what it remembers of the element', async () => {
    const site = await startSite({ '/form': { html: '<form method=post><button id=store>Save</button></form>' } });
    onTestFinished(site.close);
    const { cdpPort, profile, close } = await startChrome();
    onTestFinished(close);
    project.write('config/browser-targets.json', { targets: { web: { cdpPort, profile } } });
    const { runId } = await pawl.start('save', { ...launch, input: `${site.url}/form` });
    await pawl.approve(await itemOf('save'));
    expect(await pawl.wait(runId)).toMatchObject({ status: 'success' });
    expect(site.received('POST /form')).toHaveLength(1);
  });

  test.skipIf(withoutNtfy)('takes the answer to its open notice, and closes that', async () => {
    const { workflow } = (await project.connect()).client;
    let noticeId = '';
    const query = "WorkflowType = 'pawl:notice' AND ExecutionStatus = 'Running'";
    for await (const { workflowId, memo } of workflow.list({ query })) {
      if ((memo as any).pawl.subject.runId === 'noticed/waiting') noticeId = workflowId;
    }
    expect(noticeId).not.toBe('');

    const topic = 'pawl-a1b2c3d4e5f6g7h8';
    const ntfy = await startNtfy();
    onTestFinished(ntfy.close);
    project.write('config/notify.json', { ntfy: { url: `${ntfy.url}/${topic}` } });
    const message = await eventually(
      async () => (await ntfy.messages(topic)).find(({ message }) => message.includes('for the phone')) ?? false,
    );
    await ntfy.press(message, 'Approve');
    expect(await pawl.wait('noticed/waiting')).toMatchObject({ status: 'success' });
    await workflow.getHandle(noticeId).result();
  });
});
