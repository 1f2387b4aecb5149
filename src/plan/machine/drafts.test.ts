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
