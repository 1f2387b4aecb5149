import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { compose } from './compose.ts';
import { outline } from './outline.ts';
import { Recording } from './recording.ts';
import { matchRow } from './table.ts';

const SITE = 'https://shop.example';

/** Plays a browser's reports into a recording. */
function user(url = `${SITE}/new`) {
  const recording = new Recording();
  const fields = new Map<string, string>();
  const self = {
    recording,
    load(address: string) {
      recording.noteAddress('tab', address, true);
      fields.clear();
      return self;
    },
    open(address: string) {
      recording.add({ verb: 'open', url: address }, 'tab');
      return self.load(address);
    },
    type(label: string, text: string, more = {}) {
      const fill = {
        verb: 'fill',
        target: { label },
        label,
        text,
        before: fields.get(label) ?? '',
        purpose: 'line',
        ...more,
      };
      recording.add({ ...fill, spell: String(Math.random()), field: label } as any, 'tab');
      fields.set(label, text);
      return self;
    },
    click(name: string, target: any = { role: 'button', name }) {
      recording.add(
        { verb: 'click', target, on: 'control', scene: { pageText: '', fieldTexts: [...fields.values()] } },
        'tab',
      );
      return self;
    },
    sends(path: string, body: unknown = {}, isForeign = false) {
      recording.noteRequest({ method: 'POST', url: SITE + path, kind: 'request' }, JSON.stringify(body), { isForeign });
      return self;
    },
    closesForm() {
      fields.clear();
      return self;
    },
    write(rows?: Record<string, string>[]) {
      const done = outline(recording.gestures);
      const table = rows && { path: '/p/rows.csv', rows, key: Object.keys(rows[0]!)[0]! };
      const match = table && matchRow(table, recording.gestures);
      const loop = match?.row && { table: table!, row: match.row };
      const { text, notes } = compose(done, {
        id: 'job',
        platform: 'web',
        root: '/p',
        secrets: [...recording.secrets.values()],
        loop,
      });
      const definition = parse(text);
      const steps = loop ? definition.steps.at(-1).steps : definition.steps;
      const actions = steps.flatMap(({ browser }) => browser);
      const commits = actions.filter(({ commit }) => commit).map(({ click, fill }) => click?.name ?? fill.label);
      return { text, notes, steps, actions, commits, config: definition.config, problem: match?.problem };
    },
  };
  return self.open(url);
}

test.each<[string, () => ReturnType<typeof user>, string[]]>([
  [
    'an autosave',
    () => user().type('Body', 'Hello').sends('/draft', 'Hello').click('Post').sends('/post', 'Hello'),
    ['Post'],
  ],
  [
    'a preview, and a correction after it',
    () =>
      user()
        .type('Body', 'Helo')
        .click('Preview')
        .sends('/p', 'Helo')
        .type('Body', 'Hello')
        .click('Post')
        .sends('/p', 'Hello'),
    ['Post'],
  ],
  [
    'a click that opens the form',
    () => user().click('New').sends('/lock').type('Body', 'Hi', { isNew: true }).click('Post').sends('/p', 'Hi'),
    ['Post'],
  ],
  [
    'a like, and then a comment',
    () => user().click('Like').sends('/like').type('Body', 'Hi').click('Post').sends('/p', 'Hi'),
    ['Like', 'Post'],
  ],
  [
    'two messages in one field',
    () =>
      user()
        .type('Body', 'One')
        .click('Send')
        .sends('/p', 'One')
        .closesForm()
        .type('Body', 'Two')
        .click('Send')
        .sends('/p', 'Two'),
    ['Send', 'Send'],
  ],
  [
    'two saves of all that an editor holds',
    () =>
      user()
        .type('Name', 'One')
        .closesForm()
        .click('Deploy')
        .sends('/all', ['One'])
        .type('Name', 'Two')
        .closesForm()
        .click('Deploy')
        .sends('/all', ['One', 'Two']),
    ['Deploy', 'Deploy'],
  ],
  ['a heartbeat that follows a click', () => user().sends('/beat').click('Menu').sends('/beat'), []],
  ["another site's tracker", () => user().click('Menu').sends('/track', {}, true), []],
  [
    'a body that cannot be read',
    () => user().type('Body', 'Hi').click('Tag').sends('/a', 'x').click('Post').sends('/b', 'y'),
    ['Post'],
  ],
  ['a page that saves as one types', () => user().type('Body', 'Hi').sends('/doc', 'Hi'), ['Body']],
])('the commits among %s', (_, play, commits) => {
  const written = play().write();
  expect(written.commits).toEqual(commits);
  expect(written.steps.filter(({ once }) => once)).toHaveLength(commits.length);
});

