import { afterAll, beforeAll, describe, test } from 'vitest';
import { startChrome, type TestChrome } from './support/chrome.ts';
import { startModel } from './support/model.ts';
import { projectAndSite } from './support/project-and-site.ts';
import { untilDoing } from './support/runs.ts';

/* Work that is meant to happen does, for the person it is meant for, through failures, retries and waits. */

const { project, site, json, post, posted, start, inboxOf } = projectAndSite();
const dedup = (store: string) => ({ store, key: '{{ item }}' });
const forms = (text: string) => ({ NFC: text.normalize('NFC'), NFD: text.normalize('NFD') });
let chromes: TestChrome[];

beforeAll(async () => {
  chromes = await Promise.all([startChrome(), startChrome()]);
  const [a, b] = chromes.map(({ cdpPort, profile }) => ({ cdpPort, profile }));
  project.write('config/browser-targets.json', { targets: { a, b } });
});
afterAll(() => Promise.all(chromes.map((chrome) => chrome.close())));

describe.concurrent('a retry', () => {
  test('posts on the platform that failed, though its twin has the same actions', async ({ expect }) => {
    const form = '<form method=post action=/twin><button>Post</button></form>';
    site().on('GET /twin', () =>
      site().received('GET /twin').length === 1 ? { status: 404, html: 'Gone' } : { html: form },
    );
    const browser = [{ open: `${site().url}/twin` }, { click: 'button', commit: true, timeout: '5s' }];
    const on = (platform: string) => [{ browser, platform, once: true }];
    project.define({ id: 'twin', steps: [{ parallel: { a: on('a'), b: on('b') } }] });
    const first = await json('run', 'twin');
    expect([first.status, posted('/twin').length]).toEqual(['failed', 1]);
    expect([(await json('retry', first.runId)).status, posted('/twin').length]).toEqual(['success', 2]);
  });

  test('sends an item that has joined at the front of its list, and no other again', async ({ expect }) => {
    site().on('GET /front', { json: ['a', 'b'] });
    const list = { id: 'list', http: { url: `${site().url}/front` } };
    const send = { each: '{{ steps.list.json }}', steps: [{ http: post('/front', '{{ item }}'), once: true }] };
    project.define({ id: 'front', steps: [list, send] });
    const { runId } = await json('run', 'front');
    site().on('GET /front', { json: ['new', 'a', 'b'] });
    await json('retry', runId, '--from', 'list');
    expect(posted('/front')).toEqual(['a', 'b', 'new']);
  });

  test('reads a page afresh before it writes it back', async ({ expect }) => {
    let page = '';
    site().on('GET /wiki', () => ({ body: page }));
    site().on('POST /wiki', ({ json }) => {
      if (posted('/wiki').length === 1) return { status: 423 };
      page = json.text;
      return {};
    });
    const save = {
      http: post('/wiki', '{{ steps.old.text }}{{ item }};'),
      once: { refused: '{{ self.status == 423 }}' },
    };
    const steps = [{ id: 'old', http: { url: `${site().url}/wiki` } }, save];
    project.define({ id: 'wiki', steps: [{ each: [1, 2, 3, 4], dedup: dedup('wiki'), steps }] });
    const { runId } = await json('run', 'wiki');
    expect([(await json('retry', runId)).status, page]).toEqual(['success', '2;3;4;1;']);
  });
});

