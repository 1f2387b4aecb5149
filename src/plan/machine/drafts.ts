import type { Draft } from '../../protocol/ledger.ts';
import { isMap, type Value } from '../../protocol/value.ts';
import { itemPrefixOf } from '../places.ts';
import { ANY_STEP } from '../plan.ts';
import { isRemote } from '../walk.ts';
import { fingerprintOf, fingerprintSansRun, givenTo } from './memory.ts';
import type { ItemClaim, Move } from './state.ts';
import { enclosingClaim, labelInItem, lineage, log, nodeOf, type Visit } from './threads.ts';
import { rootOf } from './values.ts';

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
  };
  claim.drafts = { ...claim.drafts, [label]: draft };
  claim.approvals = { ...claim.approvals, [label]: { feeds: nodeOf(visit).feeds } };
}

/** The draft that an earlier run left at this step. Unless it has an `objection`, it is taken over as approved. */
export function takeDraft(visit: Visit, shown: Shown): Draft | undefined {
  const claim = enclosingClaim(visit.machine, visit.thread);
  const label = labelInItem(visit);
  const draft = claim?.drafts && Object.hasOwn(claim.drafts, label) ? claim.drafts[label] : undefined;
  if (!claim || !draft) return undefined;
  if (isTooOld(visit, draft)) draft.objection ??= 'that was more than 7 days ago';
  if (draft.about !== aboutOf(visit, shown)) draft.objection ??= 'what it is about has changed';
  if (draft.objection !== undefined) return draft;
  claim.approvals = {
    ...claim.approvals,
    [label]: { feeds: nodeOf(visit).feeds, kept: { context: contextOf(visit) } },
  };
  log(visit, 'skipped', 'approved before, and not sent yet');
  return draft;
}

/** A model need not write, nor a person answer, again what a kept draft was made from. */
export function answerBehindDraft(visit: Visit): Move | undefined {
  const claim = enclosingClaim(visit.machine, visit.thread);
  const earlier = claim?.draftAnswers?.[labelInItem(visit)];
  if (!isMap(earlier) || earlier.given !== fingerprintOf(visit.machine, givenTo(visit))) return undefined;
  if (Object.values(claim?.drafts ?? {}).every((draft) => isTooOld(visit, draft))) return undefined;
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
    if (kept && !isSame) {
      draft.objection = `step "${label}" has another input now`;
      return { exit: { kind: 'reconsider' } };
    }
    draft.sends[label] = input;
  }
  return undefined;
}

/** The step has acted, so its drafts are history: the item's pinned answers keep them from here on. */
export function markSent(visit: Visit): void {
  const claim = enclosingClaim(visit.machine, visit.thread);
  // A script that only makes something of the text for a later step has not sent it.
  if (nodeOf(visit).feeds && !visit.frame.activity?.once && !isRemote(nodeOf(visit))) return;
  for (const { label } of draftsSentBy(visit)) {
    delete claim?.drafts?.[label];
    delete claim?.approvals?.[label];
  }
}

/** At the end of an item that is not done. True if a draft that it took over has failed to go out once more. */
export function objectToFailedDrafts({ drafts = {}, approvals = {}, setback }: ItemClaim): boolean {
  if (setback === undefined) return false;
  const failed = Object.entries(drafts).filter(([label]) => approvals[label]?.kept);
  for (const [, draft] of failed)
    draft.objection = `it could not be sent: ${setback.split('\n', 1)[0]?.replace(/\.$/, '')}`;
  return failed.length > 0;
}

function draftsSentBy(visit: Visit) {
  const claim = enclosingClaim(visit.machine, visit.thread);
  const { name } = nodeOf(visit);
  return Object.entries(claim?.approvals ?? {}).flatMap(([label, { feeds = [ANY_STEP], kept }]) => {
    const draft = claim?.drafts?.[label];
    const isFed =
      (feeds.includes(name) || feeds.includes(ANY_STEP)) && labelInItem(visit).startsWith(itemPrefixOf(label));
    return draft && isFed ? [{ label, draft, kept }] : [];
  });
}

const isTooOld = ({ machine }: Visit, { approvedAt }: Draft) => machine.state.now - approvedAt > KEPT_MS;

/** An approval whose text no step sends is a question, and its text is what it is about. */
const aboutOf = (visit: Visit, { text, about }: Shown) =>
  fingerprintSansRun(visit.machine, [about ?? null, nodeOf(visit).feeds ? null : text]);

function contextOf(visit: Visit): string {
  const { machine, thread } = visit;
  const scopes = lineage(machine, thread).flatMap(({ scope, stack }) => [scope, ...stack.map((at) => at.callerScope)]);
  const items = scopes.map((scope): Value => ({ ...scope?.names, index: null, error: null, self: null }));
  return fingerprintSansRun(machine, [items, rootOf(visit).config, machine.state.facts.input]);
}
