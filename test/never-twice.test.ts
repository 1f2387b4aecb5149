import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startChrome, type TestChrome } from './support/chrome.ts';
import { eventually } from './support/eventually.ts';
import { startModel } from './support/model.ts';
import { untilGone } from './support/processes.ts';
import { TestProject } from './support/project.ts';
import { type Site, startSite } from './support/site.ts';

const project = new TestProject();
let site: Site;
let chrome: TestChrome;

beforeAll(async () => {
  [site, chrome] = await Promise.all([startSite({ 'POST /*': { json: { ok: true } } }), startChrome(), project.up()]);
  project.write('config/browser-targets.json', {
    targets: { web: { cdpPort: chrome.cdpPort, profile: chrome.profile } },
  });
});
afterAll(() => Promise.all([project.close(), site.close(), chrome.close()]));

const post = (path: string, text = '{{ item }}') => ({ url: site.url + path, method: 'POST', json: { text } });
const posted = (path: string) => site.received(`POST ${path}`).map(({ json }) => json.text);
const start = async (...args: string[]) => (await project.pawl(['start', ...args])).json.runId;
const run = async (...args: string[]) => (await project.pawl(['run', ...args])).json;
const wait = async (runId: string) => (await project.pawl(['wait', runId])).json;
const inboxOf = async (runId: string) => (await project.pawl(['inbox'])).json.filter((item) => item.runId === runId);

function postEach(id: string, items: unknown, { once = true, before = [], each = {}, more = {} }: any = {}) {
  const steps = [...before, { id: 'post', http: post(`/${id}`), once, ...more }];
  const dedup = { store: id, key: '{{ item }}' };
  project.define({
    id,
    steps: [{ id: 'all', each: items, dedup, steps, ...each }],
    result: '{{ items.all.map(i, i.status) }}',
  });
}

test('digest.json covers each paper once, over three runs', async () => {
  const paper = (id: string, upvotes: number) => ({
    paper: { id, upvotes, title: `Paper ${id}`, summary: `About ${id}` },
  });
  site.on('/papers', { json: [paper('1', 9), paper('2', 1), paper('3', 5), paper('4', 7), paper('5', 8)] });
  const model = await startModel(({ body }) => `Gist of ${body.messages.at(-1).content}.`);
  project.write('definitions/digest.json', readFileSync(new URL('examples/digest.json', import.meta.url)));
  const digest = () => project.pawl(['run', 'digest', '--set', `feed=${site.url}/papers`], { env: model.env });

  for (const added of [3, 1, 0]) expect((await digest()).json).toMatchObject({ status: 'success', output: { added } });
  expect(project.read('digest.md')).toBe([1, 3, 4, 5].map((id) => `- Paper ${id}: Gist of About ${id}.\n`).join(''));
  expect(model.requests).toHaveLength(4);
});

test('of 20 runs that race for one key, one acts', async () => {
  site.on('/gate', 'hold');
  const steps = [
    { http: { url: `${site.url}/gate` }, timeout: '5m' },
    { http: post('/race', 'x'), once: { store: 'race', key: 'one' } },
  ];
  project.define({ id: 'race', steps });
  const { client } = await project.connect();
  const runs = await Promise.all(
    Array.from({ length: 20 }, (_, n) => client.workflow.start('race', { taskQueue: 'pawl', workflowId: `race/${n}` })),
  );
  await site.arrived('/gate', 20);
  for (const visit of site.received('/gate')) visit.reply();

  const records = await Promise.all(runs.map((handle) => handle.result()));
  expect(posted('/race')).toEqual(['x']);
  expect(records.map(({ status }) => status)).toEqual(Array(20).fill('success'));
});

test('a draft that the token limit left empty is not posted, and its item is left for the next run', async () => {
  const model = await startModel({ message: { content: '', reasoning_content: 'Hmm' }, finish: 'length' }, 'A draft.');
  postEach('mute', [1], { before: [{ llm: { prompt: 'write' } }] });
  const run = () => project.pawl(['run', 'mute'], { env: model.env });
  expect((await run()).stderr).toContain("cut off at the endpoint's token limit");
  expect(posted('/mute')).toEqual([]);
  expect((await run()).json.status).toBe('success');
  expect(posted('/mute')).toEqual([1]);
});

