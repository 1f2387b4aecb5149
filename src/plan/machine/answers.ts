import { isMap, type Value } from '../../protocol/value.ts';
import { fingerprintOf, givenTo } from './memory.ts';
import { enclosingCheck, enclosingClaim, isLoggingIn, labelInItem, log, type Visit } from './threads.ts';

/*
 * A later run goes through an item that was left halfway again. If that item has posted, or may have, the run must
 * go on with the text that was sent, not with a fresh draft, and must not trouble a person twice. So an item keeps
 * what models and people answered, and its key stores those answers that led up to an effect.
 */

export function remember(visit: Visit, asked: string | null, value: Value): void {
  const { machine, thread, frame } = visit;
  const claim = enclosingClaim(machine, thread);
  if (!claim || enclosingCheck(machine, thread)?.look || isLoggingIn(machine, thread)) return;
  const given = frame.input === undefined ? null : fingerprintOf(machine, givenTo(visit));
  claim.answers[labelInItem(visit)] = { asked, value, given };
}

/** An approval that is kept as a draft is left out, since it may have to go back to the inbox. */
export function pinAnswers(visit: Visit): void {
  const claim = enclosingClaim(visit.machine, visit.thread);
  if (!claim) return;
  const answers = Object.entries(claim.answers).filter(([step]) => !Object.hasOwn(claim.drafts ?? {}, step));
  claim.pinned = { ...claim.pinned, ...Object.fromEntries(answers) };
}

export function recall(visit: Visit, asked: string | null): { value: Value } | undefined {
  const { machine, thread } = visit;
  const earlier = enclosingClaim(machine, thread)?.pinned?.[labelInItem(visit)];
  if (!isMap(earlier) || earlier.asked !== asked || enclosingCheck(machine, thread)?.look) return undefined;
  log(visit, 'skipped', 'answered before');
  return { value: earlier.value ?? null };
}
