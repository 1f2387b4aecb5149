import { expect, test } from 'vitest';
import { randomDefinition } from '../../../test/support/random-definition.ts';
import { seededRandom } from '../../../test/support/seeded-random.ts';
import { fails, World, yields } from '../../../test/support/simulation.ts';
import { recordOf } from './ending.ts';
import { inboxOf } from './inbox.ts';
import * as engine from './machine.ts';

/** The seed fixes the definitions, the order of replies, the answers and any stop. Only `cutsAt` may differ. */
function play(seed: number, cutsAt: (move: number) => boolean) {
  const random = seededRandom(seed);
  const part = JSON.stringify(randomDefinition(random));
  const main = JSON.stringify(randomDefinition(random, { calls: ['part'] }));
  const world = new World();
  world.respond = (args) => (args[0] === 'bad' ? fails() : yields(args));
  let { machine } = world.start(main, { others: { part } }) as any;
  const stopsAt = random.below(400);

  for (let move = 0; ; move++) {
    engine.advance(machine, world.now);
    if (engine.isOver(machine)) return { record: recordOf(machine), acted: world.acted, keys: world.states() };
    if (cutsAt(move))
      machine = JSON.parse(JSON.stringify({ ...machine, log: [], journal: [], itemNotes: [], work: [], scenes: {} }));
    const [tasks, inbox] = [engine.tasks(machine), inboxOf(machine)];
    if (move === stopsAt) engine.stop(machine, false);
    else if (tasks.length > 0) {
      const pending = random.pick(tasks);
      engine.replyTo(machine, pending, world.perform(pending.task));
    } else if (inbox.length > 0 && random.below(5) > 0) {
      engine.answer(machine, random.pick(inbox).id, { kind: random.below(5) > 0 ? 'approve' : 'reject' });
    } else {
      world.now = engine.nextWake(machine);
      if (world.now === Number.POSITIVE_INFINITY) throw new Error(`With seed ${seed}, the run waits for nothing.`);
    }
  }
}

test('any plan, cut and resumed at any point, ends the same and has done the same', () => {
  const endings = new Set();
  for (let seed = 1; seed <= 40; seed++) {
    const whole = play(seed, () => false);
    expect([seed, play(seed, () => true)]).toEqual([seed, whole]);
    expect([seed, play(seed, (move) => move === seed % 10)]).toEqual([seed, whole]);
    endings.add(whole.record.reason ?? whole.record.status);
  }
  expect([...endings]).toEqual(expect.arrayContaining(['success', 'items', 'stopped', 'unknown-effect']));
});
