import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { type Mailpit, startMailpit, withoutMailpit } from './support/mailpit.ts';
import { TestProject } from './support/project.ts';

const PASSWORD = 'practice-only-smtp';
const TAKEN = /^250 .*queued/;

describe.skipIf(withoutMailpit)('the email step', () => {
  const project = new TestProject();
  let mailpit: Mailpit;
  beforeAll(async () => {
    [mailpit] = await Promise.all([startMailpit(), project.up()]);
    project.write('.env', `SMTP_URL=smtp://me@example.com:${PASSWORD}@${mailpit.address}`);
  });
  afterAll(() => Promise.all([project.close(), mailpit.close()]));

  const run = async (id: string, input: unknown = {}, ...flags: string[]) =>
    (await project.pawl(['run', id, '-i', JSON.stringify(input), ...flags])).json;
  const email = { to: '{{ input.to }}', subject: '{{ input.subject }}', text: 'Hello.\n.\nGoodbye.' };
  project.define({ id: 'plain', steps: [{ id: 'send', email }], result: '{{ steps.send }}' });
  project.define({ id: 'once', steps: [{ id: 'send', email, once: { key: '{{ input.subject }}' } }] });
  const to = 'ann@example.com';

  test('sends text, HTML and files, and a value in the HTML stays text', async () => {
    project.write('out/März.csv', 'a,b\n');
    project.write('out/b.txt', 'b');
    const mail = { ...email, bcc: ['bob@example.com'], html: '<p>{{ input.name }}</p>', attach: '{{ input.files }}' };
    project.define({ id: 'rich', steps: [{ email: mail }] });
    const input = {
      to: `"Müller, Ann" <${to}>`,
      subject: 'Grüße',
      name: '<a href="x">',
      files: ['out/März.csv', 'out/b.txt'],
    };
    expect(await run('rich', input)).toMatchObject({ status: 'success' });
    const [message] = await mailpit.messages('Grüße');
    expect(message).toMatchObject({
      From: { Address: 'me@example.com' },
      To: [{ Name: 'Müller, Ann', Address: to }],
      Bcc: [{ Address: 'bob@example.com' }],
      Attachments: [{ FileName: 'März.csv', Size: 4 }, { FileName: 'b.txt' }],
    });
    expect(message.Text.trim().split(/\r?\n/)).toEqual(['Hello.', '.', 'Goodbye.']);
    expect(message.HTML.trim()).toBe('<p>&lt;a href=&quot;x&quot;&gt;</p>');

    const outside = await run('rich', { ...input, subject: 'Outside', files: ['../home'] });
    expect(outside.error).toContain('leads out of');
    expect(await mailpit.messages('Outside')).toEqual([]);
  });

  test('a line break in a subject or an address adds no header and no recipient', async () => {
    const extra = '\r\nBcc: eve@example.com';
    expect(await run('plain', { to: `${to}\n`, subject: `Broken${extra}` })).toMatchObject({
      output: { accepted: [to] },
    });
    for (const address of [to + extra, `${to}\neve@example.com`, `Ann${extra} <${to}>`, `all: ${to};`, 'ann']) {
      const record = await run('plain', { to: address, subject: 'Broken too' });
      expect(record).toMatchObject({ status: 'failed', error: expect.stringContaining('No mail was sent. "to"') });
    }
    const messages = await mailpit.messages('Broken');
    expect(messages).toMatchObject([{ Subject: 'Broken Bcc: eve@example.com', Bcc: [] }]);
    expect(messages[0].raw).not.toMatch(/^Bcc:/im);
  });

  test('with once, a worker that is killed after the server took the mail leaves one message', async () => {
    const input = { to, subject: 'Killed' };
    mailpit.onReply(TAKEN, () => project.kill('worker'));
    expect(await run('once', input)).toMatchObject({ status: 'partial', reason: 'unknown-effect' });
    expect(await run('once', input)).toMatchObject({ reason: 'unknown-effect' });
    expect(await mailpit.messages('Killed')).toHaveLength(1);

    expect((await project.pawl(['resolve', 'once', 'Killed', '--show'])).json).toMatchObject({
      account: 'me@example.com',
      sent: [{ text: to }, { text: 'Killed' }, { text: email.text }],
    });

    await project.pawl(['resolve', 'once', 'Killed', '--not-done']);
    expect(await run('once', input)).toMatchObject({ status: 'success' });
    await run('once', { to, subject: 'Killed, and another' });
    const [first, again, other] = (await mailpit.messages('Killed')).map(({ MessageID }) => MessageID);
    expect(again).toBe(first);
    expect(other).not.toBe(first);
  });

  test('a connection that is lost after the mail leaves it unknown, and is not retried', async () => {
    project.define({ id: 'eager', steps: [{ email, retry: { attempts: 3, delay: '10ms' } }] });
    mailpit.onReply(TAKEN, (sender) => sender.destroy());
    expect(await run('eager', { to, subject: 'Dropped late' })).toMatchObject({ reason: 'unknown-effect' });
    mailpit.onReply(/^354/, (sender) => sender.destroy());
    expect(await run('eager', { to, subject: 'Dropped early' })).toMatchObject({ status: 'success' });
    expect((await mailpit.messages('Dropped')).map(({ Subject }) => Subject)).toEqual([
      'Dropped late',
      'Dropped early',
    ]);
  });

  test.each([
    ['the login', /^235/, '535 5.7.8 Wrong password'],
    ['the message', TAKEN, '554 5.7.1 This looks like spam'],
  ])('a refusal of %s is an ordinary failure, which leaves the key free', async (subject, at, reply) => {
    mailpit.onReply(at, (sender) => sender.write(`${reply}\r\n`));
    const record = await run('once', { to, subject });
    expect(record).toMatchObject({ status: 'failed', reason: 'error', error: expect.stringContaining(reply) });
    expect(record.error).not.toContain(PASSWORD);
    expect(await run('once', { to, subject })).toMatchObject({ status: 'success' });
  });

  test('a refused recipient fails the step if it is the only one, and else is a warning', async () => {
    const nobody = 'nobody@example.org';
    expect(await run('once', { to: nobody, subject: 'Refused' })).toMatchObject({ status: 'failed', reason: 'error' });
    expect(await run('plain', { to: [nobody, to], subject: 'Refused' })).toMatchObject({
      status: 'success',
      output: { accepted: [to], rejected: [nobody] },
      warnings: [expect.stringContaining(`did not go to ${nobody}`)],
    });
    expect(await mailpit.messages('Refused')).toHaveLength(1);
  });

  test('dry and practice runs send nothing', async () => {
    project.define({ id: 'rehearsed', practice: {}, steps: [{ email }] });
    expect(await run('rehearsed', { to, subject: 'Rehearsed' }, '--dry-run')).toMatchObject({ status: 'success' });
    expect((await run('rehearsed', { to, subject: 'Rehearsed' }, '--practice')).error).toContain('sends no mail');
    expect(await mailpit.messages('Rehearsed')).toEqual([]);
  });
});
