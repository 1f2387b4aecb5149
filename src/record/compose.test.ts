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
      recording.add({ ...fill, spell: String(Math.random()) } as any, 'tab');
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
    type: { label: 'Page' },
    text: '{{ config.page }}',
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
