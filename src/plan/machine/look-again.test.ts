import { expect, test } from 'vitest';
import { fails, World, yields } from '../../../test/support/simulation.ts';
import { machineForLook } from './look-again.ts';
import { advance, isOver, replyTo, tasks } from './machine.ts';

const DEFINITION = `
steps:
  - each: [a]
    dedup: { store: s, key: "{{ item }}" }
    steps:
      - { set: { text: "post {{ item }}" } }
      - id: send
        exec: [post]
        retry: { attempts: 3 }
        once:
          settle: 1ms
          check:
            steps: [{ id: seen, exec: [look, "{{ vars.text }}"], readOnly: true }]
            found: "{{ steps.seen == 'there' }}"
            absent: "{{ steps.seen == 'gone' }}"
      - { exec: [later] }
  - { set: { text: changed } }`;

test.each([1, 2])('under a plan of version %i, a look sees what the step saw, and never acts', (version) => {
  const world = new World();
  let seen = 'unsure';
  world.respond = ([verb]) => (verb === 'post' ? fails('504', { doubt: 'lost' }) : yields(seen));
  const { machine: closed, scenes }: any = world.start(DEFINITION, { version }).proceed();
  const entry = [...world.keys.values()].find(({ state }) => state === 'unknown');

  for (const [shown, state] of [
    ['gone', 'unknown'],
    ['there', 'done'],
  ]) {
    [seen, world.acted] = [shown, []];
    const staged = { scene: scenes[entry.hold.token], plan: closed.plan, facts: closed.state.facts };
    const { machine, once } = machineForLook(staged, entry, { runId: 'look', chain: 'look' });
    for (advance(machine, world.now); !isOver(machine); advance(machine, world.now)) {
      const [pending] = tasks(machine);
      replyTo(machine, pending, world.perform(pending.task));
    }
    expect(world.acted).toEqual(['look post a']);
    expect(world.entry(entry.ref).state).toBe(state);
    expect(once.finding).toEqual(state === 'done' ? undefined : expect.stringContaining('did not find it'));
  }
});