describe.concurrent('keys', () => {
  test('terminating a run frees what it had only claimed, and leaves unknown what it had acted on', async ({
    expect,
  }) => {
    site.on('POST /cut', ({ json }) => (json.text === 'acted' ? 'hold' : { json: {} }));
    const before = [{ if: '{{ item == "claimed" && input == "first" }}', wait: '1h' }];
    postEach('cut', ['claimed', 'acted'], { before, each: { concurrency: 2 } });
    const runId = await start('cut', '--input', 'first');
    await site.arrived('POST /cut');
    await eventually(async () => (await project.pawl(['ledger', 'list', 'cut'])).json.length === 3);
    await project.temporal(['workflow', 'terminate', '--workflow-id', runId]);

    expect((await project.pawl(['ledger', 'list', 'cut'])).json).toMatchObject([
      { key: 'acted#post', state: 'unknown' },
    ]);
    expect((await project.pawl(['status', 'cut'])).json.unknownEffects).toMatchObject([{ key: 'acted#post' }]);
    expect(await run('cut')).toMatchObject({
      status: 'partial',
      reason: 'unknown-effect',
      output: ['done', 'unknown'],
    });
    expect(posted('/cut')).toEqual(['acted', 'claimed']);
  });

  test('resetting a run through Temporal does not repeat the post that it was making', async ({ expect }) => {
    site.on('POST /reset', 'hold');
    postEach('reset', ['a']);
    const runId = await start('reset');
    await site.arrived('POST /reset');
    await project.temporal([
      'workflow',
      'reset',
      '--workflow-id',
      runId,
      '--type',
      'LastWorkflowTask',
      '--reason',
      'stuck',
    ]);
    expect(await wait(runId)).toMatchObject({ status: 'partial', reason: 'unknown-effect' });
    expect(posted('/reset')).toEqual(['a']);
  });

  test('a key outlives its own workflow being terminated', async ({ expect }) => {
    project.define({ id: 'kept', steps: [{ http: post('/kept', 'x'), once: { store: 'kept', key: 'k' } }] });
    const first = await run('kept');
    await (await project.connect()).ledger.workflow.getHandle('pawl:once/kept/k').terminate();
    expect(await run('kept')).toMatchObject({ status: 'success', output: first.output });
    expect(posted('/kept')).toEqual(['x']);
  });

  test('slashes, emoji and 10 kB of text are keys; null and empty are errors', async ({ expect }) => {
    const long = 'é'.repeat(10_000);
    const keys = ['a/b', 'a%2f;b', '../🦀', `${long}1`, `${long}2`, 'a#post', 'a'];
    postEach('odd', [...keys, '', null]);
    const first = await run('odd');
    expect(first.output).toEqual([...keys.map(() => 'done'), 'failed', 'failed']);
    expect(first.error).toMatch(/Step "all" has no key.*not empty, but it is null/);
    expect((await run('odd')).output).toEqual([...keys.map(() => 'duplicate'), 'failed', 'failed']);
    expect((await project.pawl(['ledger', 'forget', 'odd', keys[3]!])).code).toBe(0);
    await run('odd');
    expect(posted('/odd')).toEqual([...keys, keys[3]]);
  });

  test('a large receipt comes back whole, and the step is offered its key', async ({ expect }) => {
    const shell = 'echo "$PAWL_ONCE_KEY" >> offered; head -c 3000000 /dev/zero | tr "\\0" x';
    const steps = [
      { id: 'big', shell, once: { key: 'k' } },
      { http: post('/offered', 'x'), once: { key: 'h' } },
    ];
    project.define({ id: 'receipt', steps, result: '{{ size(steps.big.stdout) }}' });
    for (const _ of [1, 2]) expect((await run('receipt')).output).toBe(3_000_000);
    expect(project.read('offered')).toMatch(/^\w{32}\n$/);
    expect(site.received('/offered').map(({ headers }) => headers['idempotency-key'])).toEqual([
      expect.stringMatching(/^\w{32}$/),
    ]);
  });

  test('a rate holds across runs', async ({ expect }) => {
    postEach('capped', '{{ input }}', { more: { rate: { name: 'capped', max: 3, per: '1h' } } });
    await run('capped', '--input', '["a", "b"]');
    expect(await run('capped', '--input', '["a", "c", "d", "e"]')).toMatchObject({
      status: 'success',
      output: ['duplicate', 'done', 'deferred', 'deferred'],
    });
    expect(posted('/capped')).toEqual(['a', 'b', 'c']);
  });

  test('five drafts wait side by side, each with one notice, and hold no browser', async ({ expect }) => {
    site.on('/page', { html: '<p>hello</p>' });
    const look = { browser: [{ open: `${site.url}/page` }] };
    const steps = [
      look,
      { id: 'ok', approve: { text: 'draft {{ item }}' } },
      { http: post('/five', '{{ steps.ok.text }}'), once: true },
    ];
    const notify = [{ http: post('/notices', '{{ run.command }}'), idempotent: true }];
    project.define({ id: 'five', platform: 'web', notify, steps: [{ each: [1, 2, 3, 4, 5], steps }] });
    project.define({ id: 'other', platform: 'web', steps: [look] });
    const runId = await start('five');
    await site.arrived('POST /notices', 5);
    expect((await run('other')).status).toBe('success');

    const items = await inboxOf(runId);
    const edited = 'two "quoted" $(lines) {{ 1 }} ${HOME}\n🦀';
    await project.pawl(['approve', items[1].id, '--text', edited]);
    await project.pawl(['reject', items[2].id]);
    await project.pawl(['approve', items[0].id, items[3].id, items[4].id]);
    expect((await wait(runId)).status).toBe('success');
    expect(posted('/five').sort()).toEqual([items[0].text, items[3].text, items[4].text, edited].sort());
    expect(posted('/notices').sort()).toEqual(items.map(({ id }) => `pawl approve ${id}`).sort());
  });
});

