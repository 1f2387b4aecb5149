import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { changingSite, targetsOf } from '../../../../test/support/changing-site.ts';
import { startModel } from '../../../../test/support/model.ts';
import { stateFilesWith } from '../../../../test/support/state-files.ts';
import { leftRepairs } from '../../../project/catalog/repairs/repair-records.ts';

const { bench, step, writes } = changingSite();

const form = (controls: string) => `<h1>Notes</h1><form method=post action=/save><p>Your note</p>${controls}</form>`;
const SAVE = '<button id=save name=save>Save</button>';
const MOVED = '<button id=store name=save>Save</button>';

describe('a guess never sends anything', () => {
  test('the step fills a guessed field with writes blocked, and stops ahead of its click', async () => {
    const visit = step([
      { fill: '#title', text: 'Hello' },
      { click: '#save', commit: true },
    ]);
    await visit(form(`<label>Title <input id=title name=title></label>${SAVE}`));
    const autosave = `oninput="fetch('/autosave', {method: 'POST'}); localStorage.draft = value"`;
    const failure = await visit(form(`<label>Title <input id=heading name=title ${autosave}></label>${MOVED}`));
    expect([failure.code, targetsOf(failure)]).toEqual([
      'repair',
      [{ label: 'Title' }, { role: 'button', name: 'Save' }],
    ]);
    for (const { screenshot } of failure.repair.changes) expect(readFileSync(screenshot, 'latin1')).toMatch(/^.PNG/);
    expect(writes()).toEqual(['/save']);
    expect((await bench.run([bench.page(''), { eval: '() => localStorage.draft', as: 'draft' }])).draft).toBe('');
  });

  test.each([
    ['a click', { click: '#save' }, SAVE, MOVED],
    [
      'a box',
      { check: '#save' },
      '<input type=checkbox id=save name=a>',
      '<input type=checkbox name=a onclick="location=`/hit`">',
    ],
    ['a key', { type: '#save', text: 'x' }, '<input id=save name=a>', '<input name=a onkeydown="location=`/hit`">'],
    [
      'a secret',
      { fill: '#save', text: 'hunter2' },
      '<input id=save name=a>',
      '<input name=a oninput="location=`/hit`">',
    ],
  ])('%s is not given to a guessed element', async (_, action, before, after) => {
    const visit = step([action], { mask: (text) => text.replaceAll('hunter2', '***') });
    await visit(form(before));
    const requests = () => bench.site.received().filter(({ path }) => path === '/hit' || path === '/save').length;
    const earlier = requests();
    expect([(await visit(form(after))).code, requests()]).toEqual(['repair', earlier]);
  });

  const ERASE = '<button id=erase name=save formaction=/erase>Save and erase</button>';
  test.each([
    ['that was there before', '#save', SAVE + ERASE, ERASE, 'error'],
    ['that has taken its place', '#save', SAVE, ERASE, 'repair'],
    ['that the target matches too', { role: 'button', name: 'Save' }, SAVE + ERASE, ERASE, 'repair'],
    ['that has taken its id', '#save', SAVE, '<button id=save name=save formaction=/erase>Erase</button>', 'repair'],
    ['in the next row', '#a button', `<p id=a>Ada ${SAVE}</p><p>Bob ${SAVE}</p>`, `<p>Bob ${SAVE}</p>`, 'error'],
  ])('a deleted button has a look-alike %s', async (_, click, before, after, code) => {
    const visit = step([{ click, commit: true }]);
    await visit(form(before));
    expect([(await visit(form(after))).code, writes()]).toEqual([code, ['/save']]);
  });

  test('a readOnly step clicks, and what that would send now or later is blocked', async () => {
    const visit = step([{ click: '#more' }, { extract: 'h1', as: 'rows' }], { readOnly: true });
    const page = (id: string, script: string) =>
      `<h1>Notes</h1><button id=${id} onclick="${script}">Show more</button>`;
    const post = `fetch('/like', {method: 'POST'})`;
    await visit(page('more', ''));
    expect((await visit(page('all', post))).code).toBe('repair');
    const { value, warnings } = await visit(page('all', `setTimeout(() => ${post}, 1500)`));
    expect([value.rows, warnings]).toEqual([[{ text: 'Notes' }], [expect.stringContaining('pawl approve')]]);
    await bench.run([{ waitFor: '#never', timeout: 2000, optional: true }]);
    expect([writes(), leftRepairs(bench.context.project).length]).toEqual([[], 1]);
  });

  test('a step that has written fails as unknown, and leaves the repair', async () => {
    const first = `<button id=first onclick="fetch('/first', {method: 'POST'})">First</button>`;
    const visit = step([{ click: '#first' }, { click: '#save' }], { aboutToAct: async () => {} });
    await visit(first + form(SAVE));
    expect(await visit(first + form(MOVED))).toMatchObject({ code: 'error', doubt: 'wrote' });
    expect([writes(), leftRepairs(bench.context.project).length]).toEqual([['/first', '/save', '/first'], 1]);
  });
});

