import { expect, test } from 'vitest';
import { World } from '../../../test/support/simulation.ts';
import { recordOf } from './ending.ts';
import { advance, isOver, replyTo, tasks } from './machine.ts';

/** Without the simulation's copy at each move, which would take minutes at this size. */
function finish(world, { machine }) {
  let mostTasks = 0;
  for (advance(machine, world.now); !isOver(machine); advance(machine, world.now)) {
    if (machine.state.runnable.length > 0) continue;
    const pending = tasks(machine);
    mostTasks = Math.max(mostTasks, pending.length);
    for (const each of pending) replyTo(machine, each, world.perform(each.task));
  }
  return { mostTasks, record: recordOf(machine) };
}

test('nested loops do every item, without multiplying their concurrency', () => {
  const world = new World();
  const run = world.start(`
    steps:
      - each: "{{ range(60) }}"
        concurrency: 60
        steps: [{each: "{{ range(60) }}", as: inner, concurrency: 60, steps: [{exec: ["{{ item }}", "{{ inner }}"]}]}]`);
  const { mostTasks, record } = finish(world, run);
  expect(record.status).toBe('success');
  expect(new Set(world.acted).size).toBe(3600);
  expect(mostTasks).toBeLessThan(1100);
});

test('a definition that calls itself in every branch is refused', () => {
  const world = new World();
  const { record } = finish(world, world.start('steps: [{parallel: {a: [{call: main}], b: [{call: main}]}}]'));
  expect(record).toMatchObject({ status: 'failed', error: expect.stringContaining('More than 2,000 branches') });
});

test("the values of a loop's items are limited together", () => {
  const world = new World();
  const run = world.start('steps: [{each: "{{ range(200) }}", steps: [{return: "{{ input }}"}]}]', {
    input: 'x'.repeat(2 ** 20),
  });
  expect(finish(world, run).record.error).toContain('larger than 100 MB together');
});
