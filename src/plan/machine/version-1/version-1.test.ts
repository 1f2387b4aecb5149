import { expect, test } from 'vitest';
import { fails, World, yields } from '../../../../test/support/simulation.ts';

/* A run that began on 0.1.0 has a plan of version 1, and goes on as that release would have. */

test('its check looks once, after the pause, and absent allows a second attempt', () => {
  const world = new World();
  world.respond = ([verb]) => (verb === 'post' ? fails() : yields(false));
  const check =
    '{steps: [{id: seen, exec: [look], readOnly: true}], found: "{{ steps.seen }}", absent: "{{ !steps.seen }}"}';
  const began = world.now;
  world.run(`steps: [{exec: [post], once: {settle: 10s, check: ${check}}}]`, { version: 1 });
  expect([world.acted, world.now - began]).toEqual([['post', 'look', 'post', 'look'], 20_000]);
});

test('a timeout follows retry, and an executor that is cut off gets no key', () => {
  const world = new World();
  world.respond = () => fails('late', { doubt: 'timeout' });
  expect(world.run('steps: [{exec: [post], retry: {attempts: 2}}]', { version: 1 }).status).toBe('failed');
  expect(world.acted).toEqual(['post', 'post']);
  world.respond = () => fails('lost', { code: 'interrupted', doubt: 'lost' });
  expect([world.run('executor: a.ts', { version: 1 }).reason, world.states()]).toEqual(['unknown-effect', {}]);
});

test('its steps are told the version, so that a script runs without -e', () => {
  const run = new World().start('steps: [{shell: "false; true"}]', { version: 1 });
  expect(run.proceed(() => run.tasks.length > 0).tasks).toMatchObject([{ task: { call: { planVersion: 1 } } }]);
});

test.each([
  [1, 'peek'],
  [2, 'peek'],
  [3, 'sift'],
])('under version %s a long list asks the ledger by a %s, as the histories of such runs have it', (version, kind) => {
  const loop = { each: [...Array(51).keys()], dedup: { store: 's', key: '{{ item }}' }, steps: [{ exec: ['post'] }] };
  const run = new World().start(JSON.stringify({ steps: [loop] }), { version });
  expect(run.proceed(() => run.tasks.length > 0).tasks).toMatchObject([{ task: { kind } }]);
});
