import { isMap, type Value } from '../../protocol/value.ts';
import { enclosingClaim, log, type Visit } from './threads.ts';

/*
 * A later run goes through an item that was left halfway again. If that item has posted, or may have, the run must
 * go on with the text that was sent, not with a fresh draft, and must not trouble a person twice. So an item keeps
 * what models and people answered, and its key stores those answers that led up to an effect.
 */

export function remember(visit: Visit, asked: string | null, value: Value): void {
  const claim = enclosingClaim(visit.machine, visit.thread);
  if (claim) claim.answers[visit.frame.path.slice(claim.pathStart)] = { asked, value };
}

export function pinAnswers(visit: Visit): void {
  const claim = enclosingClaim(visit.machine, visit.thread);
  if (claim) claim.pinned = { ...claim.pinned, ...claim.answers };
}

export function recall(visit: Visit, asked: string | null): { value: Value } | undefined {
  const claim = enclosingClaim(visit.machine, visit.thread);
  const earlier = claim?.pinned?.[visit.frame.path.slice(claim.pathStart)];
  if (!isMap(earlier) || earlier.asked !== asked) return undefined;
  log(visit, 'skipped', 'answered before');
  return { value: earlier.value ?? null };
}
