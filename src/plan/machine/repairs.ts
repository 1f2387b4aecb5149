import { type Repair, type RepairRules, type TargetSpot, wordingOfRepair } from '../../protocol/repair.ts';
import { isMap, type Value } from '../../protocol/value.ts';
import type { DoNode } from '../plan.ts';
import type { StepResult } from '../step-outcome.ts';
import { hasEffect, isLasting } from '../walk.ts';
import type { Reply } from './effects.ts';
import { inboxItem, inboxOf } from './inbox.ts';
import type { ActivityVisit, Machine, Move } from './state.ts';
import { enclosingCheck, isInNotice, log, nextId, nodeOf, type Visit } from './threads.ts';

/*
 * A browser step that has stopped at a guess waits for a person, and then starts over. The client writes an approved
 * target into its file. A run's plan never changes, so the run keeps the approved targets and lays them over its inputs.
 */

/** Nothing is guessed in a check, which must not be fooled, nor in a notice or on a practice site. */
export function repairRules(visit: Visit): RepairRules | undefined {
  const { machine, thread } = visit;
  const { plan, state } = machine;
  const node = nodeOf(visit);
  if (node.kind !== 'do' || !node.targets || state.facts.realm !== undefined) return undefined;
  if (enclosingCheck(machine, thread) || isInNotice(machine, thread)) return undefined;
  const hasReference = node.targets.spots.some(({ reference }) => reference);
  return {
    ...node.targets,
    workflow: plan.id,
    file: node.source.file,
    name: node.name,
    files: hasReference ? [...new Set(plan.nodes.map(({ source }) => source.file))] : undefined,
    isDryRun: state.facts.dryRun || undefined,
    approved: state.repairs?.approved.map(({ id }) => id),
    rejected: state.repairs?.rejected,
  };
}

/** Gives the step the targets that have been approved. A retry compiles the repaired file, and so finds the same input. */
export function applyRepairs(visit: Visit, activity: ActivityVisit): void {
  const node = nodeOf(visit);
  const approved = visit.machine.state.repairs?.approved;
  if (!approved || node.kind !== 'do') return;
  for (const { origin, from, to } of approved) {
    for (const spot of node.targets?.spots.filter((each) => originOf(node, each) === origin) ?? []) {
      activity.input = replaced(activity.input, ['actions', spot.action - 1, ...spot.key], from, to);
    }
  }
  visit.frame.input = activity.input;
}

/** Is the same for the targets that one entry of a file holds. */
function originOf({ source, targets }: DoNode, { action, key, reference }: TargetSpot): string {
  if (reference?.[0] === 'steps') return JSON.stringify(reference.slice(2));
  return JSON.stringify([source.file, reference ?? [targets?.path, action, key]]);
}

function replaced(value: Value, [first, ...rest]: (string | number)[], from: Value, to: Value): Value {
  if (first === undefined) return spelling(value) === spelling(from) ? to : value;
  if (Array.isArray(value)) return value.map((item, at) => (at === first ? replaced(item, rest, from, to) : item));
  const inner = isMap(value) ? value[first] : undefined;
  return isMap(value) && inner !== undefined ? { ...value, [first]: replaced(inner, rest, from, to) } : value;
}

/** The order of a map's keys does not count. */
const spelling = (value: Value) =>
  JSON.stringify(value, (_, part) => (isMap(part) ? Object.fromEntries(Object.entries(part).sort()) : part));

/** Threads that have made the same guess share one item. @param node The step that guessed. */
export function awaitRepair(visit: Visit, repair: Repair, node = visit.frame.node): Move {
  const { machine, thread, frame } = visit;
  frame.repairing = { repair, node };
  const item =
    inboxOf(machine).find((each) => each.repair?.id === repair.id) ??
    inboxItem(visit, nextId(thread), { kind: 'repair', ...wordingOfRepair(repair), repair });
  return { wait: { kind: 'person', item } };
}

export function afterRepairAnswer(visit: Visit, reply: Reply): Move {
  const { machine, frame } = visit;
  const { repairing } = frame;
  frame.repairing = undefined;
  const node = machine.plan.nodes[repairing?.node ?? -1];
  if (!repairing || node?.kind !== 'do') throw new Error(`Step ${frame.path} got a stray answer.`);
  const { changes } = repairing.repair;
  machine.state.repairs ??= { approved: [], rejected: [] };
  const { approved, rejected } = machine.state.repairs;
  if (reply.kind !== 'person' || reply.answer.kind !== 'approve') {
    rejected.push(...changes.map(({ id }) => id));
    const message = `The site has changed, and the repair was rejected.\n${wordingOfRepair(repairing.repair).text}`;
    return { exit: { kind: 'error', message, permanent: true } };
  }
  approved.push(...changes.map(({ id, spot, from, to }) => ({ id, origin: originOf(node, spot), from, to })));
  log(visit, 'note', 'The repair was approved.');
  return { restart: true };
}

/** Notes the guesses that have led the tab to the page where a browser step has just succeeded. */
export function noteGuessedPage({ machine, frame }: Visit, node: DoNode, { repair, onlyRead }: StepResult): void {
  const { state } = machine;
  const { activity, platform } = node;
  if (activity !== 'browser' || platform === undefined) return;
  if (opensFirst(frame.activity?.input)) delete state.guessedPages?.[platform];
  if (repair && state.facts.dryRun) state.leftOut = true;
  else if (repair) {
    const earlier = openGuesses(machine, platform).filter((guessed) => guessed.repair.id !== repair.id);
    state.guessedPages = { ...state.guessedPages, [platform]: [...earlier, { repair, node: frame.node }] };
  }
  if (openGuesses(machine, platform).length > 0 && (onlyRead || !isLasting(node))) frame.restsOnGuess = true;
}

/** A step that would give input to such a page waits for each repair first, or a guess would decide what is sent. */
export function awaitGuessedPage(visit: Visit, node: DoNode): Move | undefined {
  const { machine, frame } = visit;
  const guesses = openGuesses(machine, node.platform ?? '');
  const givesInput = node.activity === 'browser' && (hasEffect(node) || node.clicksAround);
  if (!guesses[0] || !givesInput || opensFirst(frame.activity?.input)) return undefined;
  const changes = guesses.flatMap(({ repair }) => repair.changes);
  if (!changes.some(({ id }) => machine.state.repairs?.rejected.includes(id))) {
    return awaitRepair(visit, { ...guesses[0].repair, isLeft: undefined }, guesses[0].node);
  }
  return { exit: { kind: 'error', message: 'It would act on a page that a rejected guess led to.', permanent: true } };
}

const openGuesses = (machine: Machine, platform: string) =>
  machine.state.guessedPages?.[platform]?.filter(({ repair }) => !isApproved(machine, repair)) ?? [];

const isApproved = ({ state }: Machine, { changes }: Repair) =>
  changes.every(({ id }) => state.repairs?.approved.some((change) => change.id === id));

function opensFirst(input: Value | undefined): boolean {
  const actions = isMap(input) && Array.isArray(input.actions) ? input.actions.filter(isMap) : [];
  return 'open' in (actions.find((action) => action.if !== false) ?? {});
}
