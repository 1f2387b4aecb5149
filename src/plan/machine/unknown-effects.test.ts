import { beforeEach, expect, test } from 'vitest';
import { fails, World, yields } from '../../../test/support/simulation.ts';

let world: World;
/** How `post` ends. Every other step works, but for `bad`. */
let outcome: any;
const LOST = fails('lost', { code: 'interrupted', doubt: 'lost' });
const TIMEOUT = fails('late', { doubt: 'timeout' });
beforeEach(() => {
  world = new World();
  outcome = LOST;
  world.respond = ([verb]) => (verb === 'post' ? outcome : verb === 'bad' ? fails() : yields(verb));
});

const unknownKey = () => [...world.keys.values()].find(({ state }) => state === 'unknown').ref;
const resolve = (state: string) => world.change(unknownKey(), { kind: 'resolve', to: { state, receipt: null } });
const item = (steps: string) =>
  `steps: [{id: all, each: [a], dedup: {store: s, key: "{{ item }}"}, steps: [${steps}]}]`;

test.each([LOST, TIMEOUT, fails('502', { doubt: 'lost' }), fails('stop', { code: 'cancelled', doubt: 'lost' })])(
  'a plain step that is cut off is not run again by its retry ($failure.message)',
  (failure) => {
    outcome = failure;
    const record = world.run('steps: [{id: post, exec: [post], retry: {attempts: 3}}, {exec: [next]}]');
    expect(record).toMatchObject({ status: 'partial', reason: 'unknown-effect' });
    expect(record.error).toMatch(/pawl resolve runs \S+#post --done --retry/);
    expect(world.acted).toEqual(['post']);
  },
);

test('any other failure follows retry and onError', () => {
  outcome = fails();
  expect(world.run('steps: [{exec: [post], retry: {attempts: 2}, onError: continue}]').status).toBe('success');
  expect([world.acted, world.states()]).toEqual([['post', 'post'], {}]);
});

test.each([
  ['done', ['post', 'next']],
  ['free', ['post', 'post', 'next']],
])('a retry stops at the step until it is settled as %s', (state, acted) => {
  const yaml = 'steps: [{exec: [post]}, {exec: [next]}]';
  const second = world.start(yaml, { retry: world.start(yaml).proceed() }).proceed();
  expect(second.finish().reason).toBe('unknown-effect');
  resolve(state);
  outcome = yields(1);
  expect([world.run(yaml, { retry: second }).status, world.acted]).toEqual(['success', acted]);
});

test('a written onError takes a timeout, and no other cut', () => {
  const yaml = 'steps: [{exec: [post], retry: {attempts: 3}, onError: continue}, {exec: [next]}]';
  expect(world.run(yaml).reason).toBe('unknown-effect');
  outcome = TIMEOUT;
  expect(world.run(yaml)).toMatchObject({ status: 'success', warnings: [expect.stringContaining('may have acted')] });
  expect(world.acted).toEqual(['post', 'post', 'next']);
});

test('a timeout that onError took is not run again by an enclosing retry, or by the next run of its item', () => {
  outcome = TIMEOUT;
  const steps = '{exec: [post], onError: continue}, {exec: [bad]}';
  const record = world.run('steps: [{call: sub, retry: {attempts: 3}}]', { others: { sub: `steps: [${steps}]` } });
  expect([record.reason, world.acted.splice(0)]).toEqual(['unknown-effect', ['post', 'bad']]);
  world.run(item(steps));
  expect([world.run(item(steps)).reason, world.acted]).toEqual(['unknown-effect', ['post', 'bad']]);
});

test('an item is held whatever it would now send, and then goes on from where it was', () => {
  world.run(item('{exec: [like]}, {id: post, exec: [post, old]}'));
  expect(world.run(item('{id: other, exec: [reply, new], once: {key: new}}')).reason).toBe('unknown-effect');
  resolve('free');
  outcome = yields(1);
  world.run(item('{exec: [like]}, {id: post, exec: [post, new]}'));
  expect([world.acted, world.states()]).toEqual([['like', 'post old', 'post new'], { a: 'done' }]);
});

test('forgetting an item lets all of it be done again', () => {
  const yaml = item('{exec: [like]}, {exec: [post]}');
  world.run(yaml);
  world.change({ kind: 'dedup', store: 's', key: 'a' }, { kind: 'forget' });
  world.run(yaml);
  expect(world.acted).toEqual(['like', 'post', 'like', 'post']);
});

test('a run that is terminated leaves the step that was under way unknown, and its item held', () => {
  const yaml = item('{exec: [like]}, {id: post, exec: [post]}');
  const run = world.start(yaml);
  run.proceed(() => world.acted.length > 0 && run.tasks.length > 0).windUp();
  expect(world.run(yaml).reason).toBe('unknown-effect');
  resolve('done');
  expect([world.run(yaml).status, world.acted]).toEqual(['success', ['like']]);
});

test('a later run of an item repeats no script, agent or write-back that finished, and says whose values it used', () => {
  const steps = [
    '{id: token, exec: [login]}',
    '{agent: {prompt: Post it, backend: claude}}',
    '{id: page, http: {url: u}}',
    '{http: {url: u, method: PUT, json: "{{ steps.page }}!"}}',
    '{exec: [bad, "{{ steps.token }}"]}',
  ];
  world.respond = (args) => (args[0] === 'bad' ? fails() : yields('value'));
  world.run(item(steps.join()));
  world.acted = [];
  expect(world.run(item(steps.join())).error).toMatch(/what "token" yielded.*"idempotent"/);
  expect(world.acted).toEqual([expect.objectContaining({ method: 'GET' }), 'bad value']);
});

test('a receipt can be given after the step was settled without one', () => {
  const yaml = 'steps: [{id: post, exec: [post]}, {exec: [tell, "{{ steps.post.url }}"]}]';
  const first = world.start(yaml).proceed();
  const key = unknownKey();
  resolve('done');
  const second = world.start(yaml, { retry: first }).proceed();
  world.change(key, { kind: 'resolve', to: { state: 'done', receipt: { url: 'u' } } });
  expect([world.run(yaml, { retry: second }).status, world.acted]).toEqual(['success', ['post', 'tell u']]);
});

test('a dry run tells that an item is held', () => {
  world.run(item('{exec: [post]}'));
  expect(world.run(item('{exec: [post]}'), { dryRun: true }).reason).toBe('unknown-effect');
});

test('a run says so when a timeout that onError took holds its item', () => {
  outcome = TIMEOUT;
  expect(world.run(item('{exec: [post], onError: partial}')).error).toContain('pawl resolve s');
});

test('an unknown effect in a loop without dedup names its item', () => {
  world.run('steps: [{each: [{title: Bravo}], steps: [{exec: [post]}]}]');
  expect(world.entry(unknownKey()).reason).toBe('For {"title":"Bravo"}: lost');
});

test('a run whose last workflow task is lost and done again still knows what its item had done', () => {
  const yaml = item('{exec: [like]}, {exec: [post]}');
  world.run(yaml);
  resolve('done');
  for (const _ of ['lost', 'again']) expect(world.run(yaml, { chain: 'same' }).status).toBe('success');
  expect(world.acted).toEqual(['like', 'post']);
});

test('an item that was settled is not held by the claim of a workflow task that is lost and done again', () => {
  const yaml = item('{id: post, exec: [post], once: true}');
  world.run(yaml);
  resolve('free');
  outcome = yields(1);
  world.start(yaml, { chain: 'same' }).proceed(() => world.states()['a#post'] === 'claimed');
  expect([world.run(yaml, { chain: 'same' }).status, world.acted]).toEqual(['success', ['post', 'post']]);
});
