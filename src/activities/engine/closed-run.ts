import { inherit } from '../../plan/machine/reuse.ts';
import type { Inheritance } from '../../plan/machine/state.ts';
import type { Plan } from '../../plan/plan.ts';
import { changeDefinition } from '../../project/temporal/definition-state.ts';
import { changeKey, readKey } from '../../project/temporal/ledger.ts';
import { isDisconnection, isOutage } from '../../project/temporal/outage.ts';
import { answeringExecutions, describeRun, executionsOf, readRunMemo } from '../../project/temporal/run-outcome.ts';
import type { Temporal } from '../../project/temporal/temporal.ts';
import type { DefinitionMemo } from '../../protocol/definition.ts';
import { messageOf, PawlError } from '../../protocol/errors.ts';
import type { KeyRef } from '../../protocol/key-ref.ts';
import { LEFT_BEHIND_QUERY, type LeftBehind } from '../../protocol/ledger.ts';
import { HANDOVER_QUERY, type Handover, type RetryRequest, type Work } from '../../protocol/retry.ts';
import { type RunRef, runKeyOf } from '../../protocol/run-ref.ts';

export async function examineRun(temporal: Temporal, id: string, run: RunRef): Promise<DefinitionMemo> {
  const unsettled = await recordLeftBehind(temporal, run);
  return (await changeDefinition(temporal, id, { kind: 'examined', run, unsettled })).memo;
}

/** Tells the ledger what a closed run knew and had not told it. Yields the keys that this may have made unknown. */
export async function recordLeftBehind(temporal: Temporal, run: RunRef): Promise<KeyRef[]> {
  const updates = await askRun(temporal, run).catch((error: unknown): LeftBehind => {
    if (isOutage(error) || isDisconnection(error)) throw error;
    // A run that can never be read must not bar its workflow for good.
    console.error(`Cannot tell what run ${run.runId} was doing when it ended: ${messageOf(error)}`);
    return [];
  });
  for (const { ref, change } of updates) await changeKey(temporal, ref, change);
  return updates.map(({ ref }) => ref).filter(({ kind }) => kind === 'once');
}

async function askRun(temporal: Temporal, run: RunRef): Promise<LeftBehind> {
  if (!(await describeRun(temporal, run))) return [];
  const last = answeringExecutions(await executionsOf(temporal, run.runId)).at(-1);
  return temporal.client.workflow.getHandle(run.runId, last).query<LeftBehind>(LEFT_BEHIND_QUERY);
}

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
