import type { Work } from '../../protocol/retry.ts';
import { isSetAside, itemPrefixOf, placeOf } from '../places.ts';
import type { Block, DoNode } from '../plan.ts';
import { hasEffect, loopOf, stepsWithin } from '../walk.ts';
import { entryFor } from './memory.ts';
import type { Inheritance, Memory } from './state.ts';
import { lineage, log, nodeOf, type Visit } from './threads.ts';

/*
 * A retry reuses what the earlier run read, unless a step that has yet to act depends on it. Writing an old page back
 * with one more line, for example, would erase all that others have added since.
 */

/** How far the earlier run got with each step. @param work Oldest first. */
export function progressOf(work: Work[]): Inheritance['progress'] {
  const progress: Inheritance['progress'] = { through: {}, begun: {}, sent: {} };
  const { through, begun, sent } = progress;
  work.forEach((done, order) => {
    if (isSetAside(done) || 'items' in done) return;
    through[entryOfStep(done.step)] = order;
    if ('passed' in done) return;
    if (done.sansRun && !('value' in done && done.onlyRead)) sent[entryFor(itemPrefixOf(done.step))] = true;
    for (let step = done.step; step; step = itemPrefixOf(step).replace(/\[\d+\]\.$/, ''))
      begun[entryOfStep(step)] = order;
  });
  return progress;
}

/** All visits to a step within one item share an entry: `posts[2].call.send~3` has that of `posts[2].send`. */
const entryOfStep = (label: string) => entryFor(itemPrefixOf(label) + placeOf(label).split('.').at(-1));

/** Whether the read must be made again. If so, notes that later inputs may change without any edit. */
export function mustReadAfresh(visit: Visit, { usedBy, readsList }: DoNode, read: Memory['work'][string]): boolean {
  const progress = visit.machine.state.inheritance?.progress;
  if (readsList) return readAfresh(visit, 'It holds a list, which may have been edited, so it is read afresh.');
  if ('value' in read && read.restsOnGuess) return readAfresh(visit, 'It rested on a guess, so it is read afresh.');
  if (!usedBy || !progress) return false;
  const cameAfter = (orders: Record<string, number>) => (name: string) =>
    (orders[entryFor(itemPrefixOf(read.step) + name)] ?? -1) > (read.order ?? 0);
  // A condition such as "not posted yet" must keep its answer once the run's own post has changed it.
  const mayDecideAgain = usedBy.conditions.length > 0 && !usedBy.conditions.some(cameAfter(progress.begun));
  if (!mayDecideAgain && usedBy.inputs.every(cameAfter(progress.through))) return false;
  return readAfresh(visit, 'A step that has yet to act depends on it, so it is read afresh.');
}

function readAfresh(visit: Visit, why: string): true {
  log(visit, 'note', why);
  for (const thread of lineage(visit.machine, visit.thread)) {
    thread.hasReread = true;
    if (thread.role === 'item') break;
  }
  return true;
}

/** Notes that the step, or else those in these blocks of it, have nothing left to do. */
export function notePassed(visit: Visit, blocks?: Block[]): void {
  const { machine, thread } = visit;
  if (!machine.plan.readsAfresh) return;
  const steps = blocks?.flatMap((block) => stepsWithin(machine.plan, block)) ?? [nodeOf(visit)];
  for (const { name } of steps.filter((step) => hasEffect(step) || loopOf(step))) {
    machine.work.push({ step: thread.scope.path + name, given: null, passed: true });
  }
}
