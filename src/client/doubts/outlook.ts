import type { Scene } from '../../plan/machine/state.ts';
import { readDefinitionMemo } from '../../project/temporal/definition-state.ts';
import { describeRun } from '../../project/temporal/run-outcome.ts';
import type { Temporal } from '../../project/temporal/temporal.ts';
import type { KeyRef } from '../../protocol/key-ref.ts';
import type { Hold } from '../../protocol/ledger.ts';
import { firstRunId } from '../../protocol/retry.ts';
import { runIdInKey } from '../../protocol/run-ref.ts';
import { shellCommand } from '../../protocol/shell-command.ts';
import { findRun, isOpen } from '../runs/find-run.ts';
import { latestRetry } from '../runs/start-run.ts';
import type { Outlook } from './types.ts';

/** Tells what each answer about an unknown key leads to, in its own run and in later ones. */
export async function outlookOf(
  temporal: Temporal,
  { ref, hold, scene }: { ref: KeyRef; hold?: Hold; scene?: Scene },
): Promise<Outlook> {
  const [laterIfDone, laterIfNot] = forLaterRuns(ref, hold);
  const saying = (ifDone: string, ifNotDone = ifDone) => ({
    ifDone: `${ifDone} ${laterIfDone}`,
    ifNotDone: `${ifNotDone} ${laterIfNot}`,
  });
  if (!hold) return saying('It was imported, so it has no run to go on with.');
  if (scene?.isAside) return saying('It was part of a notice or a login, which no retry goes back to.');
  if (!(await describeRun(temporal, hold.owner)))
    return saying('Temporal no longer has its run, so that cannot go on.');

  const retry = await latestRetry(temporal, hold.owner.runId);
  const obstacle = await obstacleTo(temporal, retry);
  const [ifDone, ifNotDone] = scene?.isPart
    ? ['does not make this call again', 'does not make this call again either, as the agent went on without it']
    : ['goes on past this step', 'does this step again'];
  const words = (what: string) => [`A retry of its run ${what}.`, obstacle].filter(Boolean).join(' ');
  return { ...saying(words(ifDone), words(ifNotDone)), ...(!obstacle && { retry }) };
}

/** What later runs do if it happened, and if it did not. */
export function forLaterRuns({ key, path }: KeyRef, hold: Hold | undefined): [string, string] {
  const firstRun = hold && firstRunId(hold.owner.runId);
  const isOfOneRun = path === undefined ? firstRun && key.includes(firstRun) : runIdInKey(key);
  if (isOfOneRun) {
    const anew = 'A new run starts from the top and does every step anew, this one too.';
    return [anew, anew];
  }
  return path === undefined
    ? ['No later run does it again under this key.', 'The next run that comes to this key does it.']
    : ['No later run does it again for this item.', 'The next run that finds this item does it.'];
}

async function obstacleTo(temporal: Temporal, runId: string): Promise<string | undefined> {
  const run = await findRun(temporal, runId);
  if (!run || isOpen(run)) return 'That run is still open, and can be retried once it has ended.';
  if ((await readDefinitionMemo(temporal, run.type)).stopped) {
    return `The workflow is stopped, so that needs \`${shellCommand('pawl', 'reset', run.type)}\` first.`;
  }
  return undefined;
}