test('a commit that is a guess says so, and so does a task with none', () => {
  expect(user().click('Like').sends('/like').write().text).toMatch(/# pawl cannot tell whether .*Like.* has an effect/);
  expect(user().click('Like').write().text).toContain('# pawl saw nothing saved here');
});

const PEOPLE = [
  { id: '7', 'First name': 'Ann', status: 'new', note: 'She pays by the end of the month.' },
  { id: '17', 'First name': 'Zoë B', status: 'new', note: 'Call her before noon on Fridays.' },
];

test('cells stand in a text, an address and a target, but a word that every row has does not', () => {
  const { actions, config } = user(`${SITE}/people/17/edit?name=Zo%C3%AB+B&page=170`)
    .click('Edit', 'tr:has(:text-is("Zoë B")) >> role=button[name="Edit"]')
    .click('Zoë B')
    .type('Greeting', 'Dear Zoë B, a new year!')
    .type('Sender', 'A new shop')
    .write(PEOPLE);
  expect(actions).toEqual([
    { open: '{{ config.site }}/people/{{ urlEncode(row.id) }}/edit?name={{ urlEncode(row["First name"]) }}&page=170' },
    { click: 'tr:has(:text-is({{ toJson(row["First name"]) }})) >> role=button[name="Edit"]' },
    { click: { role: 'button', name: '{{ row["First name"] }}', exact: true } },
    { fill: { label: 'Greeting' }, text: 'Dear {{ row["First name"] }}, a new year!' },
    { fill: { label: 'Sender' }, text: '{{ config.sender }}' },
  ]);
  expect(config.sender).toBe('A new shop');
});

test('a cell that was typed with a slip is still its column, and not a text for every row', () => {
  const { actions, notes } = user().type('Name', 'Ann').type('Note', 'She pays by teh end of the month').write(PEOPLE);
  expect(actions[2].text).toBe('{{ row.note }}');
  expect(notes.join()).toContain('nearly the row\'s "note"');
});

test('texts of two rows, or of either, make no loop', () => {
  expect(user().type('Name', 'Ann').type('Note', PEOPLE[1]!.note).write(PEOPLE).problem).toContain(
    'comes from two rows',
  );
  expect(user().type('Status', 'new').write(PEOPLE).problem).toContain('equally well');
});

test("a line that is added to a page's text leaves each page its own", () => {
  const before = 'The minutes of our last meeting.\n';
  expect(user().type('Page', `${before}One more`, { before, purpose: 'lines' }).write().actions[1]).toEqual({
    fill: { label: 'Page' },
    text: '\n{{ config.page }}',
    append: true,
  });
  expect(user().type('Page', `First\n${before}`, { before, purpose: 'lines' }).write().notes.join()).toContain(
    'replaces all',
  );
});

test('a secret that the site repeats is in no address, target or comment, even after Undo', () => {
  const person = user().type('Old', 'tiger lily9', { purpose: 'password' });
  person.recording.undo();
  const { text } = person
    .open(`${SITE}/next?was=tiger+lily9&tab=2`)
    .click('Keep tiger lily9')
    .sends('/keep/tiger%20lily9')
    .write();
  expect(text).not.toContain('tiger');
  expect(text).toContain('/next?tab=2');
});

test('a form that sets a password is no login', () => {
  const { commits } = user()
    .type('User', 'bo')
    .type('Word', 'tiger lily9', { purpose: 'password' })
    .click('Add')
    .sends('/users', 'bo')
    .write();
  expect(commits).toEqual(['Add']);
});

test('a save that is followed by the password, or a change of password, is no login that may run again', () => {
  const secret = { purpose: 'login-password' };
  const saved = user()
    .type('Title', 'Hi')
    .click('Save')
    .sends('/p', 'Hi')
    .closesForm()
    .type('Word', 'tiger lily9', secret)
    .click('Confirm')
    .sends('/sudo');
  const changed = user()
    .type('Old', 'tiger lily9', secret)
    .type('New', 'lion rose8', { purpose: 'password' })
    .click('Change')
    .sends('/p');
  expect([saved.write().commits, changed.write().commits]).toEqual([['Save', 'Confirm'], ['Change']]);
});

const COUNTED = ['Pens', 'Ink', 'Glue'].map((title, at) => ({ id: String(at + 1), title }));

test('a column that counts the rows is not every 1 on the page, and tells no row by itself', () => {
  const { actions, notes } = user(`${SITE}/project/1/new`).type('Title', 'Pens').type('Quantity', '1').write(COUNTED);
  expect([actions[0].open, actions[2].text]).toEqual(['{{ config.site }}/project/1/new', '{{ config.quantity }}']);
  expect(notes.join()).toContain('stays the same for every row');
  expect(user(`${SITE}/items/1`).type('Title', 'Pens').write(COUNTED).actions[0].open).toContain('row.id');
  expect(user(`${SITE}/project/2/new`).type('Title', 'Just a test').write(COUNTED).problem).toContain('No row');
});

test('a field that holds what another was given is still another field', () => {
  const { config } = user().type('Adults', '2').type('Nights', '5', { before: '2' }).write();
  expect(config).toMatchObject({ adults: '2', nights: '5' });
});

test("one page's text is written into no other row's page", () => {
  const edit = (text: string) =>
    user(`${SITE}/edit/Pens`).type('Name', text, { before: 'The first post' }).write(COUNTED);
  expect(edit('The first post (old)').actions[1]).toEqual({
    fill: { label: 'Name' },
    text: ' {{ config.name }}',
    append: true,
  });
  expect(edit('Old: The first post').problem).toContain('You changed a part of "Name"');
});

test('two rows that were only opened make no loop', () => {
  const both = user(`${SITE}/u/Pens`).click('Follow').sends('/f').open(`${SITE}/u/Ink`).click('Follow').sends('/f');
  expect(both.write(COUNTED).problem).toContain('two rows');
});

test('a form that was turned down and corrected is sent once', () => {
  const { actions } = user()
    .type('Title', 'Hi')
    .click('Save')
    .sends('/p', 'Hi')
    .type('Title', 'Hi there')
    .click('Save')
    .sends('/p', 'Hi there')
    .write();
  expect(actions.filter(({ click }) => click)).toEqual([{ click: { role: 'button', name: 'Save' }, commit: true }]);
});

test('a last click is kept if it sent anything, even what the page also sends by itself', () => {
  const { actions } = user()
    .sends('/rpc')
    .type('Title', 'Hi')
    .click('Save')
    .sends('/rpc', 'Hi')
    .closesForm()
    .click('Publish')
    .sends('/rpc')
    .write();
  expect(actions.at(-1)).toEqual({ click: { role: 'button', name: 'Publish' } });
});

test('a dialog that is read for long still leads to its effect', () => {
  const person = user().click('Delete');
  const at = Date.now() + 60_000;
  person.recording.noteAcceptedDialog(at);
  person.recording.noteRequest({ method: 'POST', url: `${SITE}/delete`, kind: 'request' }, '', { at });
  expect(person.write().commits).toEqual(['Delete']);
});

test('letters that go to no field are not kept', () => {
  const person = user();
  for (const key of 'zebra') person.recording.add({ verb: 'press', key }, 'tab');
  expect(person.write()).toMatchObject({
    actions: [{ open: expect.anything() }],
    notes: [expect.stringContaining('Not recorded')],
  });
});
