import { including } from '../plan/keepers/key-transitions.ts';
import { leftRepairs } from '../project/catalog/repairs/repair-records.ts';
import { readTargets } from '../project/chrome/browser-targets.ts';
import { environmentOf } from '../project/folder/dot-env.ts';
import type { Project } from '../project/folder/project.ts';
import { toWorkflowState } from '../project/folder/state-file.ts';
import { listDefinitionMemos, readDefinitionState } from '../project/temporal/definition-state.ts';
import { listQueues } from '../project/temporal/events.ts';
import { readLease } from '../project/temporal/leases.ts';
import { readKey } from '../project/temporal/ledger.ts';
import { awaitRecord, readRunMemo } from '../project/temporal/run-outcome.ts';
import type { Temporal } from '../project/temporal/temporal.ts';
import { type DefinitionMemo, NEVER_RUN, type OpenRun } from '../protocol/definition.ts';
import { ignoring, PawlError } from '../protocol/errors.ts';
import type { KeyRef } from '../protocol/key-ref.ts';
import { unawaited } from '../protocol/repair.ts';
import { endedInDoubt, type RunRecord } from '../protocol/run.ts';
import { describeAll, describeEntry } from './definitions/definitions.ts';
import { toUnknownEffect } from './doubts/unknown-effect.ts';
import { inBatches } from './in-batches.ts';
import { withOutcomes } from './inbox/repairs.ts';
import { findRun, findWorkflow, isOpen } from './runs/find-run.ts';
import { queryProgress } from './runs/watch-run.ts';
import type { Session } from './session.ts';
import { NO_TRIGGERS, readTriggers } from './triggers/triggers.ts';
import type { BrowserQueue, DefinitionInfo, OpenRunStatus, UnknownEffect, WorkflowStatus } from './types.ts';

/** A query can make the worker replay the run, so only this many runs of a workflow are asked what they do. */
const MAX_QUERIED_RUNS = 10;
/** A person may have dealt with an event by hand, which pawl cannot see. */
const FAILED_EVENT_SHOWN_MS = 7 * 86_400_000;

/**
 * A cheaper way to list, for a page that asks every few seconds. An idle workflow costs no call of its own, so its
 * state may be a moment old, and no run is asked what it does.
 */
export interface Glance {
  /** The ids of the workflows whose state must be up to date even so. */
  except: Set<string>;
}

/** Every definition, then each workflow without a file that has an open or queued run or an unknown effect. */
export function listStatuses(session: Session, glance?: Glance): Promise<WorkflowStatus[]> {
  const { project } = session;
  const infos = new Map(describeAll(project).map((info) => [info.id, info]));
  return session.look(async (temporal) => {
    if (!temporal) return [...infos.values()].map(neverRun);
    const [listed, shared, current] = await Promise.all([
      listDefinitionMemos(temporal),
      readShared(project, temporal),
      // Only a glance needs the list to tell which states to read.
      readStates(temporal, glance ? [] : [...infos.keys()]),
    ]);
    const all = [
      ...infos.values(),
      ...[...new Set([...listed.keys(), ...shared.queues.keys()])].filter((id) => !infos.has(id)).map(withoutFile),
    ];
    const statuses = await inBatches(all, async (info) => {
      const memo = listed.get(info.id) ?? NEVER_RUN;
      const suffices = glance && !glance.except.has(info.id) && memo.running.length === 0;
      const state = suffices ? memo : (current.get(info.id) ?? (await readDefinitionState(temporal, info.id)));
      return readStatus(temporal, info, state, shared, glance ? 0 : MAX_QUERIED_RUNS);
    });
    return statuses.filter(
      ({ id, file, running, queue, unknownEffects }) =>
        file || shared.triggersOf(id).keptRunning || running.length || queue || unknownEffects.length,
    );
  });
}

async function readStates(temporal: Temporal, ids: string[]): Promise<Map<string, DefinitionMemo>> {
  return new Map(await inBatches(ids, async (id) => [id, await readDefinitionState(temporal, id)]));
}

export async function statusOf(session: Session, workflow: string): Promise<WorkflowStatus> {
  const { project } = session;
  const { id, entry } = await findWorkflow(session, workflow);
  const info = entry ? describeEntry(project, entry) : withoutFile(id);
  return session.look(async (temporal) => {
    if (!temporal) return neverRun(info);
    const [memo, shared] = await Promise.all([readDefinitionState(temporal, id), readShared(project, temporal)]);
    return readStatus(temporal, info, memo, shared, MAX_QUERIED_RUNS);
  });
}

