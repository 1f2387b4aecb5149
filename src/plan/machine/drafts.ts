import type { Draft } from '../../protocol/ledger.ts';
import { isMap, type Value } from '../../protocol/value.ts';
import { itemPrefixOf } from '../places.ts';
import { ANY_STEP, type Sequel } from '../plan.ts';
import { isRemote } from '../walk.ts';
import { fingerprintOf, fingerprintSansRun, givenTo, steadyPartOf } from './memory.ts';
import type { ItemClaim, Move, StepErrorExit } from './state.ts';
import { enclosingClaim, isAfresh, labelInItem, lineage, log, nodeOf, type Visit } from './threads.ts';
import { rootOf, visibleSteps } from './values.ts';

/*
 * A text that a person has approved is not thrown away when its `dedup` item fails or is deferred. The item's key keeps
 * it, and the next run sends it unasked. It goes back to the inbox, with its edits, when the approval may no longer
 * hold: it is too old, it would now answer something else or go somewhere else, or it has failed to go out again.
 */

const KEPT_MS = 7 * 86_400_000;

/** What a person is shown. */
interface Shown {
  text: string;
  about?: string;
}

export function keepDraft(visit: Visit, shown: Shown, approved: string): void {
  const claim = enclosingClaim(visit.machine, visit.thread);
  if (!claim || visit.machine.plan.version === 1) return;
  const label = labelInItem(visit);
  const draft: Draft = {
    text: approved,
    edited: approved !== shown.text,
    approvedAt: visit.machine.state.now,
    about: aboutOf(visit, shown),
    context: contextOf(visit),
    sends: {},
    used: claim.drafts?.[label]?.used,
  };
  claim.drafts = { ...claim.drafts, [label]: draft };
  claim.approvals = { ...claim.approvals, [label]: { senders: sequelOf(visit).senders } };
}

/** The draft that an earlier run left at this step. Unless it has an `objection`, it is taken over as approved. */
export function takeDraft(visit: Visit, shown: Shown): Draft | undefined {
  const claim = enclosingClaim(visit.machine, visit.thread);
  const label = labelInItem(visit);
  const draft = claim?.drafts && Object.hasOwn(claim.drafts, label) ? claim.drafts[label] : undefined;
  if (!claim || !draft) return undefined;
  const lapse = lapseOf(visit, draft, shown);
  // A text that has gone out is needed as it was, to recognise its sends. It is asked for again only if one is left.
  if (!draft.used) draft.objection ??= lapse;
  if (draft.objection !== undefined) return draft;
  const kept = { context: contextOf(visit), lapse };
  claim.approvals = { ...claim.approvals, [label]: { senders: sequelOf(visit).senders, kept } };
  log(visit, 'skipped', 'approved before');
  return draft;
}

function lapseOf(visit: Visit, draft: Draft, shown: Shown): string | undefined {
  if (isAfresh(visit)) return 'the retry was told to do this step afresh';
  if (isTooOld(visit, draft)) return 'that was more than 7 days ago';
  return draft.about === aboutOf(visit, shown) ? undefined : 'what it is about has changed';
}

/** A model need not write, nor a person answer, again what a kept draft was made from. */
export function answerBehindDraft(visit: Visit): Move | undefined {
  const claim = enclosingClaim(visit.machine, visit.thread);
  const earlier = claim?.draftAnswers?.[labelInItem(visit)];
  if (!isMap(earlier) || earlier.given !== fingerprintOf(visit.machine, givenTo(visit))) return undefined;
  if (isAfresh(visit) || Object.values(claim?.drafts ?? {}).every((draft) => isTooOld(visit, draft))) return undefined;
  log(visit, 'skipped', 'answered before');
  return { value: earlier.value ?? null };
}

/** Ahead of a step with an effect. Yields the move that starts its item over, if it would not send what was approved. */
export function vetSend(visit: Visit): Move | undefined {
  const label = labelInItem(visit);
  for (const { draft, kept } of draftsSentBy(visit)) {
    const input = fingerprintSansRun(visit.machine, givenTo(visit));
    // If the earlier run never got this far, all that its input could have come from must be the same.
    const isSame = Object.hasOwn(draft.sends, label) ? draft.sends[label] === input : draft.context === kept?.context;
    if (kept && (kept.lapse || !isSame)) {
      draft.objection = kept.lapse ?? `step "${label}" has another input now`;
      return { exit: { kind: 'reconsider' } };
    }
    draft.sends[label] = input;
  }
  return undefined;
}

/** The step has acted, or may have. */
export function noteDraftsUsed(visit: Visit): void {
  for (const { draft } of draftsSentBy(visit)) draft.used = true;
}

/** At the step where an error arises. A site that is down or busy says nothing about the text. */
export function noteSetback(visit: Visit, claim: ItemClaim, { message, passing }: StepErrorExit): void {
  const node = nodeOf(visit);
  const isSend = isRemote(node) || (node.kind === 'do' && node.once);
  claim.setback = passing ? undefined : { message, sender: isSend ? node.name : undefined };
}

/** At the end of an item that is not done. True if a draft that it took over has failed to go out once more. */
export function objectToFailedDrafts({ drafts = {}, approvals = {}, setback }: ItemClaim): boolean {
  if (!setback) return false;
  const failed = Object.entries(drafts).filter(([label, { used }]) => {
    const { kept, senders = [] } = approvals[label] ?? {};
    return kept && (!used || senders.includes(setback.sender ?? ''));
  });
  const cause = setback.message.split('\n', 1)[0]?.replace(/\.$/, '');
  for (const [, draft] of failed) draft.objection = `it could not be sent: ${cause}`;
  return failed.length > 0;
}

/** An approval whose text no step is given stands for all that follows it in its item. */
function draftsSentBy(visit: Visit) {
  const claim = enclosingClaim(visit.machine, visit.thread);
  const { name } = nodeOf(visit);
  return Object.entries(claim?.approvals ?? {}).flatMap(([label, { senders, kept }]) => {
    const draft = claim?.drafts?.[label];
    const isSender = senders.length === 0 || senders.includes(name) || senders.includes(ANY_STEP);
    return draft && isSender && labelInItem(visit).startsWith(itemPrefixOf(label)) ? [{ label, draft, kept }] : [];
  });
}

function sequelOf(visit: Visit): Sequel {
  const node = nodeOf(visit);
  return (node.kind === 'wait' && node.sequel) || { senders: [], reads: [], digest: '' };
}

const isTooOld = ({ machine }: Visit, { approvedAt }: Draft) => machine.state.now - approvedAt > KEPT_MS;

/** An approval whose text no step sends is a question, and its text is what it is about. */
const aboutOf = (visit: Visit, { text, about }: Shown) =>
  fingerprintSansRun(visit.machine, [about ?? null, sequelOf(visit).senders.length > 0 ? null : text]);

function contextOf(visit: Visit): string {
  const { machine, thread } = visit;
  const scopes = lineage(machine, thread).flatMap(({ scope, stack }) => [scope, ...stack.map((at) => at.callerScope)]);
  const items = scopes.map((scope): Value => ({ ...scope?.names, index: null, error: null, self: null }));
  const { config, vars } = rootOf(visit);
  const { reads, digest } = sequelOf(visit);
  const values = reads.map(
    (name) => (name.startsWith('vars.') ? vars : visibleSteps(visit))[name.replace(/^\w+\./, '')] ?? null,
  );
  return fingerprintSansRun(machine, [items, config, machine.state.facts.input, values.map(steadyPartOf), digest]);
}
