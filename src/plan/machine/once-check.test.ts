import { beforeEach, expect, test } from 'vitest';
import { fails, World, yields } from '../../../test/support/simulation.ts';

let world: World;
/** What the site shows, each with the time from which it does. */
let stored: { text: string; id: number; from: number }[];
let post: (text: string) => any;
let look: (shown: any[]) => any;

const store = (text: string, delayMs = 0) => stored.push({ text, id: stored.length, from: world.now + delayMs });
const LOST = fails('504', { doubt: 'lost' });
const storesAndLoses =
  (delayMs = 0) =>
  (text) =>
    store(text, delayMs) && LOST;

beforeEach(() => {
  world = new World();
  stored = [];
  post = (text) => yields(store(text));
  look = (shown) => yields(shown);
  const shown = () => stored.filter(({ from }) => from <= world.now).map(({ text, id }) => ({ text, id }));
  world.respond = ([verb, text]) => (verb === 'post' ? post(text) : look(shown().reverse()));
});

function posting({ items = ['a'], seen = {}, check = {}, step = {}, ahead = [] as any[], text = 'item' } = {}) {
  const mine = `steps.seen.filter(p, p.text == ${text})`;
  const once = {
    check: {
      steps: [{ id: 'seen', exec: ['look'], readOnly: true, ...seen }],
      found: `{{ steps.seen != null && size(${mine}) > 0 }}`,
      absent: `{{ steps.seen == null || size(${mine}) == 0 }}`,
      receipt: `{{ ${mine}[0].id }}`,
      ...check,
    },
  };
  const steps = [...ahead, { id: 'post', exec: ['post', `{{ ${text} }}`], once, ...step }];
  const loop = { id: 'all', each: items, dedup: { store: 's', key: '{{ item }}' }, steps };
  return JSON.stringify({ steps: [loop], result: '{{ items.all.map(i, i.status) }}' });
}
const posts = () => world.acted.filter((line) => line.startsWith('post'));

test.each([
  [0, 0],
  [15_000, 15_500],
])('an effect that shows after %d ms is found after %d', (delayMs, tookMs) => {
  post = storesAndLoses(delayMs);
  const began = world.now;
  expect(world.run(posting()).output).toEqual(['done']);
  expect([world.now - began, posts()]).toEqual([tookMs, ['post a']]);
});

test('absent through a whole minute allows one more attempt, with a warning, and only in this run', () => {
  post = () => LOST;
  const began = world.now;
  const record = world.run(posting());
  expect(record).toMatchObject({ output: ['unknown'], warnings: [expect.stringContaining('second attempt')] });
  expect(world.now - began).toBe(120_000);
  expect(world.run(posting()).output).toEqual(['unknown']);
  expect(posts()).toHaveLength(2);
});

test('a slow look that began before the post showed is not the last', () => {
  post = storesAndLoses(30_000);
  let looks = 0;
  look = (shown) => {
    if (++looks === 2) world.now += 90_000;
    return yields(shown);
  };
  expect([world.run(posting()).output, posts()]).toEqual([['done'], ['post a']]);
});

test('an older post with the same words is not taken for this one, and a new one beside it is', () => {
  store('a');
  store('b');
  post = (text) => (text === 'a' ? LOST : storesAndLoses()(text));
  expect(world.run(posting({ items: ['a', 'b'] })).output).toEqual(['unknown', 'done']);
  expect(posts()).toEqual(['post a', 'post b']);
});

test("the run's own values make no receipt a new one", () => {
  store('a');
  post = () => LOST;
  const yaml = posting({ check: { receipt: '{{ run.id }}' } });
  expect([world.run(yaml).output, world.run(yaml).output]).toEqual([['unknown'], ['unknown']]);
});

test('after a first look that failed, the step acts and the check settles nothing', () => {
  look = (shown) => (posts().length > 0 ? yields(shown) : fails());
  post = storesAndLoses();
  expect([world.run(posting()).output, posts()]).toEqual([['unknown'], ['post a']]);
});

test.each([
  ['fails under "continue"', { onError: 'continue' }, () => fails()],
  ['fails under a handler', { onError: [{ set: { failed: true } }] }, () => fails()],
  ['fails under "partial"', { onError: 'partial' }, () => fails()],
  ['warns of a list that it could not read whole', {}, () => yields([], { warnings: ['There may be more.'] })],
  ['shows something new', {}, () => yields([{ text: 'a, as the site rewrote it', id: 1 }])],
])('a look that %s proves nothing absent', (_, seen, oddLook) => {
  let looks = 0;
  look = (shown) => (++looks === 3 ? oddLook() : yields(shown));
  post = () => LOST;
  expect([world.run(posting({ seen })).output, posts()]).toEqual([['unknown'], ['post a']]);
});

