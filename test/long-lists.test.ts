import { cpSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { FinishedItems } from '../src/activities/engine/finished-items.ts';
import { Pawl } from '../src/client/index.ts';
import { changeKey, keyWorkflowId, readKey } from '../src/project/temporal/ledger.ts';
import { changeStore } from '../src/project/temporal/stores.ts';
import type { KeyRef } from '../src/protocol/key-ref.ts';
import { projectAndSite } from './support/project-and-site.ts';

const { project, json, post, posted } = projectAndSite();
const ROWS = Array.from({ length: 55 }, (_, at) => `r${at}`);
const refOf = (store: string, key: string): KeyRef => ({ kind: 'dedup', store, key });

function markDone(store: string, rows = ROWS, more = {}) {
  const keys = rows.map((key) => ({
    ...refOf(store, key),
    state: 'done',
    changedAt: new Date().toISOString(),
    ...more,
  }));
  return project.pawl(['ledger', 'import'], { stdin: JSON.stringify({ version: 1, keys }) });
}

/** Polls the rows, and yields those that the site got. */
async function poll(id: string) {
  const steps = [{ http: post(`/${id}`, '{{ item }}'), once: true }];
  project.define({ id, steps: [{ each: ROWS, dedup: { store: id, key: '{{ item }}' }, steps }] });
  const before = posted(`/${id}`).length;
  expect((await json('run', id)).status).toBe('success');
  return posted(`/${id}`).slice(before);
}

/** Sifts as a worker that has just started would. Yields the keys that it had to read, and those that it found open. */
async function sift(store: string, { runId = 'another-run', afterRead = async (_: KeyRef) => {} } = {}) {
  const temporal = await project.connect();
  const read: string[] = [];
  const items = new FinishedItems({ project, temporal }, async (ref) => {
    const entry = await readKey(temporal, ref);
    read.push(ref.key);
    await afterRead(ref);
    return entry;
  });
  const { answers } = await items.sift({ store, keys: ROWS, runId });
  return { read, open: answers.flatMap((answer) => (typeof answer === 'number' ? [] : answer.ref.key)) };
}

test('a poll reads no key that it knows to be done, and still sees a forget by another client and an import', async () => {
  await markDone('sheet', ROWS.slice(1));
  expect(await poll('sheet')).toEqual(['r0']);
  expect(await sift('sheet')).toEqual({ read: ['r0'], open: [] });

  const other = new Pawl({ project: project.root });
  await Promise.all([other.ledger.forget('sheet', 'r7'), other.ledger.forget('sheet', 'r8')]);
  await other.ledger.reopen('sheet', 'r9');
  await markDone('sheet', ['r8']);
  expect(await poll('sheet')).toEqual(['r7', 'r9']);
  const { runId } = await json('run', 'sheet');
  const { items } = await other.items(runId).finally(() => other.close());
  expect(posted('/sheet')).toHaveLength(3);

  // After a crash, a run asks again and must get the keys that it has finished itself.
  const { hold }: any = await readKey(await project.connect(), refOf('sheet', 'r0'));
  expect(items.find(({ key }) => key === 'r0')).toMatchObject({
    status: 'done before',
    earlierRunId: hold.owner.runId,
  });
  expect(await sift('sheet', { runId: hold.owner.runId })).toMatchObject({ open: ['r0'] });
});

test('a forget that dies half-way, or comes while the keys are read, is not missed', async () => {
  const temporal = await project.connect();
  await changeStore(temporal, 'sheet', { kind: 'freeing', token: 'died', key: 'r3' });
  expect(await poll('sheet')).toEqual([]);
  const key = temporal.ledger.workflow.getHandle(keyWorkflowId(refOf('sheet', 'r3')));
  await key.executeUpdate('change', { args: [{ kind: 'forget' }] });
  expect(await sift('sheet')).toEqual({ read: ['r3'], open: ['r3'] });
  expect(await poll('sheet')).toEqual(['r3']);

  await json('ledger', 'forget', 'sheet', 'r4');
  const afterRead = async (ref: KeyRef) =>
    void (ref.key === 'r5' && (await changeKey(temporal, ref, { kind: 'forget' })));
  expect((await sift('sheet', { afterRead })).open).toEqual(['r4']);
  expect(await poll('sheet')).toEqual(['r4', 'r5']);
});

test('a cache that was changed, cut short or made unwritable counts for nothing', async () => {
  const folder = join(project.stateDir, 'finished-items');
  const file = join(folder, readdirSync(folder)[0]!);
  await json('ledger', 'forget', 'sheet', 'r1');
  await sift('sheet');
  const text = project.read(file);
  for (const damaged of [text.replace('"r2"', '"r1"'), text.slice(0, 100)]) {
    project.write(file, damaged);
    expect(await sift('sheet')).toMatchObject({ read: { length: ROWS.length }, open: ['r1'] });
  }
  rmSync(folder, { recursive: true });
  project.write(folder, 'in the way');
  expect(await poll('sheet')).toEqual(['r1']);
  rmSync(folder);
});

test('a key in the cache expires', async ({ onTestFinished }) => {
  const expiresAt = Date.now() + 3_600_000;
  await markDone('sheet', ['x'], { expiresAt: new Date(expiresAt).toISOString() });
  ROWS.push('x');
  onTestFinished(() => void ROWS.pop());
  await sift('sheet');
  expect((await sift('sheet')).read).not.toContain('x');
  vi.useFakeTimers({ toFake: ['Date'], now: expiresAt });
  onTestFinished(() => void vi.useRealTimers());
  expect((await sift('sheet')).open).toEqual(['x']);
});

test('a database that is restored is not judged by a newer cache', async () => {
  const restart = async (meanwhile: () => void) => {
    await project.pawl(['down']);
    meanwhile();
    expect((await project.pawl(['up', '--go-on'])).code).toBe(0);
  };
  const copyDatabase = (from: string, to: string) => {
    const filesIn = (folder: string) => readdirSync(folder).filter((name) => name.startsWith('temporal.db'));
    for (const name of filesIn(to)) rmSync(join(to, name));
    for (const name of filesIn(from)) cpSync(join(from, name), join(to, name));
  };
  await markDone('restored', ROWS.slice(1));
  await restart(() => copyDatabase(project.stateDir, project.home));
  await markDone('restored');
  expect(await poll('restored')).toEqual([]);
  await restart(() => copyDatabase(project.home, project.stateDir));
  expect(await poll('restored')).toEqual(['r0']);
});
