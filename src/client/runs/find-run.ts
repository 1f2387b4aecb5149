import type { WorkflowExecutionDescription } from '@temporalio/client';
import { describeIfExists } from '../../project/temporal/keepers.ts';
import type { Temporal } from '../../project/temporal/temporal.ts';
import { PawlError } from '../../protocol/errors.ts';
import { INTERNAL_PREFIX } from '../../protocol/names.ts';

/** Temporal refuses to look for a longer workflow id. */
export const MAX_RUN_ID_BYTES = 1000;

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