describe.concurrent('a run', () => {
  test('sends the edit that an earlier run could not, from an imported ledger too', async ({ expect }) => {
    const model = await startModel('a draft');
    site().on('POST /kept', () => ({ status: posted('/kept').length === 1 ? 429 : 200 }));
    const steps = [
      { id: 'draft', llm: { prompt: 'Reply to {{ item }}' } },
      { id: 'ok', approve: { text: '{{ steps.draft.text }}' } },
      { http: post('/kept', '{{ steps.ok.text }}') },
    ];
    project.define({ id: 'kept', steps: [{ each: ['a'], dedup: dedup('kept'), steps }] });
    const { runId } = (await project.pawl(['start', 'kept'], { env: model.env })).json;
    await project.pawl(['approve', (await inboxOf(runId))[0].id, '--text', 'my edit']);
    expect((await json('wait', runId)).status).toBe('partial');

    const exported = await project.pawl(['ledger', 'export', 'kept']);
    expect((await project.pawl(['ledger', 'forget', 'kept', 'a'])).code).toBe(0);
    await project.pawl(['ledger', 'import'], { stdin: exported.stdout });
    expect((await project.pawl(['run', 'kept'], { env: model.env })).json.status).toBe('success');
    expect([posted('/kept'), model.requests.length]).toEqual([['my edit', 'my edit'], 1]);
  });

  test('holds back a long id whose key 0.1.0 stored rounded, and tells new neighbours apart', async ({ expect }) => {
    const old = {
      kind: 'dedup',
      store: 'long',
      key: '1234567890123456800',
      state: 'done',
      changedAt: '2026-01-01T00:00:00Z',
    };
    await project.pawl(['ledger', 'import'], { stdin: JSON.stringify({ version: 1, keys: [old] }) });
    site().on('GET /long', { body: '[1234567890123456789, 2000000000000000000, 2000000000000000001]' });
    const send = { each: '{{ steps.ids.json }}', dedup: dedup('long'), steps: [{ http: post('/long', '{{ item }}') }] };
    project.define({ id: 'long', steps: [{ id: 'ids', http: { url: `${site().url}/long` } }, send] });
    expect((await json('run', 'long')).warnings).toEqual([
      expect.stringContaining('"1234567890123456789" is held back'),
    ]);
    expect(posted('/long')).toEqual(['2000000000000000000', '2000000000000000001']);

    // An export says which keys were not rounded, so that they hold no neighbour back where it is imported.
    const { keys } = JSON.parse((await project.pawl(['ledger', 'export', 'long'])).stdout);
    const moved = keys.map((key) => ({ ...key, store: 'moved' }));
    await project.pawl(['ledger', 'import'], { stdin: JSON.stringify({ version: 1, keys: moved }) });
    const each = ['1234567890123456789', '2000000000000000002'];
    project.define({ id: 'moved', steps: [{ each, dedup: dedup('moved'), steps: [{ return: '{{ item }}' }] }] });
    expect((await json('run', 'moved')).output).toEqual(['2000000000000000002']);
  });

  test('knows a key in every Unicode form, also one that 0.1.0 stored decomposed', async ({ expect }) => {
    const [cafe, zoe] = [forms('Café'), forms('Zoë')];
    const old = { kind: 'dedup', store: 'names', key: cafe.NFD, state: 'done', changedAt: '2026-01-01T00:00:00Z' };
    await project.pawl(['ledger', 'import'], { stdin: JSON.stringify({ version: 1, keys: [old] }) });
    const steps = [{ http: post('/names', '{{ item }}'), once: true }];
    project.define({ id: 'names', steps: [{ each: '{{ input }}', dedup: dedup('names'), steps }] });
    const run = (...names: string[]) => json('run', 'names', '--input', JSON.stringify(names));
    expect(await run(cafe.NFC, zoe.NFD, zoe.NFC)).toMatchObject({ status: 'success' });
    await project.pawl(['ledger', 'forget', 'names', cafe.NFC]);
    expect((await run(zoe.NFC, cafe.NFC)).warnings ?? []).toEqual([]);
    expect(posted('/names')).toEqual([zoe.NFD, cafe.NFC]);
  });

  test("sends Ann's invoice to Ann", async ({ expect }) => {
    const steps = [
      { set: { to: '{{ item }}' } },
      { approve: { text: 'Invoice of {{ item }}' } },
      { http: post('/invoice', '{{ item }} to {{ vars.to }}') },
    ];
    project.define({ id: 'invoice', steps: [{ each: ['ann', 'bob'], steps }] });
    const runId = await start('invoice');
    for (const nth of [1, 2]) {
      await project.pawl(['approve', (await inboxOf(runId))[0].id]);
      await site().arrived('POST /invoice', nth);
    }
    expect(posted('/invoice')).toEqual(['ann to ann', 'bob to bob']);
  });

  test('starts beside one that only waits for drafts, which count towards its limit', async ({ expect }) => {
    const steps = [{ approve: { text: '{{ item }}' } }];
    project.define({ id: 'beside', steps: [{ each: '{{ input }}', limit: 2, dedup: dedup('beside'), steps }] });
    await inboxOf(await start('beside', '--input', '["a"]'));
    await inboxOf(await start('beside', '--input', '["a", "b", "c"]'));
    expect((await json('run', 'beside', '--input', '["d"]')).status).toBe('success');
    const waiting = (await json('inbox')).filter(({ workflow }) => workflow === 'beside');
    expect(waiting.map(({ text }) => text)).toEqual(['a', 'b']);
  });

  test('fails when a command in the middle of a script does, unless the script has its own flags', async ({
    expect,
  }) => {
    const shell = 'cp no-such-file.pdf published.pdf\necho published';
    const steps = [
      { id: 'own', shell: `#!/bin/sh\n${shell}` },
      { id: 'plain', shell },
    ];
    project.define({ id: 'midway', steps });
    expect(await json('run', 'midway')).toMatchObject({
      status: 'failed',
      stepsCompleted: 1,
      error: expect.stringContaining('cp:'),
    });
  });

  test('that is stopped during its rate gap gives the slot back', async ({ expect }) => {
    const rate = { name: 'gap', max: 2, per: '1d', gap: '{{ input == "b" ? "1h" : "0s" }}', maxWait: '2h' };
    project.define({ id: 'gap', steps: [{ http: post('/gap', '{{ input }}'), rate }] });
    await json('run', 'gap', '--input', 'a');
    const runId = await start('gap', '--input', 'b');
    await untilDoing(project, runId, 'waiting until');
    await project.pawl(['stop', runId]);
    await json('wait', runId);
    await json('run', 'gap', '--input', 'c');
    expect(posted('/gap')).toEqual(['a', 'c']);
  });
});
