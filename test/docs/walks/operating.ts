import { createHmac } from 'node:crypto';
import { expect } from 'vitest';
import { openChannels, readSettings } from '../../../src/notices/settings.ts';
import { withDotEnv } from '../../../src/project/folder/dot-env.ts';
import { externalServer } from '../../../src/project/temporal/server-location.ts';
import { valuesPlace } from '../../../src/project/temporal/stored-values.ts';
import { freePort } from '../../support/chrome.ts';
import { eventually } from '../../support/eventually.ts';
import { TestProject } from '../../support/project.ts';
import { send } from '../../support/webhooks.ts';
import { wordsOf } from '../markdown.ts';
import type { Walk } from '../page.ts';

/** What is wrong with each channel of this `config/notify.json`. It sends nothing. */
async function faultsOf(project: TestProject, file: string, env: Record<string, string>) {
  project.write('config/notify.json', file);
  return (await openChannels(readSettings(project), env)).map(({ fault }) => fault);
}

export const OPERATING_WALKS: Record<string, Walk> = {
  async 'docs/reference/cli.md'(page) {
    const { runId } = await page.start('digest');
    expect(Object.keys(await page.pawl.wait(runId)).sort()).toEqual(Object.keys(page.data('"runId"')).sort());

    const withoutJq = { 'jq -r .address': `node -p 'JSON.parse(fs.readFileSync(0)).address'` };
    const listed = await page.sh(['export TEMPORAL_ADDRESS', 'temporal workflow list'], withoutJq);
    expect(listed.stdout).toContain('digest');

    page.env.TEMPORAL_ADDRESS = (await page.project.status())!.address;
    expect((await page.sh('workflow execute')).stdout).toContain('"added":2');
    const open = await page.start({ steps: [{ wait: { signal: 'never' } }] });
    expect((await page.sh('workflow query', { RUNID: open.runId })).stdout).toContain('"stepsTotal":1');
    await page.sh('workflow signal', { RUNID: open.runId });
    expect(await page.pawl.wait(open.runId)).toMatchObject({ reason: 'stopped' });
  },

  async 'docs/how-to/approve-from-a-phone.md'(page) {
    // The pages share a project, which must not get channels. test/notices.test.ts sends through the real ones.
    const project = new TestProject();
    const { stderr } = await project.pawl(wordsOf(page.take('pawl notify test')).slice(1));
    const NTFY_TOPIC = /NTFY_TOPIC=(\S+)/.exec(stderr)![1]!;
    expect(await faultsOf(project, page.take('"ntfy"'), { NTFY_TOPIC })).toEqual([undefined]);
    const [fault] = await faultsOf(project, page.take('"telegram"'), { TELEGRAM_TOKEN: '1:a' });
    expect(fault).toContain('`pawl notify test` finds that');
    await project.close();
  },

  async 'docs/reference/notices.md'(page) {
    const project = new TestProject();
    const env = { NTFY_TOPIC: 'a', NTFY_TOKEN: 'b', TELEGRAM_TOKEN: '1:a', SMTP_URL: 'smtp://127.0.0.1' };
    expect(await faultsOf(project, page.take('"ntfy"'), env)).toEqual([undefined, undefined, undefined]);
    await project.close();
  },

  async 'docs/reference/client.md'(page) {
    const source = page.take('new Pawl', { '/srv/automations': page.project.root });
    expect(await page.program(source)).toBe('success { added: 2 }\n');
  },

  async 'docs/how-to/start-on-a-webhook-or-a-file.md'(page) {
    const { project, pawl } = page;
    const ids = ['orders', 'new-issue', 'receipts'];
    for (const id of ids) page.save(`definitions/${id}.yaml`);
    await page.sh('HOOK_SECRET=%s');
    const secret = withDotEnv(project, {}).HOOK_SECRET!;
    const [{ url }] = (await page.sh('pawl schedule apply orders')).json;
    const sent = await page.sh('curl', { 'http://127.0.0.1:8787/hooks/orders': url, SECRET: secret });
    await page.outputOf(JSON.parse(sent.stdout));
    expect(project.read('orders.txt')).toBe('1042\n');

    const [hub] = await pawl.schedules.apply(['new-issue']);
    const body = JSON.stringify({ action: 'opened', issue: { title: 'It broke' } });
    const signature = `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`;
    await page.outputOf(await send(hub!.url!, body, { 'x-github-event': 'issues', 'x-hub-signature-256': signature }));
    expect(project.read('issues.txt')).toBe('It broke\n');

    project.write('inbox/march.csv', 'order,total\n1,5\n');
    await page.sh('pawl schedule apply receipts');
    await eventually(() => expect(project.read('receipts.txt')).toBe('1\n'));
    project.write('inbox/march.csv', 'order,total\n1,5\n2,7\n');
    await eventually(() => expect(project.read('receipts.txt')).toBe('1\n2\n'));
    for (const id of ids) await pawl.schedules.remove(id);
  },

  async 'docs/how-to/use-the-console.md'(page) {
    const consoles = [
      () => page.spawn('pawl ui'),
      async () => page.spawn('pawl serve', { 9000: `${await freePort()}` }),
    ];
    for (const start of consoles) {
      const command = await start();
      await command.printed(/^\}$/m);
      const reply = await fetch(JSON.parse(command.output.stdout).url, { redirect: 'manual' });
      expect(reply.status).toBeLessThan(400);
      command.child.kill('SIGINT');
      await command.done;
    }
  },

  async 'docs/how-to/move-from-locoagent.md'(page) {
    const items = [{ id: 'a', processedAt: '2026-03-01T09:00:00Z' }];
    page.project.write('../locoagent/workflows/.tmp/seen.json', { version: 1, items });
    await page.sh('pawl import');
    expect(await page.pawl.ledger.list('seen')).toMatchObject([{ key: 'a', state: 'done' }]);
  },

  async 'docs/how-to/run-on-several-machines.md'(page) {
    expect(await externalServer(page.dotEnv('temporal.example.com'))).toMatchObject({
      connection: { address: 'temporal.example.com:7233', apiKey: '…' },
      namespace: 'automation',
      ledgerNamespace: 'automation-ledger',
    });
    expect(valuesPlace(page.dotEnv('PAWL_VALUES_BUCKET'))).toBe('s3://my-pawl-values');
    expect(await externalServer(page.dotEnv('tmprl.cloud'))).toMatchObject({
      connection: { address: 'my-namespace.a1b2c.tmprl.cloud:7233', apiKey: '…', tls: expect.anything() },
    });
    expect(await externalServer(page.dotEnv('PAWL_WORKER=off'))).toMatchObject({ namespace: 'pawl', embedded: false });
  },

  async 'docs/how-to/back-up-and-restore.md'(page) {
    const { runId } = await page.start({ steps: [{ wait: { signal: 'go' } }] });
    const backUp = ['pawl down', 'tar -czf', 'pawl up'];
    const restore = ['--standby', 'ledger export', 'pawl down', 'mv .pawl', 'tar -xzf', 'ledger import', '--go-on'];
    for (const line of [...backUp, ...restore]) await page.sh(line);
    await eventually(() => page.pawl.signal(runId, 'go', 'restored'));
    expect(await page.outputOf({ runId })).toBe('restored');
  },
};
