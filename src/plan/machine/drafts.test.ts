import { beforeEach, expect, test } from 'vitest';
import { fails, World, yields } from '../../../test/support/simulation.ts';

const DAY_MS = 86_400_000;
let world: World;
let sent: string[];
let drafts: number;
let obstacle: any;

const replying = ({ about = 'the post', to = 'ann', rate = '' } = {}) => `
  steps:
    - each: [a]
      dedup: {store: s, key: "{{ item }}"}
      steps:
        - {id: draft, llm: {prompt: Reply}}
        - {id: ok, approve: {text: "{{ steps.draft }}", about: ${about}}}
        - {id: send, exec: [${to}, "{{ steps.ok.text }}"], once: true, ${rate}}`;

/** Approves the first draft with an edit, which the obstacle then keeps from going out. */
function approveInVain(failure: any, yaml = replying()) {
  obstacle = failure;
  world.start(yaml).proceed().answer('draft 1', { kind: 'approve', text: 'edited' }).finish();
  expect(sent).toEqual([]);
  obstacle = undefined;
}

beforeEach(() => {
  [world, sent, drafts, obstacle] = [new World(), [], 0, undefined];
  world.respond = (args, { activity }) => {
    if (activity === 'llm') return yields(`draft ${++drafts}`);
    return obstacle ? { ...obstacle, beforeIntent: true } : yields(sent.push(args.join(' ')));
  };
});

test('an edit that met a failure is sent by the next run, with no new draft and no question', () => {
  approveInVain(fails('no button'));
  expect([world.run(replying()).status, sent, drafts]).toEqual(['success', ['ann edited'], 1]);
});

test('an edit that met a rate cap is sent once there is a slot', () => {
  const rate = 'rate: {name: r, max: 1, per: 1d}';
  world.run(`steps: [{exec: [other], ${rate}}]`);
  sent = [];
  approveInVain(undefined, replying({ rate }));
  world.run(replying({ rate }));
  world.now += DAY_MS;
  world.run(replying({ rate }));
  expect([sent, drafts]).toEqual([['ann edited'], 1]);
});

test.each([
  [
    'is older than 7 days',
    () => Boolean(Object.assign(world, { now: world.now + 8 * DAY_MS })) && replying(),
    /7 days/,
  ],
  ['would answer something else', () => replying({ about: 'another post' }), /about has changed/],
  ['would go to somebody else', () => replying({ to: 'bob' }), /another input/],
])('an edit that %s comes back to the inbox', (_, next, why) => {
  approveInVain(fails());
  const run = world.start(next()).proceed();
  expect([run.inbox, sent]).toMatchObject([[{ text: 'edited', title: expect.stringMatching(why) }], []]);
  run.answer('edited', { kind: 'approve' }).finish();
  expect(sent).toEqual([expect.stringContaining('edited')]);
});

test('an edit that cannot be sent comes back to the inbox, but waits out a site that is down', () => {
  approveInVain(fails('too long'));
  obstacle = fails('down', { code: 'unsent' });
  expect(world.run(replying()).reason).toBe('items');
  obstacle = fails('too long');
  const { inbox } = world.start(replying()).proceed();
  expect(inbox).toMatchObject([{ text: 'edited', title: expect.stringContaining('too long') }]);
});

const item = (...steps: string[]) => `steps: [{each: [a], dedup: {store: s, key: "{{ item }}"}, steps: [${steps}]}]`;

test('a text comes back if its recipient has changed, though the run never got as far as sending', () => {
  const yaml = item(
    '{id: who, exec: [who], readOnly: true}',
    '{id: ok, approve: {text: Hello}}',
    '{if: "{{ input == 1 }}", fail: early}',
    '{exec: ["{{ steps.who }}", "{{ steps.ok.text }}"]}',
  );
  world.respond = () => yields('ann');
  world.start(yaml, { input: 1 }).proceed().answer('Hello', { kind: 'approve' });
  world.respond = () => yields('bob');
  expect(world.start(yaml.replace('input == 1', 'false'), { input: 1 }).proceed().inbox).toHaveLength(1);
  expect(world.acted).not.toContain('bob Hello');
});

test('a text that one site took and another refuses comes back for the second alone', () => {
  const send = (site) => `{exec: [${site}, "{{ steps.ok.text }}"], once: true}`;
  const yaml = item('{id: ok, approve: {text: long}}', send('first'), send('second'));
  world.respond = (args) => (args.join() === 'second,long' ? { ...fails('too long'), beforeIntent: true } : yields(1));
  world.start(yaml).proceed().answer('long', { kind: 'approve' });
  world.start(yaml).proceed().answer('long', { kind: 'approve', text: 'short' }).finish();
  expect(world.acted).toEqual(['first long', 'second short']);
});

test('a retry from the draft makes a new one', () => {
  obstacle = fails();
  const first = world.start(replying()).proceed().answer('draft 1', { kind: 'approve' });
  expect(world.start(replying(), { retry: first, from: 'draft' }).proceed().inbox).toMatchObject([{ text: 'draft 2' }]);
});

test('`forget` drops it', () => {
  approveInVain(fails());
  world.change({ kind: 'dedup', store: 's', key: 'a' }, { kind: 'forget' });
  expect(world.start(replying()).proceed().inbox).toMatchObject([{ text: 'draft 2' }]);
});

test('items that wait in an open run count towards the limit of the next', () => {
  const yaml = (items) =>
    `steps: [{each: ${items}, limit: 2, dedup: {store: s, key: "{{ item }}"}, steps: [{approve: {text: "{{ item }}"}}]}]`;
  const { waitingItems } = world.start(yaml('[a]')).proceed();
  expect(world.start(yaml('[a, b, c]'), { waitingItems }).proceed().inbox).toMatchObject([{ text: 'b' }]);
  expect(world.start('steps: [{approve: {text: t}}]').proceed().waitingItems).toBeUndefined();
});
