import { beforeEach, expect, test } from 'vitest';
import { fails, World, yields } from '../../../test/support/simulation.ts';

const BEFORE = { seen: 'empty', sighting: { sought: [{ words: 'hello' }] } };
const MISSING = { found: false, url: 'https://site/list', seen: 'empty' };
const FOUND = { found: true, url: 'https://site/1', seen: 'one' };

let world: World;
let post: any;
let look: any;
beforeEach(() => {
  world = new World();
  look = MISSING;
  world.respond = (_, call) => {
    if (call.activity === 'proof') return { ...yields(look), beforeIntent: true };
    call.once.before ??= post.result?.looks?.before ?? BEFORE;
    return post;
  };
});

const posting = (once = {}, proof: any = 'https://site/list') =>
  JSON.stringify({ steps: [{ id: 'post', exec: ['post', 'Hello'], once: { key: 'k', proof, ...once } }] });
const succeeds = (more: object, proof: object) => yields({ id: 7 }, { ...more, looks: { before: BEFORE, ...proof } });

test('the receipt is the link, on the confirmed path and in doubt, unless the step has its own', () => {
  post = succeeds({}, { after: FOUND });
  expect(world.run(posting()).output).toEqual({ url: FOUND.url });
  expect(world.run(posting({ key: 'own', receipt: '{{ self.id }}' })).output).toBe(7);
  [post, look] = [fails('504', { doubt: 'lost' }), FOUND];
  expect(world.run(posting({ key: 'lost' })).output).toEqual({ url: FOUND.url });
});

test('it never concludes that nothing happened, says what it looked for, and a later run may still find it', () => {
  post = fails('504', { doubt: 'lost' });
  expect(world.run(posting()).error).toContain('It looked for "hello" at https://site/list.');
  look = FOUND;
  expect([world.run(posting()).status, world.acted]).toEqual(['success', ['post Hello']]);
});

test.each([
  [MISSING, 2, 240_000],
  [{ ...MISSING, seen: 'changed' }, 1, 120_000],
])('`absentAfter` allows one more attempt only if the page has stayed as it was', (finding, attempts, tookMs) => {
  [post, look] = [fails('504', { doubt: 'lost' }), finding];
  const began = world.now;
  const { reason } = world.run(posting({}, { url: 'https://site/list', absentAfter: '2m' }));
  expect([reason, world.acted.length, world.now - began]).toEqual(['unknown-effect', attempts, tookMs]);
});

test.each([
  [
    'nothing confirmed it, and the page does not show it',
    succeeds({ unconfirmed: true }, { after: MISSING }),
    'partial',
  ],
  ['the site said no', succeeds({ denial: 'It answered {"ok":false}' }, {}), 'partial'],
  ['nothing confirmed it, but the page shows it', succeeds({ unconfirmed: true }, { after: FOUND }), 'success'],
  ['the page sent nothing, but shows it', succeeds({ silence: 'Nothing went' }, { after: FOUND }), 'success'],
  [
    'the page sent nothing, and the proof could not look',
    succeeds({ silence: 'Nothing went' }, { before: 'failed' }),
    'partial',
  ],
  ['the proof could not look', succeeds({ unconfirmed: true }, { before: 'failed' }), 'success'],
])('when %s', (_, outcome, status) => {
  post = outcome;
  expect(world.run(posting()).status).toBe(status);
});

test.each([
  ['has answered', succeeds({ unconfirmed: true }, { after: MISSING })],
  ['has answered in part', fails('A draft was called off', { doubt: 'lost', partlyAnswered: true })],
])('`absentAfter` sends nothing again that the site %s', (_, outcome) => {
  post = outcome;
  const { reason } = world.run(posting({}, { url: 'https://site/typo', absentAfter: '2m' }));
  expect([reason, world.acted]).toEqual(['unknown-effect', ['post Hello']]);
});

test('`confirmed` overrules an answer that seems to say no', () => {
  post = succeeds({ denial: 'no' }, {});
  expect(world.run(posting({ confirmed: '{{ self.id == 7 }}' })).status).toBe('success');
});

test('without a proof, a commit that sent nothing is unknown unless `confirmed` holds', () => {
  post = yields({ id: 7 }, { silence: 'Nothing went' });
  const without = (once: object) => JSON.stringify({ steps: [{ exec: ['post', 'Hello'], once }] });
  expect(world.run(without({ key: 'a' }))).toMatchObject({
    reason: 'unknown-effect',
    error: expect.stringContaining('Nothing went'),
  });
  expect(world.run(without({ key: 'b', confirmed: '{{ self.id == 7 }}' })).status).toBe('success');
});

test('a proof that misses a confirmed effect is named', () => {
  post = succeeds({}, { after: MISSING });
  expect(world.run(posting())).toMatchObject({
    status: 'success',
    warnings: [expect.stringContaining('Mend the proof')],
  });
});

test('after a failed first look, a find settles nothing', () => {
  world.respond = (_, { activity, once }) =>
    activity === 'proof' ? yields(FOUND) : Object.assign(once, { before: 'failed' }) && fails('504', { doubt: 'lost' });
  expect(world.run(posting()).error).toContain('settles nothing');
});

test.each([
  [{ exec: ['post'], once: { proof: 'https://a', check: { steps: [], found: true } } }, 'Keep only one'],
  [{ http: { url: 'https://a', method: 'POST' }, once: { proof: 'https://a' } }, 'no text for its proof'],
  [{ http: { url: 'https://a', body: '{{ input.password }}' }, once: { proof: 'https://a' } }, 'no text for its proof'],
  [{ id: 'me', exec: ['post', '{{ steps.me.url }}'] }, 'inside that very step'],
  [{ id: 'me', exec: ['post'], once: { check: { steps: [], found: '{{ steps.me != null }}' } } }, 'is "self"'],
])('%j is refused', (step, advice) => {
  expect(() => world.start(JSON.stringify({ steps: [step] }))).toThrow(advice);
});

test('a later step may read only the link of a step with a proof', () => {
  const reading = (field: string) =>
    `steps: [{id: post, exec: [post], once: {proof: "https://a"}}, {set: {a: "{{ steps.post.${field} }}"}}]`;
  expect(() => world.start(reading('json.id'))).toThrow('There is no steps.post.json');
  expect(() => [world.start(reading('url')), world.start(reading('?json'))]).not.toThrow();
});

test('a step that a `goto` brings round may read its last value', () => {
  world.respond = (args) => yields(args.length);
  const steps = `[{id: page, exec: [get, "{{ steps.page }}"], readOnly: true}, {goto: page, if: "{{ false }}"}]`;
  expect(world.run(`steps: ${steps}`).status).toBe('success');
});
