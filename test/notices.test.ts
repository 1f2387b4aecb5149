import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { tellOfEnd } from '../src/activities/engine/end-notice.ts';
import { keepRepair } from '../src/project/catalog/repairs/repair-records.ts';
import { packageRoot } from '../src/project/folder/build.ts';
import { describeIfExists } from '../src/project/temporal/keepers.ts';
import { changeLines, sendPlainNotice } from '../src/project/temporal/notices.ts';
import { eventually } from './support/eventually.ts';
import { type Mailpit, startMailpit, withoutMailpit } from './support/mailpit.ts';
import { type Ntfy, startNtfy, withoutNtfy } from './support/ntfy.ts';
import { TestProject } from './support/project.ts';
import { type Site, startSite } from './support/site.ts';
import { startTelegram, type Telegram } from './support/telegram.ts';

const TOPIC = `pawl-${randomBytes(16).toString('hex')}`;
const API_KEY = 'practice-only-api-key';
const DEAD = 'That button does nothing now';

describe.skipIf(withoutNtfy || withoutMailpit)('notices', () => {
  const project = new TestProject();
  let ntfy: Ntfy;
  let telegram: Telegram;
  let mailpit: Mailpit;
  let site: Site;
  let settings: object;

  beforeAll(async () => {
    const starting = [startNtfy(), startTelegram(), startMailpit(), startSite({ 'POST /*': { json: {} } })] as const;
    [ntfy, telegram, mailpit, site] = await Promise.all([...starting, project.up()]);
    const variables = { TOPIC, BOT: telegram.token, API_KEY, SMTP_URL: `smtp://${mailpit.address}` };
    project.write(
      '.env',
      Object.entries(variables)
        .map(([name, value]) => `${name}=${value}\n`)
        .join(''),
    );
    settings = {
      ntfy: { url: `${ntfy.url}/\${TOPIC}` },
      telegram: { token: '${BOT}', chat: telegram.chat, url: telegram.url },
      email: { to: 'me@example.com' },
    };
    project.define({
      id: 'reply',
      practice: {},
      concurrency: 20,
      steps: [
        { id: 'ok', approve: { title: '{{ input.name }}', about: 'Is it any good?', text: '{{ input.text }}' } },
        { http: { url: `${site.url}/{{ input.name }}`, json: { text: '{{ steps.ok.text }}' } }, once: true },
      ],
    });
    project.define({ id: 'fails', steps: [{ fail: '{{ input }}' }] });
  });
  afterAll(() => Promise.all([project, ntfy, telegram, mailpit, site].map((each) => each.close())));

  const json = async (...args: string[]) => (await project.pawl(args)).json;
  const draft = async (name: string, text: string, ...flags: string[]): Promise<string> =>
    (await json('start', 'reply', '-i', JSON.stringify({ name, text }), ...flags)).runId;
  const posted = (name: string) => site.received(`POST /${name}`).map(({ json }) => json.text);
  const allOnNtfy = async (text: string) =>
    (await ntfy.messages(TOPIC)).filter(({ title, message }) => `${title}\n${message}`.includes(text));
  const allOnTelegram = (text: string) => telegram.messages().filter((message) => message.text.includes(text));
  const onNtfy = (text: string, nth = 1) => eventually(async () => (await allOnNtfy(text))[nth - 1] ?? false);
  const onTelegram = (text: string, nth = 1) => eventually(() => allOnTelegram(text)[nth - 1] ?? false);
  const byMail = (subject: string) => eventually(async () => (await mailpit.messages(subject))[0] ?? false);
  /** Does something that presses a button on ntfy, and waits until pawl says that it did nothing. */
  async function inVain(pressing: () => Promise<unknown>) {
    const before = (await allOnNtfy(DEAD)).length;
    await pressing();
    await onNtfy(DEAD, before + 1);
  }
  /** Waits until every open notice is noted as sent, so that a `down` repeats none. */
  const allNoted = () =>
    eventually(async () => {
      const query = `WorkflowType = 'pawl:notice' AND ExecutionStatus = 'Running'`;
      for await (const { memo } of (await project.connect()).client.workflow.list({ query })) {
        if (Object.keys((memo as any).pawl.told).length < 3) return false;
      }
    });

  test('ntfy: a button that is pressed while pawl is down posts exactly that text, once', async () => {
    const text = 'Yes — "very" <good> & \\n cheap.\n\n*Really* 👍 {{ 1 }}';
    const runId = await draft('first', text);
    expect(await describeIfExists((await project.connect()).client, 'pawl:courier')).toBeUndefined();
    expect(readFileSync(join(packageRoot, 'dist/worker/main-bundle.cjs'), 'utf8').includes('pawl-reply-')).toBe(false);
    // The draft waits already, and pawl is up, when the channels are set up.
    project.write('config/notify.json', settings);
    const notice = await onNtfy('first');
    expect(notice.message).toContain(`> Is it any good?\n\n${text}\n\n`);
    expect(notice.actions!.map(({ label }) => label)).toEqual(['Approve', 'Reject']);
    const mail = await byMail('first');
    expect(mail.Text.replaceAll('\r', '')).toContain(text);
    expect(mail.Text).toMatch(/pawl approve \w{8}/);
    expect(mail.Text).not.toContain('http');

    await allNoted();
    await project.pawl(['down']);
    await ntfy.press(notice, 'Approve', 'A'.repeat(24));
    await ntfy.press(notice, 'Approve');
    await ntfy.press(notice, 'Approve');
    await ntfy.press(notice, 'Reject');
    expect(posted('first')).toEqual([]);
    await project.up();
    expect(await json('wait', runId)).toMatchObject({ status: 'success' });
    await onNtfy(DEAD, 3);
    const said = (await ntfy.messages(TOPIC)).slice(1).map(({ message }) => message.split(/[:.]/)[0]);
    expect(said).toEqual([DEAD, 'Approved', DEAD, DEAD]);
    expect((await onNtfy('Approved')).message).toContain(`Approved: step "ok" of ${runId} (first: Yes — "very"`);
    expect(posted('first')).toEqual([text]);
    await eventually(() => expect(allOnTelegram('first')[0]!.buttons).toEqual({}));
  });

  describe('once they are set up', () => {
    beforeAll(() => void project.write('config/notify.json', settings));

    test('Telegram: a reply edits the draft and outdates its buttons, and a stranger is not heard', async () => {
      const runId = await draft('edited', 'A first try');
      const [notice, onOther] = [await onTelegram('A first try'), await onNtfy('A first try')];
      await allNoted();
      await project.pawl(['down']);
      await telegram.press(notice.buttons.Approve!, 666);
      await telegram.write('Buy my coin', notice, 666);
      await telegram.write('A *better* one', notice);
      await telegram.press(notice.buttons.Approve!);
      await project.up();

      const edited = await onTelegram('A *better* one');
      await onTelegram(DEAD);
      await onNtfy('A *better* one');
      await inVain(() => ntfy.press(onOther, 'Approve'));
      expect(posted('edited')).toEqual([]);

      await project.kill('worker');
      await telegram.press(edited.buttons.Approve!);
      await telegram.write('Too late', edited);
      expect(await json('wait', runId)).toMatchObject({ status: 'success' });
      await onTelegram('That did nothing');
      expect(posted('edited')).toEqual(['A *better* one']);
      await onTelegram(`${runId} (edited: A *better* one).`);
      expect(allOnTelegram('coin')).toEqual([]);
      expect(telegram.messages().every(({ chat }) => chat === telegram.chat)).toBe(true);
      expect(await mailpit.messages('edited')).toHaveLength(1);
    });

    test('a press counts although its step timed out while pawl was down, and a forgotten secret is not shown', async () => {
      project.define({ id: 'brief', steps: [{ approve: { text: '{{ input }}', timeout: '20s' } }] });
      project.define({ id: 'later', steps: [{ wait: { signal: 'go' } }, { fail: 'Refused {{ input }}' }] });
      const env = { SHOP_TOKEN: 'practice-only-forgotten' };
      const leaky = (await project.pawl(['start', 'later', '-i', env.SHOP_TOKEN], { env })).json.runId;
      const harmless = (await project.pawl(['start', 'later', '-i', 'a coupon'], { env })).json.runId;
      const { runId } = await json('start', 'brief', '-i', 'Be quick');
      const notice = await onNtfy('Be quick');
      const [{ expiresAt }] = await json('inbox');
      await allNoted();
      await project.pawl(['down']);
      await ntfy.press(notice, 'Approve');
      await sleep(Date.parse(expiresAt) + 3000 - Date.now());
      await project.up();
      expect(await json('wait', runId)).toMatchObject({ status: 'success' });

      for (const each of [leaky, harmless]) await json('signal', each, 'go');
      await onNtfy('Refused a coupon');
      expect((await onNtfy(leaky)).message).toContain('was given SHOP_TOKEN');
      await allNoted();
      expect(JSON.stringify([await ntfy.messages(TOPIC), telegram.messages()])).not.toContain(env.SHOP_TOKEN);
    });

    test('what came of a press is told later if the channel fails just then, and through that channel alone', async () => {
      const runId = await draft('unsaid', 'Say so later');
      const notice = await onTelegram('Say so later');
      await allNoted();
      telegram.front.onNext(
        ({ body }) => body.includes('Rejected: '),
        (write) => write.answer(502),
      );
      await telegram.press(notice.buttons.Reject!);
      await onTelegram(`pawl\n\nRejected: step "ok" of ${runId}`);
      await allNoted();
      expect(await allOnNtfy(`Rejected: step "ok" of ${runId}`)).toEqual([]);
    });

    test('Telegram: a reply answers a question, if it fits', async () => {
      project.define({
        id: 'count',
        steps: [{ id: 'n', ask: { prompt: 'How many?', schema: { type: 'integer' } } }],
        result: '{{ steps.n }}',
      });
      const { runId } = await json('start', 'count');
      const notice = await onTelegram('How many?');
      expect(Object.keys(notice.buttons)).toEqual(['Reject']);
      await allNoted();
      await telegram.write('a few', notice);
      await onTelegram('does not fit. It must be a whole number');
      await telegram.write('3', notice);
      expect(await json('wait', runId)).toMatchObject({ output: 3 });
    });

    test('Telegram: an edit that the run would fail on is not taken, and the draft can still be approved', async () => {
      const limit = { if: '{{ size(steps.ok.text) > 20 }}', fail: 'At most 20 characters.' };
      const steps = [{ id: 'ok', approve: { text: 'Brief enough' } }, limit];
      project.define({ id: 'brief', steps, result: '{{ steps.ok.text }}' });
      const { runId } = await json('start', 'brief');
      const notice = await onTelegram('Brief enough');
      await allNoted();
      await telegram.write('x'.repeat(21), notice);
      await onTelegram('That edit was not taken, as the run would fail on it: At most 20 characters.');
      await telegram.press(notice.buttons.Approve!);
      expect(await json('wait', runId)).toMatchObject({ output: 'Brief enough' });
    });

    test("Telegram: a refused approval gives away no secret of the run's shell", async () => {
      const limit = { if: '{{ size(steps.ok.text) > 20 }}', fail: 'Too long for {{ input }}.' };
      project.define({ id: 'wordy', steps: [{ id: 'ok', approve: { text: 'A draft that goes on and on' } }, limit] });
      const env = { DESK_TOKEN: 'only-in-this-shell' };
      const { runId } = (await project.pawl(['start', 'wordy', '-i', env.DESK_TOKEN], { env })).json;
      const notice = await onTelegram('goes on and on');
      await allNoted();
      await telegram.press(notice.buttons.Approve!);
      await onTelegram('Too long for ***.');
      await json('stop', runId);
    });

    test('a worker that dies between sending and noting sends again, and the first copy still works', async () => {
      let killed: Promise<void> | undefined;
      telegram.front.onNext(
        ({ body }) => body.includes('Sent twice'),
        (write) => {
          killed = write.store().then(() => project.kill('worker'));
        },
      );
      const runId = await draft('twice', 'Sent twice');
      const second = await onTelegram('Sent twice', 2);
      await killed;
      const first = await onTelegram('Sent twice');
      expect(second.buttons).toEqual(first.buttons);
      await telegram.write('Edited on the first copy', first);
      await telegram.press((await onTelegram('Edited on the first copy')).buttons.Reject!);
      expect(await json('wait', runId)).toMatchObject({ reason: 'rejected' });
    });

    test('a channel that is down delays its notices, and holds up no run and no other channel', async () => {
      await ntfy.stop();
      const runId = await draft('delayed', 'Worth the wait');
      expect(await json('run', 'fails', '-i', 'Out of paper')).toMatchObject({ status: 'failed' });
      const news = { id: 'quiet/feed', title: 'Quiet', text: 'Nothing new has come.' };
      for (let time = 0; time < 2; time++) await sendPlainNotice(project, await project.connect(), news);
      await Promise.all(['Worth the wait', 'Out of paper', 'Nothing new'].map((text) => onTelegram(text)));
      await eventually(() => project.read('.pawl/logs/worker.log').includes('Notices wait for ntfy'));
      await project.kill('worker', 'server');
      await ntfy.start();

      expect((await onNtfy('Out of paper')).message).toContain('pawl logs fails/');
      await onNtfy('Nothing new');
      await ntfy.press(await onNtfy('Worth the wait'), 'Approve');
      expect(await json('wait', runId)).toMatchObject({ status: 'success' });
      expect(await allOnNtfy('Nothing new')).toHaveLength(1);
    });

    test('no secret is in a notice, a text that cannot be shown has no Approve, and a rehearsal tells nobody', async () => {
      const practice = await draft('rehearsal', 'Only a rehearsal', '--practice');
      await json('run', 'fails', '-i', 'A dry rehearsal', '--dry-run');
      const secrets = [API_KEY, TOPIC, telegram.token];
      const runs = [await draft('leaky', `Use ${secrets.join(' or ')}`), await draft('long', 'ä'.repeat(2500))];
      const env = { SHOP_TOKEN: 'practice-only-in-shell' };
      await project.pawl(['run', 'fails', '-i', `Denied for ${API_KEY} and ${env.SHOP_TOKEN}`], { env });

      const labels = async (name: string) => (await onNtfy(name)).actions!.map(({ label }) => label);
      expect(await labels('Use *** or *** or ***')).toEqual(['Reject']);
      expect(await labels('too long to be shown whole')).toEqual(['Reject']);
      expect(Object.keys((await onTelegram('ä'.repeat(2500))).buttons)).toEqual(['Approve', 'Reject']);
      await onNtfy('Denied for *** and ***');
      await allNoted();
      const shown = (await ntfy.messages(TOPIC)).map(({ title, message, actions }) => [title, message, actions]);
      const everything = JSON.stringify([shown, telegram.messages(), await mailpit.messages('')]);
      for (const hidden of [...secrets, env.SHOP_TOKEN, 'rehearsal']) expect(everything).not.toContain(hidden);
      const log = project.read('.pawl/logs/worker.log');
      for (const hidden of [...secrets, env.SHOP_TOKEN]) expect(log).not.toContain(hidden);
      for (const runId of [practice, ...runs]) await json('stop', runId);
    });

    test('a huge error is cut, and keeps its advice', async () => {
      await json('run', 'fails', '-i', `Huge ${'error '.repeat(20_000)}`);
      expect((await onNtfy('Huge error')).message).toMatch(/…\n\n— At the computer: pawl logs fails\/\S+$/);
      await Promise.all([onTelegram('Huge error'), allNoted()]);
    });

    test('an unknown effect is settled with a button', async () => {
      const lossy = await startSite({ 'POST /*': { status: 502 } });
      project.define({
        id: 'pay',
        steps: [{ id: 'send', http: { url: lossy.url, json: {} }, once: { key: '{{ input }}' } }],
      });
      for (const bill of ['bill-1', 'bill-2']) await json('run', 'pay', '-i', bill);
      await ntfy.press(await onNtfy('acted for bill-1'), 'It happened');
      await telegram.press((await onTelegram('acted for bill-2')).buttons['It did not']!);
      expect((await onNtfy('bill-1 is done')).message).toMatch(/goes on past this step.+`pawl retry pay\/\S+`/);
      await onTelegram('bill-2 is not done');
      expect(await json('ledger', 'list', 'pay')).toMatchObject([{ key: 'bill-1', state: 'done' }]);

      // The same key is in doubt anew, and the buttons of the first doubt do not settle the second.
      await json('run', 'pay', '-i', 'bill-2');
      await onNtfy('acted for bill-2', 2);
      await inVain(async () => ntfy.press(await onNtfy('acted for bill-2'), 'It happened'));
      expect((await json('ledger', 'list', 'pay'))[1]).toMatchObject({ key: 'bill-2', state: 'unknown' });
      await lossy.close();
    });

    test('a repair that a step has left takes no edit, and is approved with a button', async () => {
      const file = 'config/buttons.json';
      project.write(file, { save: '#old' });
      const change: any = { from: '#old', to: '#new', holder: { file, path: ['save'], fills: 'nothing' } };
      const origin = { runId: 'reply/ended', workflow: 'reply', step: 'post', since: new Date().toISOString() };
      const repair = { id: 'left', changes: [change], isLeft: true as const };
      const item = { id: 'left', kind: 'repair' as const, text: 'new: "#new"', command: 'pawl approve left' };
      keepRepair(project, { item: { ...item, ...origin, repair } });
      const notice = await onTelegram('Repair?');
      await telegram.write('#other', notice);
      await onTelegram('this takes no text');
      await telegram.press(notice.buttons.Approve!);
      await eventually(() => expect(JSON.parse(project.read(file))).toEqual({ save: '#new' }));
    });

    test('a schedule that keeps failing in the same way says so once an hour', async () => {
      const host: any = { project, temporal: await project.connect() };
      for (const time of ['09:00', '09:01', '09:59', '10:00']) {
        const runId = `poll/scheduled-2026-03-01T${time}:00Z`;
        const record: any = {
          id: 'poll',
          runId,
          status: 'failed',
          error: 'No feed',
          finishedAt: `2026-03-01T${time}:01Z`,
        };
        await tellOfEnd(host, { kind: 'finish', run: { runId, chain: time }, record, unsettled: [] }, {});
      }
      await onNtfy('T10:00');
      await allNoted();
      expect(await allOnNtfy('No feed')).toHaveLength(2);
    });

    test('after a standby, a press from before counts for nothing, and the draft comes with new buttons', async () => {
      const runId = await draft('standby', 'From a copy');
      const old = await onNtfy('From a copy');
      await allNoted();
      await project.pawl(['down', '--standby']);
      await ntfy.press(old, 'Approve');
      await inVain(() => project.pawl(['up', '--go-on']));
      const renewed = await onNtfy('From a copy', 2);
      expect(posted('standby')).toEqual([]);
      await ntfy.press(renewed, 'Approve');
      expect(await json('wait', runId)).toMatchObject({ status: 'success' });
    });

    test('after longer than ntfy keeps an answer, an open notice is sent again', async () => {
      await draft('forgotten', 'Long ago');
      await onNtfy('Long ago');
      await allNoted();
      // pawl's notes are set back by 13 hours, which is past ntfy's memory and within Telegram's.
      const temporal = await project.connect();
      const back = (time: number) => time - 13 * 3_600_000;
      const query = `WorkflowType = 'pawl:notice' AND ExecutionStatus = 'Running'`;
      for await (const { workflowId, memo } of temporal.client.workflow.list({ query })) {
        const notice = (memo as any).pawl;
        for (const key in notice.told) notice.told[key] = back(notice.told[key]);
        await temporal.client.workflow.getHandle(workflowId).executeUpdate('change', { args: [notice] });
      }
      const lines = await changeLines(temporal, {});
      for (const line of Object.values(lines)) line.heardAt = back(line.heardAt);
      await changeLines(temporal, lines);
      await project.kill('worker');

      await ntfy.press(await onNtfy('Long ago', 2), 'Approve');
      await eventually(() => expect(posted('forgotten')).toEqual(['Long ago']));
      expect(allOnTelegram('Long ago')).toHaveLength(1);
    });

    test('pawl does not count as idle while a notice waits for its answer', async () => {
      const check = [join(packageRoot, 'dist/worker/idle-check.js'), project.root, project.stateDir];
      const verdict = async () => (await project.start('node', check).done).stdout.trim();
      await eventually(async () => (await json('inbox')).length === 0);
      expect(await verdict()).toBe('busy');
      await json('resolve', 'pay', 'bill-2', '--done');
      await eventually(async () => (await verdict()) === 'idle', { intervalMs: 1000 });
    });
  });

  describe('`pawl notify test`', () => {
    const newcomer = new TestProject();
    afterAll(() => newcomer.close());
    const tryWith = async (settings: unknown) => {
      newcomer.write('config/notify.json', settings);
      return newcomer.pawl(['notify', 'test']);
    };

    test('leads from nothing to a channel that works', async () => {
      const { code, stderr } = await newcomer.pawl(['notify', 'test']);
      expect(code).toBe(1);
      const [line, topic] = /NTFY_TOPIC=(\S+)/.exec(stderr)!;
      const file = /\{"ntfy".*/.exec(stderr)![0].replace('https://ntfy.sh', ntfy.url);
      expect((await tryWith(file)).json[0].problem).toContain('${NTFY_TOPIC} is not set');
      expect((await newcomer.pawl(['doctor'])).stdout).toMatch(/XX notices by ntfy .*NTFY_TOPIC/);
      newcomer.write('.env', line);
      expect(await tryWith(file)).toMatchObject({ code: 0, json: [{ channel: 'ntfy', sent: true, buttons: true }] });
      expect(await ntfy.messages(topic!)).toMatchObject([{ title: 'pawl: a test' }]);
      expect((await tryWith({ nfty: {} })).stderr).toMatch(/notify\.json:2:3: error: .*\n.*"ntfy"/);
    });

    test("finds a newcomer's chat", async () => {
      const own = await startTelegram();
      const bot = { token: own.token, url: own.url };
      await own.write('/start');
      expect(await tryWith({ telegram: bot })).toMatchObject({
        code: 1,
        json: [{ sent: false, problem: expect.stringContaining(`"chat": ${own.chat}`) }],
      });
      expect((await tryWith({ telegram: { ...bot, chat: own.chat } })).json).toMatchObject([{ sent: true }]);
      expect(own.messages()).toHaveLength(1);
      await own.close();
    });

    test('a topic with a plain name has buttons only if a stranger cannot read it, and a button can publish', async () => {
      const token = await ntfy.addUser();
      const trial = async () => (await tryWith({ ntfy: { url: `${ntfy.url}/my-company-alerts-2026`, token } })).json[0];
      expect(await trial()).toMatchObject({ sent: true, buttons: false, problem: expect.stringContaining('guesses') });
      await ntfy.access('everyone', '*', 'deny');
      const { problem } = await trial();
      expect(problem).toContain("ntfy access everyone 'pawl-reply-*' read-write");
      await ntfy.access('everyone', 'pawl-reply-*', 'read-write');
      expect(await trial()).toMatchObject({ sent: true, buttons: true });

      project.write('config/notify.json', { ntfy: { url: `${ntfy.url}/my-company-alerts-2026`, token } });
      const runId = await draft('private', 'Behind a login');
      const notice = await eventually(
        async () => (await ntfy.messages('my-company-alerts-2026', token)).find(({ actions }) => actions) ?? false,
      );
      expect(JSON.stringify(notice)).not.toContain(token);
      await ntfy.press(notice, 'Approve');
      expect(await json('wait', runId)).toMatchObject({ status: 'success' });
    });
  });
});
