import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, closeSync, cpSync, openSync, renameSync, rmSync, utimesSync, writeSync } from 'node:fs';
import { request } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { Pawl } from '../dist/client/index.js';
import { RUN_QUEUE } from '../src/protocol/names.ts';
import { isIdle } from './support/daemon.ts';
import { eventually } from './support/eventually.ts';
import { startGitea, withoutGitea } from './support/gitea.ts';
import { rawHistories } from './support/histories.ts';
import { TestProject } from './support/project.ts';
import { type Site, startSite } from './support/site.ts';
import { SECRET, send, sendThroughKills, signed } from './support/webhooks.ts';

const project = new TestProject();
const pawl = new Pawl({ project: project.root });
const BEARER = { authorization: `Bearer ${SECRET}` };
let site: Site;

beforeAll(async () => {
  project.write('.env', `HOOK_SECRET=${SECRET}\n`);
  [site] = await Promise.all([startSite({ '*': {} }), project.up()]);
});
afterAll(() => Promise.all([pawl.close(), project.close(), site.close()]));

const post = (path: string, json: unknown) => ({ http: { url: site.url + path, method: 'POST', json: { got: json } } });
const posted = (path: string) => site.received(path).map(({ json }) => json.got);
const keyed = (key: string) => ({ ...BEARER, 'idempotency-key': key });

async function hook(id: string, webhook: object = {}, rest: object = {}): Promise<string> {
  const on = { webhook: { secret: '${HOOK_SECRET}', ...webhook } };
  project.define({ id, on, steps: [post(`/${id}`, '{{ input.json }}')], ...rest });
  const [{ url, problem }] = (await project.pawl(['schedule', 'apply', id])).json;
  expect(problem).toBeUndefined();
  return url;
}

test('a webhook is applied, listed, paused and removed like a schedule, and keeps pawl up', async () => {
  expect(await isIdle(project)).toBe(true);
  const url = await hook('plain');
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/hooks\/plain$/);
  expect(await isIdle(project)).toBe(false);
  // Without a key, each request is new.
  const answers = [await send(url, '1', BEARER), await send(url, '1', BEARER)];
  for (const { runId } of answers) await pawl.wait(runId);
  expect(posted('/plain')).toEqual([1, 1]);
  expect(await pawl.schedules.list()).toMatchObject([{ id: 'plain', kind: 'webhook', state: 'active', url, fired: 2 }]);
  expect((await pawl.status('plain')).webhook).toMatchObject({ url, paused: false });

  await pawl.schedules.pause('plain');
  expect(await send(url, '2', keyed('later'))).toEqual({ status: 503, error: 'The workflow is paused.' });
  await pawl.schedules.resume('plain');
  await pawl.stop('plain');
  expect(await send(url, '2', keyed('later'))).toEqual({ status: 503, error: 'The workflow is stopped.' });
  await pawl.reset('plain');
  const traces = project.read(join(project.stateDir, 'logs/worker.log')).match(/(?<=refused an event\. )[^.]+/g);
  expect(traces).toEqual(['The workflow is paused', 'The workflow is stopped']);
  const sound = project.read('definitions/plain.json');
  project.write('definitions/plain.json', '{"steps": [');
  expect(await send(url, '2', keyed('later'))).toEqual({ status: 202, runId: 'plain/hook-later' });
  await eventually(async () => (await pawl.schedules.list())[0]?.queued === 1);
  project.write('definitions/plain.json', sound);
  await pawl.wait('plain/hook-later');

  project.define({ id: 'plain', on: { webhook: { secret: '${UNSET_SECRET}' } }, steps: [post('/plain', 0)] });
  expect(await pawl.schedules.list()).toMatchObject([{ outdated: true }]);
  const [change] = await pawl.schedules.apply(['plain']);
  expect(change).toMatchObject({ change: 'updated', problem: expect.stringContaining('UNSET_SECRET is not set') });
  expect((await send(url, '3', { authorization: 'Bearer undefined' })).status).toBe(503);
  await pawl.schedules.remove('plain');
  await eventually(() => expect(fetch(url)).rejects.toThrow());
  expect([await isIdle(project), posted('/plain')]).toEqual([true, [1, 1, 2]]);
});

