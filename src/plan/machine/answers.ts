import { isMap, type Value } from '../../protocol/value.ts';
import { enclosingClaim, log, type Visit } from './threads.ts';

/*
 * A later run goes through an item with an unknown effect again, to reach that step's check. It must look for the text
 * that was sent, not for a fresh draft, and must not trouble a person twice. So an item keeps what models and people
 * answered, and its key stores that while the doubt lasts.
 */

export function remember(visit: Visit, asked: string | null, value: Value): void {
  const claim = enclosingClaim(visit.machine, visit.thread);
  if (claim) claim.answers[visit.frame.path.slice(claim.pathStart)] = { asked, value };
}

export function recall(visit: Visit, asked: string | null): { value: Value } | undefined {
  const claim = enclosingClaim(visit.machine, visit.thread);
  const earlier = claim?.resumed ? claim.answers[visit.frame.path.slice(claim.pathStart)] : undefined;
  if (!isMap(earlier) || earlier.asked !== asked) return undefined;
  log(visit, 'skipped', 'answered in an earlier run');
  return { value: earlier.value ?? null };
}
