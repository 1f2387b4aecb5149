import { inherit } from '../../plan/machine/reuse.ts';
import type { Inheritance } from '../../plan/machine/state.ts';
import type { Plan } from '../../plan/plan.ts';
import { readKey } from '../../project/temporal/ledger.ts';
import { answeringExecutions, executionsOf } from '../../project/temporal/run-executions.ts';
import { readRunMemo } from '../../project/temporal/run-outcome.ts';
import type { Temporal } from '../../project/temporal/temporal.ts';
import { PawlError } from '../../protocol/errors.ts';
import type { KeyRef } from '../../protocol/key-ref.ts';
import { HANDOVER_QUERY, type Handover, type RetryRequest, type Work } from '../../protocol/retry.ts';
import { runKeyOf } from '../../protocol/run-ref.ts';
import { recordLeftBehind } from './closed-run.ts';

/** Asks the earlier run, in Temporal, for the finished work and the keys that its retry takes over. */
export async function takeOver(
  temporal: Temporal,
  plan: Plan,
  { runId, from }: RetryRequest,
): Promise<{ origin: string; inheritance: Inheritance }> {
  const history = await executionsOf(temporal, runId);
  const { latest, executions } = history;
  if (latest.type !== plan.id) throw new PawlError('usage', `Run ${runId} is not one of "${plan.id}".`);
  if (latest.status.name === 'RUNNING') throw new PawlError('busy', `Run ${runId} is still open. Stop it first.`);
  const run = { runId, chain: executions[0] ?? '' };
  await recordLeftBehind(temporal, run);

  const work: Work[] = [];
  let last: Handover = { work, cutOff: [] };
  const answering = answeringExecutions(history);
  for (const id of answering) {
    const handle = temporal.client.workflow.getHandle(runId, id);
    last = await handle.query<Handover, [boolean]>(HANDOVER_QUERY, id === answering.at(-1));
    if (last.instead) return takeOver(temporal, plan, { runId: last.instead.runId, from: from ?? last.instead.from });
    for (const done of last.work) work.push(...(await asItStands(temporal, done)));
  }
  if (from !== undefined) requireStep(plan, from, [...work.map(({ step }) => step), ...last.cutOff]);
  const unknown = await stillUnknown(
    temporal,
    work.flatMap((done) => ('key' in done ? [done.key] : [])),
  );
  return {
    origin: readRunMemo(latest).origin ?? runKeyOf(run),
    inheritance: inherit(plan, { ...last, work, unknown }, from),
  };
}

/** Updates finished work from the ledger: a key that is free is left out, and a doubt that was settled is cleared. */
async function asItStands(temporal: Temporal, done: Work): Promise<Work[]> {
  if ('key' in done) return (await readKey(temporal, done.key)).state === 'free' ? [] : [done];
  if (!('value' in done) || !done.doubtKeys) return [done];
  const isOpen = (await stillUnknown(temporal, done.doubtKeys)).length > 0;
  return [isOpen ? done : { ...done, doubt: undefined, doubtKeys: undefined }];
}

async function stillUnknown(temporal: Temporal, refs: KeyRef[]): Promise<KeyRef[]> {
  const unknown: KeyRef[] = [];
  for (const ref of refs) if ((await readKey(temporal, ref)).state === 'unknown') unknown.push(ref);
  return unknown;
}

/** Checks that `--from` names a step. A plan may grow as it runs, so the earlier run's labels count too. */
function requireStep(plan: Plan, from: string, labels: string[]): void {
  const namesIn = (label: string) => label.replace(/\[.*?\]|~\d+/g, '').split('.');
  const planned = plan.nodes.filter(({ plumbing }) => !plumbing).map(({ name }) => name);
  const known = new Set([...planned, ...labels.flatMap(namesIn)]);
  if (known.has(from) || known.has(namesIn(from).at(-1) ?? '')) return;
  const some = [...new Set(planned)].slice(0, 30).join(', ');
  throw new PawlError(
    'usage',
    `"${plan.id}" has no step "${from}". Give a label from the run's log, or one of: ${some}.`,
  );
}
