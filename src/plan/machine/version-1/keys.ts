import type { KeyRef } from '../../../protocol/key-ref.ts';
import type { KeyEntry } from '../../../protocol/ledger.ts';
import type { Work } from '../../../protocol/retry.ts';
import { shellCommand } from '../../../protocol/shell-command.ts';
import { fingerprintOf, givenTo } from '../memory.ts';
import type { Machine, Move } from '../state.ts';
import { addTrouble, enclosingClaim, isShielded, keepItemOpen, log, type Visit, warn } from '../threads.ts';

/* Which key a step has under a plan of version 1. Runs that began on 0.1.0 replay through this, so it may not change. */

/** An executor or `claude` that was cut off. It got no key. */
export function cutOffWithoutKey(visit: Visit, cause: string): Move {
  const message = `Step "${visit.frame.path}" was cut off and may have acted, so it was not run again. ${cause} Look at what it did before the next run, which starts it afresh.`;
  addTrouble(visit, { reason: 'unknown-effect', message });
  keepItemOpen(visit, 'undone');
  log(visit, 'failed', message);
  return { exit: { kind: 'unknown', message } };
}

/** In a retry, a `once` step took the key of any earlier one with its input, or else of the one with its label. */
export function keyOfSameInput(visit: Visit, own: KeyRef): KeyRef | undefined {
  const { machine, thread, frame } = visit;
  const { inheritance } = machine.state;
  if (!inheritance || isShielded(machine, thread) || enclosingClaim(machine, thread)) return undefined;
  const fingerprint = fingerprintOf(machine, givenTo(visit));
  const isMoved = (work: Work) => work.fingerprint === fingerprint && 'key' in work && work.key.path !== undefined;
  const moved = () => (own.path === undefined ? undefined : Object.values(inheritance.work).find(isMoved));
  const earlier = inheritance.work[`${fingerprint}/${frame.path}`] ?? moved();
  if (earlier && 'key' in earlier) {
    delete inheritance.work[`${fingerprint}/${earlier.step}`];
    return earlier.key;
  }
  const edited = own.path === undefined ? undefined : inheritance.acted?.[`/${frame.path}`];
  if (edited) warn(machine, `Step "${frame.path}" has another input now, but is "once" and was not run again.`);
  return edited;
}

/** The ledger may answer for a key with the rounded or misread one that 0.1.0 stored, which several items can share. */
export function warnIfFormerKey(machine: Machine, key: string, { ref }: KeyEntry): void {
  if (ref.key === key) return;
  const forget = shellCommand('pawl', 'ledger', 'forget', ref.store, ref.key);
  warn(
    machine,
    `"${key}" is held back by the key that 0.1.0 stored as "${ref.key}". If that was another item, use \`${forget}\`.`,
  );
}