test('a sender sets `input` and never `config`, and no credential is stored', async () => {
  const webhook = { if: '{{ input.json.action == config.wanted }}', key: '{{ input.json.id }}' };
  const url = await hook('shown', webhook, { config: { wanted: 'opened' }, result: '{{ [input, config] }}' });
  const body = (action: string) =>
    `{"action": "${action}", "id": 9007199254740993, "config": {"wanted": 1}, "dryRun": true, "echo": "${SECRET}"}`;
  const headers = { ...BEARER, cookie: 'session=crumb', 'x-kind': 'issue' };
  // `if` is judged before the key is taken.
  expect(await send(url, body('edited'), headers)).toMatchObject({
    status: 200,
    skipped: expect.stringContaining('"if" is false'),
  });
  expect((await send(url, '{"action": "opened", "id": null}', headers)).status).toBe(422);
  const { runId } = await send(`${url}?page=2&token=crumb`, body('opened'), headers);
  expect(runId).toBe('shown/hook-9007199254740993');
  const { output, dryRun }: any = await pawl.wait(runId);
  expect([dryRun, output[1], output[0].query]).toEqual([undefined, { wanted: 'opened' }, { page: '2' }]);
  expect(output[0]).toMatchObject({ headers: { 'x-kind': 'issue' }, json: { id: '9007199254740993', echo: '***' } });

  const { client } = await project.connect();
  const events = (await rawHistories(client, runId)).flat();
  const input = Buffer.from(events[0]!.workflowExecutionStartedEventAttributes!.input!.payloads![0]!.data!).toString();
  expect([input.includes('x-kind'), /crumb|whsec_/.test(input)]).toEqual([true, false]);
  const found = await project.start('grep', ['-rlF', SECRET, project.stateDir]).done;
  expect(found.stdout).toBe('');
});

