import type { KeyEntry, KeyRef, Settlement } from '../../protocol/ledger.ts';
import { holdOf } from '../key-transitions.ts';
import type { Block } from '../plan.ts';
import type { Ending, Event, ItemClaim, Move } from './state.ts';
import type { Visit } from './threads.ts';

/** One item of an `each`: claims its `dedup` key, runs the steps, and settles the key by how they ended. */
export function item(visit: Visit, body: Block, event: Event): Move {
  const { machine, thread, frame } = visit;
  const { runId, chain, dryRun } = machine.state.facts;
  const dedup = frame.item?.claim;

  if (event.kind === 'block-ended') {
    const { ending } = event;
    const afterwards = 'exit' in ending && ending.exit.kind === 'return' ? { value: ending.exit.value } : ending;
    if (!thread.claim || dryRun) return afterwards;
    const { ref, token } = thread.claim;
    const to = settlement(visit, thread.claim, afterwards);
    return { wait: { kind: 'key', ref, change: { kind: 'settle', token, to } }, afterwards };
  }
  if (!dedup) return { enter: body };

  const ref: KeyRef = { kind: 'dedup', store: dedup.store, key: dedup.key };
  const token = `${chain}/${thread.id}`;
  const hold = (entry?: KeyEntry) => {
    const { generation = 0, halfway } = entry ?? {};
    const pathStart = thread.scope.path.length;
    thread.claim = {
      ref,
      token,
      generation,
      pathStart,
      answers: {},
      pinned: halfway?.answers,
      earlier: halfway && (halfway.inDoubt ? 'may-have-acted' : 'acted'),
    };
    return { enter: body };
  };
  if (dryRun) return hold();
  if (event.kind === 'reply' && event.reply.kind === 'key') {
    const { entry } = event.reply;
    return holdOf(entry)?.token === token ? hold(entry) : { exit: { kind: 'duplicate' } };
  }
  const claim = { kind: 'claim', hold: { owner: { runId, chain }, token, step: frame.path } } as const;
  return { wait: { kind: 'key', ref, change: claim } };
}

function settlement({ thread, frame }: Visit, claim: ItemClaim, ending: Ending): Settlement {
  const rememberMs = frame.item?.claim?.rememberMs;
  if ('value' in ending && !thread.unfinished) return { state: 'done', receipt: null, rememberMs };
  const inDoubt = thread.unfinished === 'unknown';
  const rejected = 'exit' in ending && ending.exit.kind === 'rejected' && ending.exit.forGood;
  if (rejected && !inDoubt) return { state: 'rejected', rememberMs };
  if (!claim.pinned && !inDoubt) return { state: 'free' };
  return {
    state: 'free',
    halfway: { answers: claim.pinned ?? {}, inDoubt: inDoubt || claim.earlier === 'may-have-acted' },
  };
}
