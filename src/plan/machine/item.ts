import type { KeyRef } from '../../protocol/key-ref.ts';
import type { Halfway, KeyEntry, Settlement } from '../../protocol/ledger.ts';
import { holdOf, including } from '../keepers/key-transitions.ts';
import { followEdits, placesIn } from '../places.ts';
import type { EachItem } from '../plan.ts';
import { objectToFailedDrafts } from './drafts.ts';
import { memoryOf, remainingWork } from './memory.ts';
import type { Ending, Event, ItemClaim, Machine, Move } from './state.ts';
import { addChore, enclosingClaim, log, type Visit } from './threads.ts';
import { endIfItemHeld, holdFor, reportUnknown, wordsAt } from './unknown-effects.ts';

/** One item of an `each`: claims its `dedup` key, runs the steps, and settles the key by how they ended. */
export function item(visit: Visit, each: EachItem, event: Event): Move {
  const { machine, thread, frame } = visit;
  const { chain, dryRun } = machine.state.facts;
  const dedup = frame.item?.claim;
  if (event.kind === 'block-ended') return end(visit, each, event.ending);
  if (!dedup) return { enter: each.body };

  const ref: KeyRef = { kind: 'dedup', store: dedup.store, key: dedup.key };
  const token = `${chain}/${thread.id}`;
  const pathStart = thread.scope.path.length;
  if (dryRun && !thread.claim) {
    const [entry] = event.kind === 'reply' && event.reply.kind === 'peek' ? event.reply.entries : [];
    if (!entry && machine.plan.version > 1) return { wait: { kind: 'peek', refs: [ref] } };
    return takeUp(visit, each, { ref, token, generation: 0, pathStart }, entry?.halfway);
  }
  if (event.kind !== 'reply') {
    const hold = { ...holdFor(visit, token), occasion: undefined };
    const within = enclosingClaim(machine, thread)?.ref;
    return { wait: { kind: 'key', ref, change: { kind: 'claim', hold, within, words: wordsAt(visit, ref) } } };
  }
  const { reply } = event;
  if (reply.kind === 'peek') return heldOrFree(visit, each, reply.entries);
  if (reply.kind !== 'key' || holdOf(reply.entry)?.token !== token) return { exit: { kind: 'duplicate' } };
  return takeUp(visit, each, { ref, token, generation: reply.entry.generation, pathStart }, reply.entry.halfway);
}

type Claimed = Pick<ItemClaim, 'ref' | 'token' | 'generation' | 'pathStart'>;

function takeUp({ machine: { plan }, thread }: Visit, each: EachItem, claimed: Claimed, halfway?: Halfway): Move {
  const { answers, inDoubt, doubts = [], acts, unsent } = halfway ?? {};
  const hasActed =
    halfway !== undefined && (!unsent || acts !== undefined || Object.values(unsent.drafts).some(({ used }) => used));
  const earlier = inDoubt ? 'may-have-acted' : hasActed ? 'acted' : undefined;
  thread.claim = {
    ...claimed,
    answers: {},
    pinned: hasActed || Object.keys(answers ?? {}).length > 0 ? answers : undefined,
    earlier,
  };
  if (plan.version === 1) return { enter: each.body };
  Object.assign(thread.claim, {
    memory: acts && memoryOf(followEdits(acts.work, acts.places, placesIn(plan, each.body))),
    drafts: unsent?.drafts,
    draftAnswers: unsent?.answers,
  });
  return doubts.length > 0 ? { wait: { kind: 'peek', refs: doubts } } : { enter: each.body };
}

/** An item with an unknown effect goes through its steps only if one of them can settle that. None of them may act. */
function heldOrFree(visit: Visit, each: EachItem, entries: KeyEntry[]): Move {
  const { machine, thread, frame } = visit;
  // A key that is claimed has been settled since. The claim may be this run's own, from a workflow task that was lost.
  const open = entries.filter((entry) => entry.state === 'unknown');
  if (thread.claim) thread.claim.heldBy = open.map(({ ref }) => ref);
  const isOverruled = machine.state.inheritance?.from?.startsWith(`${frame.path}.`);
  if (open.length === 0 || each.dedup?.hasCheck || isOverruled) return { enter: each.body };
  const [move] = open.map((entry) => {
    const step = `${frame.path}.${entry.ref.path ?? holdOf(entry)?.step.split('.').at(-1)}`;
    return reportUnknown(visit, entry.ref, entry.reason, step);
  });
  return end(visit, each, move as Ending);
}

