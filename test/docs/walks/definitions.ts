import { expect } from 'vitest';
import { eventually } from '../../support/eventually.ts';
import { startMailpit, withoutMailpit } from '../../support/mailpit.ts';
import type { Walk } from '../page.ts';

export const DEFINITION_WALKS: Record<string, Walk> = {
  async 'docs/reference/definitions.md'(page) {
    const mailing = { steps: page.data('Your invoice') };
    if (!withoutMailpit) {
      const mailpit = await startMailpit();
      page.project.write('invoices/17.pdf', '%PDF');
      const env = { ...page.env, SMTP_URL: `smtp://${mailpit.address}` };
      try {
        await page.run(mailing, { input: { to: 'ann@example.com', number: 17 }, env });
        expect(await mailpit.messages('Your invoice')).toMatchObject([{ Attachments: [{ FileName: '17.pdf' }] }]);
      } finally {
        await mailpit.close();
      }
    }

    page.save('id: greet', 'definitions/greet.yaml');
    expect(await page.run('greet')).toEqual({ written: 2 });
    expect(page.project.read('out/Grace.txt')).toBe('Hello, Grace\n');

    page.site.on('/items', ({ query }) => ({ json: { 1: ['a', 'b'], 2: ['c'] }[query.page] ?? [] }));
    expect(await page.run({ steps: page.data('goto: fetch'), result: '{{ vars.all }}' })).toEqual(['a', 'b', 'c']);
  },

  async 'docs/reference/expressions.md'(page) {
    const json = [1, 7, 9].map((votes) => ({ votes, title: `${votes} votes` }));
    await page.run({ config: { minVotes: 5 }, steps: [{ id: 'feed', set: { json } }, ...page.data('id: top')] });
    expect(page.project.read('top.md')).toBe('1. 9 votes\n2. 7 votes\n');

    page.env.API_TOKEN = 'a token & more';
    page.site.on('/items', {});
    page.save('${API_TOKEN}', 'definitions/token.yaml');
    const { runId } = await page.start('token');
    expect(await page.pawl.wait(runId)).toMatchObject({ status: 'failed', error: expect.stringMatching(/urlEncode/) });
    expect(page.site.received()).toMatchObject([
      { headers: { authorization: 'Bearer a token & more' }, query: { key: 'a token & more' } },
    ]);
  },

  async 'docs/how-to/work-through-a-spreadsheet-or-feed.md'(page) {
    page.save('Customers, March', 'customers.csv');
    page.save('id: send-cards', 'definitions/send-cards.yaml');
    page.site.on('POST /cards', { body: '{"id": 1850000000000000001}' });
    await page.run('send-cards');
    expect(page.site.received().map(({ json }) => json)).toEqual([{ to: 'Zoë', zip: '01067' }]);
    expect(page.project.read('sent.csv')).toContain('name,card\r\nZoë,1850000000000000001\r\n');
  },

  async 'docs/how-to/ask-a-model.md'(page) {
    await page.model('{"severity": "high"}');
    page.env.OPENAI_MODEL = 'my-model';
    page.save('"my-model"', 'config/models.json');
    const each = [{ title: 'It crashes', body: 'At each start.' }];
    const { runId } = await page.start({ steps: [{ each, as: 'report', steps: page.data('id: triage') }] });
    // 10 tokens in and 5 out.
    expect((await page.pawl.wait(runId)).usage?.usd).toBeCloseTo(30e-6, 9);
    expect(page.project.read('urgent.md')).toBe('It crashes\n');
  },

  async 'docs/how-to/avoid-duplicates.md'(page) {
    const { site, pawl } = page;
    const env = { ...page.env, SITE: site.url };
    page.save('id: releases', 'definitions/releases.yaml', { 'gap: 30s': 'gap: 30ms' });
    async function announce(releases: string[]) {
      const { runId } = await page.start('releases', { config: { releases }, env });
      await pawl.approve((await page.waiting('releases'))[0]!);
      return pawl.wait(runId);
    }
    const posts = () => site.received('POST /posts').map(({ json }) => json);

    // The site stores each post and then fails, and at first does not list them either.
    site.on('POST /posts', { status: 500 });
    site.on('/my-posts', { status: 403 });
    expect(await announce(['v1.0'])).toMatchObject({ reason: 'unknown-effect' });
    await page.sh('--done');
    await page.run('releases', { config: { releases: ['v1.0'] }, env });
    expect(posts()).toHaveLength(1);

    await pawl.ledger.forget('announced', 'v1.0');
    expect(await announce(['v1.0'])).toMatchObject({ reason: 'unknown-effect' });
    await page.sh('--not-done');
    site.on('/my-posts', () => ({ json: posts().map((post, id) => ({ ...post, url: `/posts/${id}` })) }));
    expect(await announce(['v1.1'])).toMatchObject({ status: 'success' });
    expect(posts()).toHaveLength(3);

    const post = (fragment: string) => ({ http: { url: `${site.url}/posts`, json: {} }, ...page.data(fragment) });
    site.on('/my-posts', () => ({ html: `<p id=posts>${posts().length > 3 ? '<a href=/posts/3>Hello</a>' : ''}` }));
    expect(await page.run({ config: { title: 'Hello' }, steps: [post('absentAfter')] }, { env })).toEqual({
      url: `${site.url}/posts/3`,
    });
    site.on('/orders', () => ({ json: posts().length > 4 ? [{ id: 9, total: 20 }] : [] }));
    expect(await page.run({ config: { total: 20 }, steps: [post('id: orders')] }, { env })).toBe(9);
  },

  async 'docs/how-to/ask-for-approval.md'(page) {
    const { site, pawl } = page;
    const config = { question: 'When?', draft: 'Soon.' };
    const run = await page.start({ config, steps: page.data('id: ok') });
    await pawl.approve((await page.waiting(run.id))[0]!, { text: 'Today.' });
    await page.outputOf(run);
    expect(page.project.read('reply.txt')).toBe('Today.');

    page.env.HOOK_URL = `${site.url}/hook`;
    site.on('POST /hook', {});
    await pawl.wait((await page.start({ ...page.data('notify:'), steps: [{ fail: 'No luck.' }] })).runId);
    expect((await site.arrived('POST /hook')).json).toEqual({
      text: expect.stringContaining('No luck.'),
      next: expect.stringMatching(/^pawl /),
    });
  },

  async 'docs/how-to/write-a-plugin.md'(page) {
    page.save('plugins/words.ts');
    await page.checkTypes('plugins/words.ts');
    page.save('definitions/count.yaml');
    expect(await page.run('count', { input: 'one two three' })).toBe(3);
    expect(await page.run('shout', { input: 'hello' })).toMatchObject({ report: 'HELLO' });
  },

  async 'docs/how-to/run-on-a-schedule.md'(page) {
    page.save('definitions/standup.yaml');
    expect((await page.sh('schedule apply')).json).toMatchObject([{ id: 'standup', change: 'created' }]);
    expect((await page.sh('schedule list')).json[0].next).toHaveLength(3);
    await page.pawl.schedules.remove('standup');

    const releases = [{ id: 1, title: 'Old' }];
    page.site.on('/releases.json', () => ({ json: releases }));
    page.save('definitions/releases.yaml');
    await page.run('releases');
    releases.push({ id: 2, title: 'New' });
    await page.run('releases');
    expect(page.project.read('releases.txt')).toBe('New\n');

    const daemon = page.spawn('pawl daemon');
    await eventually(async () => (await page.pawl.history('standup')).length > 0, { intervalMs: 300 });
    daemon.child.kill('SIGINT');
    expect((await daemon.done).json).toMatchObject({ id: 'standup', cycles: 1 });

    const { results } = (await page.sh('pawl orchestrate')).json;
    expect(results).toMatchObject([{ status: 'success' }, { status: 'success' }]);
  },

  async 'docs/how-to/retry-a-run.md'(page) {
    const steps = [
      { id: 'fetch', shell: 'echo >> fetched' },
      { id: 'use', read: { path: 'late' } },
    ];
    const { runId } = await page.start({ steps });
    await page.pawl.wait(runId);

    const listing = `import { Pawl } from 'pawl';
      const [pawl, runId] = [new Pawl(), '${runId}'];
      ${page.take('pawl.steps')}
      console.log(total, visits[0]?.step);
      await pawl.close();`;
    expect(await page.program(listing)).toBe('1 use\n');

    page.project.write('late', '');
    const shown = 'digest/20260301-090000-5f3a9c1e';
    const { json: retried } = await page.sh('pawl retry', { [shown]: runId });
    expect(page.project.read('fetched')).toBe('\n');
    await page.sh('--from fetch', { [shown]: retried.runId });
    expect(page.project.read('fetched')).toBe('\n\n');
  },
};
