import { applyDefinitionChange, isOpenRun } from '../../plan/keepers/definition-transitions.ts';
import type { RunFacts } from '../../plan/machine/state.ts';
import type { Plan } from '../../plan/plan.ts';
import { isLasting, loopOf } from '../../plan/walk.ts';
import {
  changeDefinition,
  changeDefinitionTogether,
  readDefinitionState,
  recordMissedFinishes,
} from '../../project/temporal/definition-state.ts';
import { readKey } from '../../project/temporal/ledger.ts';
import { describeRun, readRunMemo } from '../../project/temporal/run-outcome.ts';
import type { Temporal } from '../../project/temporal/temporal.ts';
import { lostValueIn } from '../../project/temporal/values/shelf.ts';
import { type DefinitionMemo, type OpenRun, type Previous, stoppedWords } from '../../protocol/definition.ts';
import { resolveCommand } from '../../protocol/key-ref.ts';
import { ANY_OCCASION, type KeyEntry } from '../../protocol/ledger.ts';
import type { Refusal } from '../../protocol/run.ts';
import { shellCommand } from '../../protocol/shell-command.ts';
import { examineRun } from './closed-run.ts';

/** A run that is admitted at once looks at only this many other open runs, so that a thousand starts stay cheap. */
const LATEST_RUNS = 10;

export interface Applicant {
  id: string;
  run: OpenRun;
  mirrored: boolean;
  /** Absent if the definition is broken. */
  plan?: Plan;
  /** Set for a start by hand: the hash of its config and input, by which it is known to repeat an earlier run. */
  repeats?: string;
  /** Set for a retry: the first run of its line, under whose name its keys are stored. */
  origin?: string;
}

type Admitted = { previous?: Previous } & Pick<RunFacts, 'waitingItems'>;

/** Counts a run among its definition's open runs, unless `concurrency`, a stop or an unknown effect refuses it. */
export async function admit(temporal: Temporal, applicant: Applicant): Promise<Admitted | { refused: Refusal }> {
  const { id, run, mirrored, plan } = applicant;
  const concurrency = plan?.concurrency ?? null;
  const ask = (idle?: string[]) =>
    changeDefinitionTogether(temporal, id, { kind: 'admit', run, concurrency, mirrored, idle });
  let { memo, previous } = await ask();
  if (memo.stopped && !isOpenRun(memo, run)) return { refused: noPlace(id, memo) };

  const others = memo.running.filter(({ chain }) => chain !== run.chain);
  const caresForOthers = plan?.nodes.some((node) => isLasting(node) || loopOf(node)?.dedup);
  const watched = isOpenRun(memo, run) ? (caresForOthers ? others.slice(-LATEST_RUNS) : []) : others;
  const { closed, idle, waitingItems } = await survey(temporal, watched);
  const finishes = await recordMissedFinishes(temporal, id, closed);
  if (isOpenRun(memo, run)) memo = finishes.reduce(applyDefinitionChange, memo);
  else if (closed.length + idle.length > 0) ({ memo, previous } = await ask(idle));
  if (!isOpenRun(memo, run)) return { refused: noPlace(id, memo) };

  for (const terminated of memo.unexamined ?? []) memo = await examineRun(temporal, id, terminated);
  const refused = await heldBack(temporal, applicant, memo);
  if (!refused) return { previous, waitingItems };
  await changeDefinition(temporal, id, { kind: 'withdraw', run });
  return { refused };
}

/** What `admit` would refuse the run for. It changes no history, so a queued run can ask as often as it likes. */
export async function foreseeRefusal(temporal: Temporal, applicant: Omit<Applicant, 'mirrored'>) {
  const { id, run, plan } = applicant;
  const memo = await readDefinitionState(temporal, id);
  const { idle } = await survey(temporal, memo.running);
  const change = { kind: 'admit', run, concurrency: plan?.concurrency ?? null, mirrored: false, idle } as const;
  return isOpenRun(applyDefinitionChange(memo, change), run) ? heldBack(temporal, applicant, memo) : noPlace(id, memo);
}

async function survey(temporal: Temporal, runs: OpenRun[]) {
  const described = await Promise.all(runs.map(async (run) => ({ run, state: await describeRun(temporal, run) })));
  const closed: OpenRun[] = [];
  const idle: string[] = [];
  const waitingItems: Record<string, number> = {};
  for (const { run, state } of described) {
    const waiting = readRunMemo(state).waitingItems;
    if (state?.status.name !== 'RUNNING') closed.push(run);
    else if (waiting) {
      idle.push(run.chain);
      for (const [loop, count] of Object.entries(waiting)) waitingItems[loop] = (waitingItems[loop] ?? 0) + count;
    }
  }
  return { closed, idle, waitingItems };
}

/** Refuses a start that would repeat a run whose effect is unknown. That run's key would not stop a new run. */
async function heldBack(temporal: Temporal, applicant: Omit<Applicant, 'mirrored'>, { unsettled }: DefinitionMemo) {
  const { id, run, repeats, origin } = applicant;
  if (run.dryRun) return undefined;
  const holds = repeats === undefined ? [ANY_OCCASION] : [ANY_OCCASION, repeats];
  for (const ref of unsettled.filter(({ path, key }) => path !== undefined && key !== origin)) {
    const entry = await readKey(temporal, ref).catch((error) =>
      lostValueIn(error) ? undefined : Promise.reject(error),
    );
    if (entry?.state === 'unknown' && holds.includes(entry.hold?.occasion ?? '')) return unknownAhead(id, entry);
  }
  return undefined;
}

function unknownAhead(id: string, { ref, hold }: KeyEntry & { state: 'unknown' }): Refusal {
  const [done, notDone] = [resolveCommand(ref, '--done', '--retry'), resolveCommand(ref, '--not-done', '--retry')];
  const message = [
    `"${id}" was not started: it is unknown whether step "${hold?.step}" of run ${hold?.owner.runId} acted, and a new run would do it again.`,
    `Look, then settle it: \`${done}\` goes on past it, and \`${notDone}\` runs it again.`,
    'Once it is settled, a new run starts from the top and does every step anew.',
  ].join(' ');
  return { code: 'refused', message };
}

function noPlace(id: string, { stopped, running }: DefinitionMemo): Refusal {
  if (stopped) return { code: 'stopped', message: stoppedWords(id) };
  const wait = shellCommand('pawl', 'wait', running[0]?.runId ?? '');
  const count = running.length === 1 ? 'is already running' : `already has ${running.length} runs open`;
  const advice = `Follow it with \`${wait}\`, or stop it.`;
  return { code: 'busy', message: `"${id}" ${count}, which is all that its "concurrency" allows. ${advice}` };
}