function end(visit: Visit, each: EachItem, reached: Ending): Move {
  const { machine, thread } = visit;
  const { claim } = thread;
  let ending = 'exit' in reached && reached.exit.kind === 'return' ? { value: reached.exit.value } : reached;
  if (!claim || machine.state.facts.dryRun) return ending;
  if ('value' in ending && claim.heldBy?.length) ending = endIfItemHeld(visit) as Ending;

  const exit = 'exit' in ending ? ending.exit : undefined;
  const hasFailed = exit ? exit.kind === 'error' : thread.unfinished === 'undone';
  if (exit?.kind === 'reconsider' || (hasFailed && objectToFailedDrafts(claim))) return startOver(visit, each, claim);
  if (exit?.kind === 'error' && claim.reused) exit.message += adviceOnReused(claim.reused);
  const to = settlement(visit, each, claim, ending);
  return {
    wait: { kind: 'key', ref: claim.ref, change: { kind: 'settle', token: claim.token, to } },
    afterwards: ending,
  };
}

/** An old value, such as a token that has expired, would otherwise fail the item in every run with no word of why. */
function adviceOnReused(ids: string[]): string {
  const steps = [...new Set(ids)].map((id) => `"${id}"`).join(', ');
  return `\nThe item went on with what ${steps} yielded in an earlier run. If each run should repeat such a step, mark it "idempotent".`;
}

/** Goes through the item as the next run would, which repeats nothing that has acted and asks for approval again. */
function startOver(visit: Visit, each: EachItem, claim: ItemClaim): Move {
  const { machine, thread } = visit;
  log(visit, 'note', 'Its approved text goes back to the inbox.');
  raiseTimeouts(visit, true);
  thread.scope = { ...thread.scope, visits: {}, steps: {}, errors: {}, items: {} };
  const { ref, token, generation, pathStart } = claim;
  const halfway = halfwayOf(machine, each, claim, thread.unfinished === 'unknown');
  thread.unfinished = undefined;
  return takeUp(visit, each, { ref, token, generation, pathStart }, halfway);
}

function settlement(visit: Visit, each: EachItem, claim: ItemClaim, ending: Ending): Settlement {
  const { machine, thread, frame } = visit;
  const rememberMs = frame.item?.claim?.rememberMs;
  const inDoubt = thread.unfinished === 'unknown';
  const isDone = 'value' in ending && !thread.unfinished;
  const isRejected = 'exit' in ending && ending.exit.kind === 'rejected' && ending.exit.forGood && !inDoubt;
  raiseTimeouts(visit, !isDone && !isRejected);
  if (isDone) {
    const { borrowed, drafts = {} } = claim;
    const wasEdited = Object.values(drafts).some(({ edited }) => edited) || undefined;
    return { state: 'done', receipt: null, rememberMs, borrowed, wasEdited, ...workToKeep(machine, each, claim) };
  }
  if (isRejected) return { state: 'rejected', rememberMs };
  return { state: 'free', halfway: halfwayOf(machine, each, claim, inDoubt) };
}

/** To have a nested item done again, the item around it is reopened, and must then not repeat its own steps. */
function workToKeep(machine: Machine, each: EachItem, claim: ItemClaim): { halfway?: Halfway; keepsWork?: true } {
  if (!claim.hasItems || machine.plan.version === 1) return {};
  return { halfway: halfwayOf(machine, each, claim, false) ?? { answers: {}, inDoubt: false }, keepsWork: true };
}

/** A timeout that an `onError` took becomes an unknown effect if the item is going to run again. */
function raiseTimeouts(visit: Visit, runsAgain: boolean): void {
  const { machine, thread, frame } = visit;
  for (const [label, { ref, change }] of Object.entries(machine.state.cutOff ?? {})) {
    if (!label.startsWith(`${frame.path}.`)) continue;
    delete machine.state.cutOff?.[label];
    if (!change || !runsAgain) continue;
    addChore(thread, { kind: 'key', ref, change });
    reportUnknown(visit, ref, change.kind === 'doubt' ? change.reason : '', label);
  }
}

/** What the next run must know of an item that is not done; undefined if it can start afresh. */
export function halfwayOf({ plan }: Machine, each: EachItem, claim: ItemClaim, inDoubt: boolean): Halfway | undefined {
  const { pinned, earlier, drafts = {} } = claim;
  const doubts = including(claim.heldBy ?? [], claim.doubts ?? []);
  const work = remainingWork(memoryOf([...remainingWork(claim.memory), ...(claim.work ?? [])]));
  const hasDrafts = Object.keys(drafts).length > 0;
  if (!pinned && !inDoubt && !hasDrafts) return undefined;
  return {
    answers: pinned ?? {},
    inDoubt: inDoubt || doubts.length > 0 || earlier === 'may-have-acted',
    doubts: doubts.length > 0 ? doubts : undefined,
    acts: work.length > 0 ? { work, places: placesIn(plan, each.body) } : undefined,
    unsent: hasDrafts ? { drafts, answers: { ...claim.draftAnswers, ...claim.answers } } : undefined,
  };
}