describe('duplicate posts', () => {
  /** A page whose button posts to `path`. */
  function clickToPost(path: string) {
    const html = `<form method=post action=${path}><button>Post</button></form>`;
    site.on(`GET ${path}`, { html });
    return [{ open: site.url + path }, { click: 'button', commit: true }, { waitFor: { text: 'Sent' } }];
  }

  test('when the write after a click fails three times, only the write is retried', async () => {
    site.on('POST /clicked', { html: 'Sent' });
    mkdirSync(project.path('sent.txt'));
    const write = {
      id: 'note',
      write: { path: 'sent.txt', text: 'sent', append: true },
      retry: { attempts: 500, delay: '200ms' },
    };
    project.define({
      id: 'clicked',
      platform: 'web',
      steps: [{ browser: clickToPost('/clicked'), once: true }, write],
    });
    const running = project.spawn(['run', 'clicked']);
    await running.printed('Attempt 4 of');
    rmSync(project.path('sent.txt'), { recursive: true });

    expect((await running.done).json.status).toBe('success');
    expect([site.received('POST /clicked').length, project.read('sent.txt')]).toEqual([1, 'sent']);
  });

  test('the site stores the post and never answers, and the worker is killed: a check finds it, else a person must', async () => {
    site.on('POST /silent', 'hold');
    site.on('POST /blind', 'hold');
    site.on('/mine', () => ({ json: { count: site.received('POST /silent').length } }));
    const check = {
      steps: [{ id: 'mine', http: { url: `${site.url}/mine` } }],
      found: '{{ steps.mine.json.count > 0 }}',
      receipt: 'seen',
    };
    project.define({
      id: 'silent',
      platform: 'web',
      steps: [{ browser: clickToPost('/silent'), once: { key: 'k', check, settle: '0s' } }],
    });
    postEach('blind', ['a'], { more: { retry: { attempts: 3 } } });
    const runs = await Promise.all([start('silent'), start('blind')]);
    await Promise.all([site.arrived('POST /silent'), site.arrived('POST /blind')]);
    await project.kill('worker');

    expect(await Promise.all(runs.map(wait))).toMatchObject([
      { status: 'success', output: 'seen' },
      { status: 'partial', reason: 'unknown-effect' },
    ]);
    expect((await project.pawl(['summary'])).stdout).toContain('pawl resolve blind a#post');
    await project.pawl(['resolve', 'blind', 'a#post', '--done']);
    expect(await run('blind')).toMatchObject({ status: 'success', output: ['done'] });
    expect([site.received('POST /silent').length, posted('/blind')]).toEqual([1, ['a']]);
  });
});

describe('stop', () => {
  test('at item 3 of 100 ends the script with its child, and nothing follows', async () => {
    const model = await startModel('a draft');
    const shell = { if: '{{ item == 3 }}', shell: 'sleep 600 & echo "$$ $!" > pids; wait', idempotent: true };
    postEach('long', '{{ range(100).map(n, n + 1) }}', { before: [shell, { llm: { prompt: 'write' } }] });
    const running = project.spawn(['run', 'long'], { env: model.env });
    const pids = await eventually(() => project.read('pids').match(/^(\d+) (\d+)\n$/));
    await project.pawl(['stop', 'long']);

    expect(await running.done).toMatchObject({ code: 3, json: { status: 'partial', reason: 'stopped' } });
    await untilGone(Number(pids[1]), Number(pids[2]));
    expect([posted('/long'), model.requests.length]).toEqual([[1, 2], 2]);
    expect((await project.pawl(['status', 'long'])).json.state.status).toBe('stopped');
    expect((await project.pawl(['ledger', 'list', 'long'])).json.map(({ key }) => key).sort()).toEqual([
      '1',
      '1#post',
      '2',
      '2#post',
    ]);
  });

  test('waits for a once step, unless it is --now', async () => {
    site.on('POST /held', 'hold');
    postEach('held', ['a', 'b', 'c']);
    const patient = await start('held');
    const first = await site.arrived('POST /held');
    await project.pawl(['stop', patient]);
    await eventually(async () => (await project.pawl(['show', patient])).json.status === 'stopping');
    first.reply();
    expect((await wait(patient)).reason).toBe('stopped');

    const hasty = await start('held');
    await site.arrived('POST /held', 2);
    await project.pawl(['stop', hasty, '--now']);
    expect((await wait(hasty)).reason).toBe('unknown-effect');
    expect(posted('/held')).toEqual(['a', 'b']);
  });
});
