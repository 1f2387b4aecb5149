import type { Findings } from '../../protocol/definition.ts';
import type { StepOutcome } from '../step-outcome.ts';
import { hasEffect, loopOf } from '../walk.ts';
import type { Machine } from './state.ts';
import { isLoggingIn, nodeOf, type Visit } from './threads.ts';

/** Notes that a step may have changed something, unless it only logged in or fetched a `dedup` loop's list. */
export function noteEffect(visit: Visit, outcome: StepOutcome): void {
  const { machine, thread, frame } = visit;
  if (!hasEffect(nodeOf(visit)) || ('result' in outcome && outcome.result.onlyRead)) return;
  if (!machine.plan.listFetchers?.includes(frame.node) && !isLoggingIn(machine, thread)) machine.state.hasActed = true;
}

/** What a run that has ended came upon. Without `dedup`, a run cannot tell new from old, so any success is news. */
export function findingsOf({ plan, state }: Machine, isSuccess: boolean): Findings | undefined {
  if (state.facts.dryRun || state.facts.realm !== undefined) return undefined;
  if (!plan.nodes.some((node) => loopOf(node)?.dedup)) return isSuccess ? 'news' : undefined;
  if (state.hasFound) return 'news';
  // A plan from before `listFetchers` was run without noting what it did.
  return isSuccess && plan.listFetchers && !state.hasActed && state.warnings.length === 0 ? 'nothing' : undefined;
}
