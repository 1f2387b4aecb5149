import type { WorkflowExecutionDescription } from '@temporalio/client';
import type { CatalogEntry } from '../../project/catalog/catalog.ts';
import { readDefinitionState } from '../../project/temporal/definition-state.ts';
import { describeIfExists } from '../../project/temporal/keepers.ts';
import type { Temporal } from '../../project/temporal/temporal.ts';
import { PawlError } from '../../protocol/errors.ts';
import { INTERNAL_PREFIX } from '../../protocol/names.ts';
import { lookUpDefinition } from '../definitions/definitions.ts';
import type { Session } from '../session.ts';
import type { Identified } from '../types.ts';

/** Temporal refuses to look for a longer workflow id. */
const MAX_RUN_ID_BYTES = 1000;

export async function findRun(temporal: Temporal, runId: string): Promise<WorkflowExecutionDescription | undefined> {
  return mayBeRunId(runId) ? describeIfExists(temporal.client, runId) : undefined;
}

export function mayBeRunId(text: string): boolean {
  return text !== '' && !text.startsWith(INTERNAL_PREFIX) && Buffer.byteLength(text) <= MAX_RUN_ID_BYTES;
}

export async function requireRun(temporal: Temporal | undefined, runId: string): Promise<WorkflowExecutionDescription> {
  return (temporal && (await findRun(temporal, runId))) ?? noSuchRun(runId);
}

export function noSuchRun(runId: string): never {
  const form = runId.includes('/') ? '' : " A run's id is its workflow's id, a slash and more.";
  throw new PawlError(
    'not-found',
    `There is no run "${runId}".${form} \`pawl status\` and \`pawl history ID\` show run ids.`,
  );
}

export const isOpen = (run: WorkflowExecutionDescription) => run.status.name === 'RUNNING';

/** A workflow by id, alias or path. One that has run is still found by its id when its file is gone. */
export async function findWorkflow(session: Session, name: string): Promise<{ id: string; entry?: CatalogEntry }> {
  const entry = lookUpDefinition(session.project, name);
  if (!(entry instanceof PawlError)) return { id: entry.id, entry };
  if (Buffer.byteLength(name) > MAX_RUN_ID_BYTES / 2) throw entry;
  const memo = await session.look(async (temporal) => temporal && readDefinitionState(temporal, name));
  if (memo && (memo.running.length > 0 || memo.runCount > 0 || memo.stopped)) return { id: name };
  throw entry;
}

export async function identify(session: Session, name: string): Promise<Identified> {
  try {
    return { kind: 'workflow', id: (await findWorkflow(session, name)).id };
  } catch (error) {
    if (!(error instanceof PawlError && error.code === 'not-found')) throw error;
    const run = await session.look(async (temporal) => temporal && findRun(temporal, name));
    if (run) return { kind: 'run', id: run.type, runId: name };
    throw new PawlError('not-found', `${error.message} No run has that id either.`);
  }
}