export async function readHistory(session: Session, workflow: string): Promise<RunRecord[]> {
  const { id } = await findWorkflow(session, workflow);
  return session.look(async (temporal) => {
    if (!temporal) return [];
    const { history } = await readDefinitionState(temporal, id);
    return inBatches(history, async (listed) => {
      // The run may have passed retention, or its id may have been used again since.
      const run = listed.outputOmitted && (await findRun(temporal, listed.runId));
      const whole = run && !isOpen(run) ? await awaitRecord(temporal, listed.runId).catch(unlessPawlError) : undefined;
      const { outputOmitted: _, ...record } = listed;
      return whole?.finishedAt === listed.finishedAt ? { ...record, output: whole.output } : listed;
    });
  });
}

const unlessPawlError = ignoring(PawlError);

function withoutFile(id: string): DefinitionInfo {
  return { id, name: id, hidden: false, file: null, definition: null, broken: false, problems: [] };
}

function neverRun(info: DefinitionInfo): WorkflowStatus {
  const state = toWorkflowState(NEVER_RUN);
  return { ...info, state, running: [], ...NO_TRIGGERS, browsers: [], unknownEffects: [] };
}

/** What is read once for all workflows. */
async function readShared(project: Project, temporal: Temporal) {
  const [browsers, triggersOf, queues] = await Promise.all([
    readBrowserQueues(project, temporal),
    readTriggers(temporal),
    listQueues(temporal),
  ]);
  return { browsers, triggersOf, queues, left: leftRepairs(project).map(withOutcomes) };
}

async function readStatus(
  temporal: Temporal,
  info: DefinitionInfo,
  memo: DefinitionMemo,
  { browsers, triggersOf, queues, left }: Awaited<ReturnType<typeof readShared>>,
  runsToQuery: number,
): Promise<WorkflowStatus> {
  const queried = new Set(memo.running.slice(0, runsToQuery));
  const runIds = new Set(memo.running.map(({ runId }) => runId));
  const state = toWorkflowState(memo);
  const { fields, keptRunning } = triggersOf(info.id);
  const open = await inBatches(memo.running, (run) => readOpenRun(temporal, run, queried.has(run)));
  const waiting = open.flatMap(({ status }) => status.inbox);
  const repairs = unawaited(left, waiting).filter(({ workflow }) => workflow === info.id);
  const failedEvents = (memo.failedEvents ?? [])
    .filter(({ finishedAt }) => Date.now() - Date.parse(finishedAt) < FAILED_EVENT_SHOWN_MS)
    .map(({ runId }) => runId);
  const unknownEffects = await readUnknownEffects(
    temporal,
    open.map(({ unsettled }) => unsettled).reduce(including, memo.unsettled),
  );
  const { lastRun } = state;
  return {
    ...info,
    ...(lastRun && endedInDoubt(lastRun) && unknownEffects.length === 0 && { settledRun: lastRun.runId }),
    ...(failedEvents.length > 0 && { failedEvents }),
    ...(repairs.length > 0 && { repairs }),
    state: keptRunning && state.status === 'idle' ? { ...state, status: 'running' } : state,
    running: open.map(({ status }) => status),
    ...fields,
    ...(memo.stopped && { nextRunAt: null }),
    queue: queues.get(info.id),
    browsers: browsers.filter(({ holder, waiting }) => [holder, ...waiting].some((runId) => runIds.has(runId))),
    unknownEffects,
  };
}

async function readOpenRun(temporal: Temporal, open: OpenRun, query: boolean) {
  const { runId, startedAt, dryRun, practice, stopping } = open;
  const run = await findRun(temporal, runId);
  const { inbox = [], unsettled = [], waitingItems } = run && isOpen(run) ? readRunMemo(run) : {};
  const active = run && query && inbox.length === 0 ? (await queryProgress(temporal, run)).active : [];
  const waitsInItems = waitingItems && true;
  const status: OpenRunStatus = {
    runId,
    startedAt,
    dryRun,
    practice,
    stopping,
    active,
    inbox: inbox.map(withOutcomes),
    waitsInItems,
  };
  return { status, unsettled };
}

async function readBrowserQueues(project: Project, temporal: Temporal): Promise<BrowserQueue[]> {
  const lines = await inBatches(profilesOf(project), async (profile) => {
    const [first, ...rest] = await readLease(temporal, profile);
    return first ? [{ platform: first.platform, profile, holder: first.runId, waiting: rest.map((t) => t.runId) }] : [];
  });
  return lines.flat();
}

/** The targets' profiles. A broken list of targets gives none here: the definitions that need it report the problem. */
function profilesOf(project: Project): string[] {
  try {
    const targets = Object.values(readTargets(project, environmentOf(project)));
    return [...new Set(targets.map(({ profile }) => profile))];
  } catch (error) {
    return unlessPawlError(error) ?? [];
  }
}

export async function readUnknownEffects(temporal: Temporal, refs: KeyRef[]): Promise<UnknownEffect[]> {
  const entries = await inBatches(refs, (ref) => readKey(temporal, ref));
  return entries.flatMap((entry) => (entry.state === 'unknown' ? [toUnknownEffect(entry)] : []));
}
