import { unlinkSync } from 'node:fs';
import { WorkflowNotFoundError } from '@temporalio/client';
import { pluginFiles } from '../project/catalog/plugins/plugin-files.ts';
import { statOf } from '../project/system/stat-of.ts';
import { changeDefinition, readDefinitionState } from '../project/temporal/definition-state.ts';
import { readQueue } from '../project/temporal/events.ts';
import { explaining, PawlError } from '../protocol/errors.ts';
import { INTERNAL_PREFIX } from '../protocol/names.ts';
import { STOP_SIGNAL } from '../protocol/run.ts';
import { shellCommand } from '../protocol/shell-command.ts';
import type { Value } from '../protocol/value.ts';
import { findEntry, isListed } from './definitions/definitions.ts';
import { findWorkflow, isOpen, requireRun } from './runs/find-run.ts';
import type { Session } from './session.ts';
import { keptRunningBy, stopTriggers } from './triggers/triggers.ts';
import type { StopOptions } from './types.ts';

export async function stopWorkflow(session: Session, workflow: string, { now = false }: StopOptions) {
  const { id, entry } = await findWorkflow(session, workflow);
  const change = { kind: 'stop', now, mirrored: entry?.traits.mirrorsState ?? false } as const;
  const { memo } = await session.use((temporal) => changeDefinition(temporal, id, change));
  await session.use((temporal) => stopTriggers(temporal, id, { now }));
  return { id, stopping: memo.running.map(({ runId }) => runId) };
}

export async function resetWorkflow(session: Session, workflow: string): Promise<{ id: string }> {
  const { id } = await findWorkflow(session, workflow);
  const memo = await session.look(async (temporal) => temporal && readDefinitionState(temporal, id));
  if (!memo?.stopped) throw new PawlError('refused', `"${id}" is not stopped, so there is nothing to reset.`);
  await session.use((temporal) => changeDefinition(temporal, id, { kind: 'reset' }));
  return { id };
}

export function stopRun(session: Session, runId: string, { now = false }: StopOptions): Promise<void> {
  return session.despiteStandby(async (session, isOnStandby) => {
    const run = isOnStandby && (await session.look((temporal) => requireRun(temporal, runId)));
    if (!run || !isOpen(run)) return signalRun(session, runId, STOP_SIGNAL, { now });
    // A signal would be read only after the standby, when the run's pending step has begun. So the run is terminated.
    await session.use(({ client }) => client.workflow.getHandle(runId).terminate('It was stopped while on standby.'));
  });
}

export async function signalRun(session: Session, runId: string, name: string, payload?: Value): Promise<void> {
  if (name === '' || name.startsWith(INTERNAL_PREFIX)) {
    throw new PawlError('usage', `"${name}" cannot name a signal. Use the name in the run's \`wait\` step.`);
  }
  const ended = new PawlError(
    'refused',
    `Run ${runId} has already ended, so "${name}" was not sent. \`${shellCommand('pawl', 'show', runId)}\` tells how.`,
  );
  if (!isOpen(await session.look((temporal) => requireRun(temporal, runId)))) throw ended;

  // The signal is sent outside `session.use`, which repeats its work after an outage and might send it twice.
  const handle = await session.use(async ({ client }) => client.workflow.getHandle(runId));
  await handle.signal(name, ...(payload === undefined ? [] : [payload])).catch((error) => {
    throw error instanceof WorkflowNotFoundError ? ended : error;
  });
}

export async function deleteDefinition(session: Session, workflow: string): Promise<{ id: string; file: string }> {
  const { id, file } = await requireDeletable(session, workflow);
  explaining(`Cannot delete ${file}`, () => unlinkSync(file));
  return { id, file };
}

export async function requireDeletable(session: Session, workflow: string): Promise<{ id: string; file: string }> {
  const entry = findEntry(session.project, workflow);
  const { id, file } = entry;
  if (!isListed(session.project, entry)) {
    throw new PawlError('usage', `${file} is not one of this project's definitions. \`pawl list\` shows them.`);
  }
  if (pluginFiles(session.project).some(({ path }) => path === file)) {
    throw new PawlError('usage', `"${id}" comes from the plugin ${file}, which may hold more. Edit or remove that.`);
  }
  if (statOf(file)?.isDirectory()) {
    throw new PawlError('usage', `"${id}" is the folder ${file}, which may hold more. Remove that yourself.`);
  }
  const memo = await session.look(async (temporal) => temporal && readDefinitionState(temporal, id));
  const open = memo?.running.map(({ runId }) => runId) ?? [];
  open.push(...(await session.look(async (temporal) => (temporal ? keptRunningBy(temporal, id) : []))));
  const { next } = (await session.look(async (temporal) => temporal && readQueue(temporal, id))) ?? {};
  if (next) {
    const advice = `Let them run, or drop each as with \`${shellCommand('pawl', 'stop', next)}\`.`;
    throw new PawlError('busy', `"${id}" still has events queued. ${advice}`);
  }
  if (open.length > 0) {
    const stop = shellCommand('pawl', 'stop', id);
    throw new PawlError('busy', `"${id}" is still running, as ${open.join(', ')}. Wait for it, or use \`${stop}\`.`);
  }
  return { id, file };
}
