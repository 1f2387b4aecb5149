import { displayKey, resolveCommand } from '../../protocol/key-ref.ts';
import type { KeyEntry } from '../../protocol/ledger.ts';
import type { UnknownEffect } from '../types.ts';

export function toUnknownEffect({ ref, words, reason, at, hold }: KeyEntry & { state: 'unknown' }): UnknownEffect {
  return {
    store: ref.store,
    key: displayKey(ref),
    ...(words && { words }),
    reason,
    since: new Date(at).toISOString(),
    ...(hold && { runId: hold.owner.runId, step: hold.step }),
    commands: { done: resolveCommand(ref, '--done'), notDone: resolveCommand(ref, '--not-done') },
  };
}