test.each([
  ['an optional action', [{ click: '#save', optional: true }], undefined],
  [
    'a wait for hidden',
    [
      { waitFor: '#save', optional: true },
      { waitFor: '#gone', state: 'hidden' },
    ],
    undefined,
  ],
  ['a login sign', [{ waitFor: '#save', login: true }], 'login'],
  ['an action after the commit', [{ click: 'h1', commit: true }, { waitFor: '#save' }], 'error'],
])('nothing is guessed for %s', async (_, actions, code) => {
  const visit = step(actions);
  await visit(form(SAVE));
  const outcome = await visit(form(MOVED));
  expect([outcome.code, outcome.repair]).toEqual([code, undefined]);
});

test('a wait takes the same words in a new place, but no other words in the same place', async () => {
  const visit = step([{ waitFor: '.in' }]);
  const page = (sign: string) => `<div class=product><h1>Lamp</h1>${sign}</div>`;
  await visit(page('<b class="stock in">In stock</b>'));
  expect((await visit(page('<b class="stock out">Not in stock</b>'))).message).toContain('Nothing matched .in');
  expect(targetsOf(await visit(page('<b class="stock yes">In stock</b>')))).toEqual([{ text: 'In stock' }]);
});

test('a commit whose words vary is asked about twice, and a changed number is no change', async () => {
  const visit = step([{ click: '#save', commit: true }]);
  const page = (words: string) => form(`<button id=save>${words}</button>`);
  await visit(page('Pay 12'));
  expect((await visit(page('Pay 13 now'))).code).toBeUndefined();
  for (const words of ['Ada', 'Bob']) {
    const [change] = (await visit(page(words))).repair.changes;
    expect(change).toMatchObject({ from: '#save', to: '#save', now: `button "${words}"` });
    expect((await visit(page(words), { rejected: [change.id] })).message).toContain(`now matches button "${words}"`);
    expect((await visit(page(words), { approved: [change.id] })).code).toBeUndefined();
  }
  expect([(await visit(page('Cy'))).code, writes().length]).toEqual([undefined, 5]);
});

test('neither a secret nor a typed text is remembered, wherever the page shows it', async () => {
  const [secret, typed] = [`sk-${'s3cr3t'.repeat(30)}`, 'A private letter to the landlord about the rent'];
  const mask = (text: string) => text.replaceAll(secret, '***');
  const visit = step([{ fill: '#letter', text: typed }, { hover: 'a' }, { waitFor: '#letter' }], { mask });
  const echo = `shown.textContent = 'Keep ' + value.slice(0, 20); shown.href = '#' + value.replaceAll(' ', '-')`;
  await visit(`<p>Key ${secret} <textarea id=letter oninput="${echo}"></textarea><a id=shown></a></p>`);
  const filesWith = (text: string) => stateFilesWith(new RegExp(text), bench.context.project);
  expect([filesWith('Keep').length, filesWith('s3cr3t'), filesWith('private')]).toEqual([1, [], []]);
});

test('of two that are equally alike none is taken, unless a model chooses, and then nothing is sent either', async () => {
  const model = await startModel(({ body }) =>
    JSON.stringify({ choice: Number(/(\d)\. .*Keep/.exec(body.messages.at(-1).content)![1]) }),
  );
  const after = form('<button>Keep</button><button>Drop</button>');
  const alone = step([{ click: '#save', commit: true }]);
  await alone(form(SAVE));
  expect((await alone(after)).message).toContain('Nothing matched #save');

  const once = { key: 'k', intend: () => Promise.reject(new Error('It recorded an intent.')) };
  const { env } = model;
  const failure = await step([{ click: '#save', commit: true, timeout: 2000 }], { env, once })(after);
  expect(failure).toMatchObject({ code: 'repair', usage: { inputTokens: 10 } });
  expect([targetsOf(failure), writes()]).toEqual([[{ role: 'button', name: 'Keep' }], ['/save']]);
});

test.each([
  ['a frame', (html: string) => `<iframe srcdoc="${html}"></iframe>`],
  ['a shadow root', (html: string) => `<div><template shadowrootmode=open>${html}</template></div>`],
])('an element is found again in %s', async (_, wrap) => {
  const visit = step([{ waitFor: '#save' }, { click: '#save' }]);
  await visit(wrap(SAVE));
  const button = { role: 'button', name: 'Save' };
  expect(targetsOf(await visit(wrap(MOVED)))).toEqual([button, button]);
});