test('a webhook leaves a trace of wrong secrets, and of events that it cannot judge', async () => {
  const url = await hook('traced', { if: '{{ config.open }}' }, { config: { open: true } });
  for (const n of '123') expect((await send(url, n, { authorization: 'Bearer former' })).status).toBe(401);
  project.write('definitions/traced.json', '{"steps": [');
  expect((await send(url, '4', BEARER)).status).toBe(503);
  const listed = async () => (await pawl.schedules.list()).find(({ id }) => id === 'traced');
  await eventually(async () => expect((await listed())?.problem).toContain('events are refused'));
  const log = project.read(join(project.stateDir, 'logs/worker.log'));
  expect(log.match(/(?<=traced\\?" refused )an? \w+/g)).toEqual(['a request', 'an event']);
  rmSync(project.path('definitions/traced.json'));
  await pawl.schedules.remove('traced');
});

test("an event's failed run stays in the summary until a retry mends it", async () => {
  const url = await hook('mended', {}, { steps: [{ read: { path: '{{ input.json }}.txt' } }] });
  project.write('there.txt', 'a');
  for (const name of ['late', 'there']) await pawl.wait((await send(url, `"${name}"`, keyed(name))).runId);
  const { stdout } = await project.pawl(['summary']);
  expect(stdout).toContain('pawl retry mended/hook-late');
  expect(stdout).not.toContain('hook-there');
  project.write('late.txt', 'b');
  expect((await project.pawl(['retry', 'mended/hook-late'])).code).toBe(0);
  expect((await pawl.status('mended')).failedEvents).toBeUndefined();
});

test('a repeat starts nothing after Temporal has forgotten the run, until its key is forgotten too', async () => {
  const url = await hook('lasting');
  const { runId } = await send(url, '1', keyed('a'));
  await pawl.wait(runId);
  const { client, namespace } = await project.connect();
  await client.workflowService.deleteWorkflowExecution({ namespace, workflowExecution: { workflowId: runId } });
  await eventually(() => expect(client.workflow.getHandle(runId).describe()).rejects.toThrow(), { intervalMs: 500 });
  expect(await send(url, '2', keyed('a'))).toEqual({ status: 202, runId, joined: true });
  expect((await project.pawl(['ledger', 'forget', 'events:lasting', 'a'])).code).toBe(0);
  await pawl.wait((await send(url, '3', keyed('a'))).runId);
  expect([(await send(url, '4', keyed('a'))).joined, posted('/lasting')]).toEqual([true, [1, 3]]);
});

test('an event is done again with the keys that its run made', async () => {
  const steps = [{ ...post('/again', '{{ input.json }}'), once: { key: 'n{{ input.json }}' } }];
  const url = await hook('again', {}, { steps });
  const sendBoth = async () => {
    for (const key of ['1', '2']) await pawl.wait((await send(url, key, keyed(key))).runId);
  };
  await sendBoth();
  expect(await pawl.ledger.redo('again', 'n1')).toMatchObject({ item: { kind: 'event', key: '1' } });
  await sendBoth();
  expect(posted('/again')).toEqual([1, 2, 1]);
});

test('events wait their turn in order, through a stop and a broken definition, and one can be dropped', async () => {
  site.on('/queued', ({ json }) => (json.got === 0 ? 'hold' : {}));
  const url = await hook('queued', {}, { concurrency: 1 });
  const queued = (count: number) => eventually(async () => (await pawl.status('queued')).queue?.length === count);
  await send(url, '0', keyed('0'));
  const first = await site.arrived('/queued');
  for (const n of [1, 2, 3, 4]) {
    expect((await send(url, `${n}`, keyed(`${n}`))).status).toBe(202);
    await queued(n);
  }
  await project.pawl(['stop', 'queued/hook-3']);
  await (await project.connect()).client.workflow.getHandle('queued/hook-1').terminate();
  await queued(2);

  await pawl.stop('queued');
  first.reply();
  await pawl.wait('queued/hook-0');
  const sound = project.read('definitions/queued.json');
  project.write('definitions/queued.json', '{"steps": [');
  await pawl.reset('queued');
  await sleep(3500);
  expect((await pawl.status('queued')).queue).toEqual({ length: 2, next: 'queued/hook-2' });
  expect((await project.pawl(['delete', 'queued'])).stderr).toContain('still has events queued');
  project.write('definitions/queued.json', sound);
  await pawl.wait('queued/hook-4');
  expect([(await send(url, '3', keyed('3'))).joined, posted('/queued')]).toEqual([true, [0, 2, 4]]);
});

test('a queue that begins a fresh history calls its front, as the last call may have been dropped', async () => {
  project.define({ id: 'front', steps: [{ wait: { signal: 'never' } }] });
  const { runId } = await pawl.start('front', { env: project.env });
  const { client } = await project.connect();
  const args = [[{ runId, chain: (await client.workflow.getHandle(runId).describe()).runId }]];
  await client.workflow.start('pawl:queue', { workflowId: 'pawl:queue/front', taskQueue: 'pawl', args });
  const isCall = (event: any) => event.workflowExecutionSignaledEventAttributes?.signalName === 'pawl:turn';
  await eventually(async () => (await rawHistories(client, runId)).flat().some(isCall));
  await pawl.stop('front');
});

test('what is unsigned, stale, too large or endless is refused, and the port serves nothing else', async () => {
  const url = await hook('guarded', { signature: 'standard' });
  const { port, origin } = new URL(url);
  const statusOf = async (headers: Record<string, string>, body = '1') => (await send(url, body, headers)).status;
  expect([
    await statusOf({}),
    await statusOf(BEARER),
    await statusOf(signed('a', '1', { secret: btoa('another secret') })),
    await statusOf(signed('a', '1'), '2'),
    await statusOf(signed('a', '1', { at: Date.now() - 600_000 })),
    await statusOf({ ...signed('a', '1'), 'webhook-timestamp': 'soon' }),
  ]).toEqual(Array(6).fill(401));
  const deep = '['.repeat(5000) + ']'.repeat(5000);
  expect(await statusOf(signed('a', deep), deep)).toBe(422);
  const elsewhere = ['/', '/api/overview', '/metrics', '/hooks/', '/hooks/nobody', '/hooks/guarded/x', '/hooks/%'];
  for (const path of elsewhere) expect((await send(origin + path, '1', signed('a', '1'))).status).toBe(404);
  expect((await fetch(url)).status).toBe(405);

  const announced = request(url, { method: 'POST', headers: { ...signed('a', '1'), 'content-length': 2 ** 30 } });
  announced.on('error', () => {}).flushHeaders();
  expect((await once(announced, 'response'))[0].statusCode).toBe(413);
  const endless = request(url, { method: 'POST', headers: signed('a', '1') });
  let sentBytes = 0;
  const pour = () => {
    sentBytes += 2 ** 16;
    if (!endless.destroyed) endless.write(Buffer.alloc(2 ** 16), pour);
  };
  endless.on('error', () => {}).on('response', (reply) => reply.resume());
  pour();
  await new Promise((resolve) => endless.on('close', resolve));
  expect(sentBytes).toBeLessThan(40 * 2 ** 20);

  const silent = connect(Number(port), '127.0.0.1').resume();
  silent.write('POST /hooks/guarded HTTP/1.1\r\n');
  const hungUp = once(silent, 'close');
  let isFlooding = true;
  const flood = Array.from({ length: 20 }, async () => {
    while (isFlooding) expect(await statusOf(signed('a', '1'), '2')).toBe(401);
  });
  const { runId } = await send(url, '"real"', signed('b', '"real"'));
  expect((await pawl.wait(runId)).status).toBe('success');
  isFlooding = false;
  await Promise.all([...flood, hungUp]);
  expect([posted('/guarded'), (await pawl.status('guarded')).state.runCount]).toEqual([['real'], 1]);
});

test('a flood that has the secret is slowed down', async () => {
  const url = await hook('flooded', { if: false });
  let [taken, status] = [0, 200];
  for (; status === 200 && taken < 5000; taken++) ({ status } = await send(url, '1', BEARER));
  expect([status, taken > 200]).toEqual([429, true]);
});

test("GitHub's form is read as its JSON, its ping starts nothing, and a redelivery joins", async () => {
  const url = await hook('hub', { signature: 'github' });
  const body = String(new URLSearchParams({ payload: '{"title": "é & ü"}' }));
  const headers = {
    'content-type': 'application/x-www-form-urlencoded',
    'x-github-delivery': 'd-1',
    'x-hub-signature-256': `sha256=${createHmac('sha256', SECRET).update(body).digest('hex')}`,
  };
  expect((await send(url, `${body}x`, headers)).status).toBe(401);
  expect((await send(url, body, { ...headers, 'x-github-event': 'ping' })).status).toBe(200);
  await pawl.wait((await send(url, body, headers)).runId);
  expect([(await send(url, body, headers)).joined, posted('/hub')]).toEqual([true, [{ title: 'é & ü' }]]);
});

test.skipIf(withoutGitea)("a real Gitea's webhook starts a run, and its replay starts none", async () => {
  const gitea = await startGitea();
  onTestFinished(gitea.close);
  const url = await hook('forge', { signature: 'gitea', if: "{{ input.json.action == 'opened' }}" });
  // The site stands between the two only to tell the test what pawl answered.
  const answers: any[] = [];
  site.on('/relay', async ({ body, headers: { host: _, connection: __, ...headers } }) => {
    answers.push({ delivery: headers['x-gitea-delivery'], ...(await send(url, body, headers as any)) });
    return { status: answers.at(-1).status };
  });
  const repo = `/repos/${gitea.user}/news`;
  const config = { url: `${site.url}/relay`, content_type: 'json', secret: SECRET };
  const { id } = await gitea.api(`${repo}/hooks`, { type: 'gitea', active: true, events: ['issues'], config });
  await gitea.api(`${repo}/issues`, { title: 'Café is closed' });
  await eventually(() => answers.length === 1);
  await pawl.wait(answers[0].runId);

  await gitea.submit(`/${gitea.user}/news/settings/hooks/${id}/replay/${answers[0].delivery}`);
  await eventually(() => answers.length === 2);
  expect(answers[1]).toMatchObject({ status: 202, runId: answers[0].runId, joined: true });
  expect(answers[1].delivery).not.toBe(answers[0].delivery);
  expect(posted('/forge').map(({ issue }) => issue.title)).toEqual(['Café is closed']);
});

async function watch(id: string, path: string, rest: object = {}) {
  const steps = [{ id: 'file', read: { path: '{{ input.path }}' } }, post(`/${id}`, '{{ steps.file.text }}')];
  project.define({ id, on: { files: { path, settle: '1s' } }, steps, ...rest });
  return pawl.schedules.apply([id]);
}

test('a file starts one run with all of it, however it arrives', async () => {
  await watch('inbox', 'in box (1)/*.csv');
  const file = (name: string) => project.path(`in box (1)/${name}`);
  const arrived = async (count: number) => (await site.arrived('/inbox', count)).json.got;
  expect((await pawl.status('inbox')).files?.problem).toContain('There is no folder');
  for (const name of ['~$locked.csv', '.hidden.csv', 'other.txt', 'moved.csv.part']) project.write(file(name), name);
  project.write(file('empty.csv'), '');

  const slow = openSync(file('slow.csv'), 'w');
  writeSync(slow, 'a');
  // Only Linux tells that a file is still open.
  await sleep(process.platform === 'linux' ? 3500 : 0);
  writeSync(slow, 'b');
  closeSync(slow);
  appendFileSync(file('slow.csv'), 'c');
  expect(await arrived(1)).toBe('abc');
  renameSync(file('moved.csv.part'), file('Déjà vu.CSV'));
  expect(await arrived(2)).toBe('moved.csv.part');

  await project.pawl(['down']);
  project.write(file('meanwhile.csv'), 'while down');
  utimesSync(file('slow.csv'), new Date(0), new Date(0));
  await project.up();
  expect(await arrived(3)).toBe('while down');
  project.write(file('slow.csv'), 'new content');
  await arrived(4);
  expect(posted('/inbox')).toEqual(['abc', 'moved.csv.part', 'while down', 'new content']);
});

test('a renamed workflow runs only the files that are new', async () => {
  project.write('renamed/a.txt', 'a');
  await watch('former', 'renamed/*.txt');
  await site.arrived('/former');
  rmSync(project.path('definitions/former.json'));
  const [change] = await watch('latter', 'renamed/*.txt');
  expect(change?.reason).toContain('from "former", and will not repeat its 1 event');
  project.write('renamed/b.txt', 'b');
  await eventually(() => posted('/latter').includes('b'));
  expect([posted('/latter'), (await pawl.schedules.list()).find(({ id }) => id === 'latter')?.fired]).toEqual([
    ['b'],
    1,
  ]);
  await pawl.schedules.remove('former');
});

test('a file outside the project can be read, and one that is replaced while it is queued runs once', async () => {
  site.on('/outside', ({ json }) => (json.got === 'first' ? 'hold' : {}));
  await watch('outside', join(project.home, 'Downloads/*.txt'), { concurrency: 1 });
  const drop = (name: string, text: string) => project.write(join(project.home, 'Downloads', name), text);
  const queued = (count: number) =>
    eventually(async () => ((await pawl.status('outside')).queue?.length ?? 0) === count);
  drop('a.txt', 'first');
  const first = await site.arrived('/outside');
  drop('b.txt', 'draft');
  await queued(1);
  drop('b.txt', 'final');
  await queued(2);
  first.reply();
  await eventually(async () => (await pawl.status('outside')).state.runCount === 2);
  await queued(0);
  expect(posted('/outside')).toEqual(['first', 'final']);
});

test('a file that is replaced between the start of its run and its beginning runs once', async () => {
  project.write('swapped/a.txt', 'final');
  await watch('swapped', 'swapped/*.txt');
  await site.arrived('/swapped');
  // This is the run that a worker started for the earlier content, just before it died.
  const file = { path: 'swapped/a.txt', digest: 'earlier' };
  const args = [{ input: { path: file.path }, event: { kind: 'files', key: `${file.path}@earlier`, file } }];
  const { client } = await project.connect();
  const run = client.workflow.execute('swapped', { workflowId: 'swapped/file-a', taskQueue: RUN_QUEUE, args });
  await expect(run).rejects.toMatchObject({ cause: { message: expect.stringContaining('The file changed') } });
  expect(posted('/swapped')).toEqual(['final']);
});

test('a copy of the project takes no event on standby, and none that the original has had once it goes on', async () => {
  const url = await hook('copied');
  await watch('copied-files', 'copied/*');
  await project.pawl(['down']);
  const copy = new TestProject();
  onTestFinished(() => copy.close());
  rmSync(join(project.stateDir, 'supervisor'), { recursive: true });
  cpSync(project.root, copy.root, { recursive: true });
  copy.write('copied/a.txt', 'a');
  expect(await copy.up()).toMatchObject({ standby: expect.stringContaining('is a copy') });
  await sleep(2500);
  await expect(fetch(url)).rejects.toThrow();
  expect((await copy.pawl(['schedule', 'remove', 'inbox'])).code).toBe(0);

  project.write('copied/a.txt', 'a');
  await project.up();
  await eventually(async () => (await pawl.ledger.list('events:copied-files')).length === 1);
  copy.write('keys.json', (await project.pawl(['ledger', 'export'])).stdout);
  expect((await copy.pawl(['ledger', 'import', 'keys.json'])).code).toBe(0);
  await copy.pawl(['up', '--go-on']);
  copy.write('copied/b.txt', 'b');
  await site.arrived('/copied-files', 2);
  const [{ problem }] = (await copy.pawl(['schedule', 'apply', 'copied'])).json;
  expect([posted('/copied-files'), problem]).toEqual([['a', 'b'], expect.stringContaining('Cannot listen')]);
});

test('events that are sent twice run once, though the worker with its listener and the server are killed', async () => {
  await project.up();
  await sendThroughKills(project, pawl, site, 18, 3);
});
