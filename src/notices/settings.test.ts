import { readFileSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { TestProject } from '../../test/support/project.ts';
import { wantsNotices } from '../project/catalog/notify-file.ts';
import { armDrill } from '../project/folder/drill-files.ts';
import { openChannels, readSettings, settingsJsonSchema } from './settings.ts';

const project = new TestProject();
afterAll(() => project.close());

function read(content: string | Buffer) {
  project.write('config/notify.json', content);
  return readSettings(project);
}

test('reads the file as editors save it', () => {
  const text =
    '\ufeff{\r\n  // Mine\r\n  "$schema": "x",\r\n  "telegram": {"token": "1:a", "chat": -100123,},\r\n}\r\n';
  for (const encoding of ['utf8', 'utf16le'] as const) {
    expect(read(Buffer.from(text, encoding))).toEqual({ telegram: { token: '1:a', chat: -100123 } });
  }
});

test.each(['[]', '{"ntfy": "https://ntfy.sh/a"}', '{"ntfy": {}}', '{"email": {"to": "a@b", "too": 1}}', '{"ntfy"'])(
  'says where %s is wrong',
  (text) => expect(() => read(text)).toThrow(/^config\/notify\.json:1:\d+: error: /),
);

test('a channel that lacks a variable leaves the others whole', async () => {
  const settings = {
    ntfy: { url: 'https://ntfy.example.com/${TOPIC}' },
    telegram: { token: '${BOT}', chat: '${CHAT}' },
  };
  const [ntfy, telegram] = await openChannels(settings, { BOT: '1:a ', CHAT: '7' });
  expect([ntfy?.fault, telegram?.fault]).toEqual([expect.stringContaining('${TOPIC} is not set'), undefined]);
});

test('the file asks for no notices in a drill, or if it is the config of a workflow', async () => {
  read('{}');
  expect(wantsNotices(project)).toBe(true);
  const drill = { root: project.root, stateDir: project.path('drill') };
  armDrill(drill, undefined);
  expect(wantsNotices(drill)).toBe(false);

  const other = new TestProject();
  other.define({ id: 'notify', steps: [{ set: { a: 1 } }] });
  other.write('config/notify.json', { email: { to: 'boss@example.com' } });
  expect(wantsNotices(other)).toBe(false);
  await other.close();
});

test('schema/notify.schema.json is up to date', () => {
  const saved = readFileSync(new URL('../../schema/notify.schema.json', import.meta.url), 'utf8');
  expect(JSON.parse(saved)).toEqual(settingsJsonSchema());
});