test.each([
  ['its tab could not be closed', { platform: 'x' }, LOST],
  ['its worker may still be at it', {}, fails('lost', { code: 'interrupted', doubt: 'lost', mayGoOn: true })],
])('there is no second attempt while %s', (_, step, failure) => {
  world.tabCloses = false;
  post = () => failure;
  expect([world.run(posting({ step })).output, posts()]).toEqual([['unknown'], ['post a']]);
});

test('a check that has missed a confirmed effect is told of, and trusted again only after an edit', () => {
  look = () => yields([]);
  expect(world.run(posting()).warnings).toEqual([expect.stringContaining('did not find that')]);
  post = () => LOST;
  expect(world.run(posting({ items: ['b'] })).error).toContain('Mend the check');
  world.run(posting({ items: ['c'], seen: { exec: ['look', 'better'] } }));
  expect(posts()).toEqual(['post a', 'post b', 'post c', 'post c']);
});

test('a check is tested on its first confirmed effect, and then once a day', () => {
  world.run(posting({ items: ['a', 'b'] }));
  world.now += 2 * 86_400_000;
  world.run(posting({ items: ['c'] }));
  expect(world.acted.join()).toBe('look,post a,look,look,post b,look,post c,look');
});

test('a check sees as `self` what the step had gathered, in a later run too', () => {
  post = (text) => ({ failure: { ...LOST.failure, value: { id: store(text, 3_600_000) - 1 } } });
  const found = '{{ self != null && steps.seen.exists(p, p.id == self.id) }}';
  const yaml = posting({ check: { found, absent: false } });
  expect(world.run(yaml).output).toEqual(['unknown']);
  world.now += 3_600_000;
  expect([world.run(yaml).output, posts()]).toEqual([['done'], ['post a']]);
});

test('a later run finds the post by the text that was approved', () => {
  const yaml = posting({
    ahead: [{ id: 'ok', approve: { text: 'draft' } }],
    text: 'steps.ok.text',
    check: { absent: false },
  });
  post = storesAndLoses(3_600_000);
  const first = world.start(yaml).proceed().answer('draft', { kind: 'approve', text: 'edited' });
  expect(first.finish().output).toEqual(['unknown']);
  world.now += 3_600_000;
  expect([world.run(yaml).output, posts()]).toEqual([['done'], ['post edited']]);
});

test('a person is told when the item to approve may already have been posted', () => {
  const yaml = posting({ ahead: [{ if: '{{ input == 1 }}', approve: { text: 't', title: 'Post?' } }] });
  post = () => LOST;
  world.run(yaml);
  expect(world.start(yaml, { input: 1 }).proceed().inbox[0]!.title).toMatch(/^Post\?\n.*may already have acted/);
});

test('what a check finds outweighs a `--not-done` that came while it looked', () => {
  const yaml = posting({ check: { absent: false } });
  post = storesAndLoses(3_600_000);
  world.run(yaml);
  world.now += 3_600_000;
  look = (shown) => {
    world.change({ kind: 'once', store: 's', key: 'a', path: 'post' }, { kind: 'resolve', to: { state: 'free' } });
    return yields(shown);
  };
  world.run(yaml);
  expect(world.states()).toMatchObject({ a: 'done', 'a#post': 'done' });
});

test.each([
  [false, 'done'],
  [true, 'unknown'],
])('stop (now: %s) between two looks', (now, state) => {
  post = storesAndLoses(3000);
  const run = world.start(posting({ items: ['a', 'b'] }));
  run.proceed(() => posts().length > 0 && run.tasks.length === 0);
  expect(run.stop(now).finish().status).toBe('partial');
  expect([posts(), world.states()]).toEqual([['post a'], { ...(!now && { a: 'done' }), 'a#post': state }]);
});

test('a check that is edited afterwards does not take an older post for the lost one', () => {
  store('a');
  post = () => LOST;
  world.run(posting({ check: { found: '{{ false }}', absent: undefined } }));
  expect(world.run(posting())).toMatchObject({ output: ['unknown'], error: expect.stringContaining('was edited') });
});
