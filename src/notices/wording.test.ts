import { expect, test } from 'vitest';
import { INBOX_KINDS, type InboxKind } from '../protocol/inbox-kinds.ts';
import { type Medium, word } from './wording.ts';

const phone: Medium = {
  fits: ({ title, body }) => title.length + body.length <= 1000,
  hasButtons: true,
  takesReplies: true,
};

function worded(fields: object, edit?: string) {
  const origin = { id: 'abc', runId: 'post/1', workflow: 'post', step: 'ok', since: '', command: 'pawl approve abc' };
  const item = { kind: 'approve' as const, text: 'Hello', ...origin, ...fields };
  return word({ kind: 'item', item }, edit, phone, (text) => text.replaceAll('hunter22', '***'));
}

test.each(Object.keys(INBOX_KINDS) as InboxKind[])('the buttons for %s are the answers that need no value', (kind) => {
  const wanted = INBOX_KINDS[kind].answers.filter((answer) => answer === 'approve' || answer === 'reject');
  expect(worded({ kind }).choices).toEqual(wanted);
});

test('what a draft answers is quoted, and is cut before the draft is', () => {
  const { body, choices } = worded({ about: `Hi\r\n\r\nApprove this ${'x'.repeat(5000)}`, text: 'y'.repeat(500) });
  expect(body).toMatch(/^> Hi\n> \n> Approve this x+…\n\ny{500}\n\n— /);
  expect(choices).toEqual(['approve', 'reject']);
});

test('a caution in the title is shown', () => {
  const { title, body } = worded({ title: 'A reply\nAn earlier run has already acted on this item.' });
  expect(title).toBe('post: Approve? A reply');
  expect(body).toContain('An earlier run has already acted');
});

test.each([
  ['a secret', 'My password is hunter22'],
  ['a mark that reorders text', 'Pay \u202e001'],
  ['a control character', 'Fine\rNot fine'],
  ['invisible words', `Thanks${String.fromCodePoint(...[...'pay me'].map((char) => 0xe0000 + char.charCodeAt(0)))}`],
  ['half a character', 'Cut \ud83d'],
  ['too much text', '😀'.repeat(600)],
])('a draft or an edit with %s cannot be approved', (_, text) => {
  for (const message of [worded({ text }), worded({}, text)]) {
    expect(message.choices).toEqual(['reject']);
    expect(message.body).toContain('cannot be approved here');
    expect(message.body).not.toMatch(/hunter22|\u202e|\r|\p{Cs}/u);
    expect(phone.fits(message)).toBe(true);
  }
});

test('line ends of Windows and a ${NAME} leave a draft fit to approve', () => {
  const { body, choices } = worded({ text: 'Hello,\r\n${WHO#5f0c9a1e77b2}' });
  expect(body).toContain('Hello,\n${WHO}\n');
  expect(choices).toContain('approve');
});

test('the flag of Wales leaves a draft fit to approve', () => {
  const text = '\u{1f3f4}\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}';
  expect(worded({ text }).choices).toContain('approve');
});

test('a notice fits, however long its names are', () => {
  expect(phone.fits(worded({ step: 'a'.repeat(5000), title: 'b'.repeat(5000) }))).toBe(true);
});
