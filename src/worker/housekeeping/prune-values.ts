import { type Client, isGrpcServiceError } from '@temporalio/client';
import type { Project } from '../../project/folder/project.ts';
import { shelfOf } from '../../project/temporal/stored-values.ts';
import type { Temporal } from '../../project/temporal/temporal.ts';
import type { Shelved } from '../../project/temporal/values/shelf.ts';
import { INTERNAL_PREFIX } from '../../protocol/names.ts';

const GRPC_NOT_FOUND = 5;
/** Allows for Temporal's lists lagging, and for a server whose clock differs from ours. */
const CLOCK_MARGIN_MS = 3_600_000;
const NAME = /[0-9a-f]{64}/g;

/**
 * Removes the old values that nothing names any more. A name travels as plain text, through `previous`, a receipt or
 * a retry, so this looks for names in every history and schedule, and in the values that those lead to.
 */
export async function pruneValues(project: Project, temporal: Temporal, namespaceId: string, before: number) {
  const shelf = await shelfOf(project);
  const others = (await shelf.enrol(namespaceId)).filter((id) => id !== namespaceId);
  if (others.length > 0) {
    console.error(`No value in ${shelf.place} is pruned, as other namespaces use it too: ${others.join(', ')}.`);
    return 0;
  }
  const unnamed = new Map<string, Shelved[]>();
  const doomed = new Set<string>();
  for await (const value of shelf.list([...new Set([temporal.namespace, temporal.ledgerNamespace])])) {
    unnamed.set(value.name, [...(unnamed.get(value.name) ?? []), value]);
    if (value.storedAt < before) doomed.add(value.name);
  }
  if (doomed.size === 0) return 0;

  for await (const holder of holdersOfNames(temporal)) {
    const found = new Set(namesIn(holder));
    for (const name of found) {
      const [value] = unnamed.get(name) ?? [];
      if (!value) continue;
      unnamed.delete(name);
      doomed.delete(name);
      for (const inner of namesIn(await value.read())) found.add(inner);
    }
    if (doomed.size === 0) return 0;
  }
  const litter = [...doomed].flatMap((name) => unnamed.get(name) ?? []).filter(({ storedAt }) => storedAt < before);
  for (const value of litter) await value.remove();
  return litter.length;
}

async function* holdersOfNames({ client, ledger, namespace, ledgerNamespace }: Temporal): AsyncGenerator<unknown> {
  yield* histories(client, namespace);
  if (ledgerNamespace !== namespace) yield* histories(ledger, ledgerNamespace);
  for await (const { scheduleId } of client.schedule.list()) {
    yield await client.workflowService.describeSchedule({ namespace, scheduleId }).catch(unlessGone);
  }
}

/** Yields the pages of every history as the server has them, with references in the place of large values. */
async function* histories(client: Client, namespace: string): AsyncGenerator<unknown> {
  const longBefore = Date.now() - CLOCK_MARGIN_MS;
  for await (const { workflowId, runId, type, status, closeTime } of client.workflow.list({ pageSize: 1000 })) {
    // An internal workflow carries all that it needs into its next history, so its old ones are skipped. A recent one
    // is not, since its next history may have begun after the list was made.
    const isCarriedOn = type.startsWith(INTERNAL_PREFIX) && status.name === 'CONTINUED_AS_NEW';
    if (isCarriedOn && Number(closeTime) < longBefore) continue;
    const wasWhole = yield* pages(client, namespace, { workflowId, runId });
    // A keeper's old history may have been swept since the list was made.
    if (!wasWhole) yield* pages(client, namespace, { workflowId });
  }
}

/** Returns false if the history is gone. */
async function* pages(client: Client, namespace: string, execution: { workflowId: string; runId?: string }) {
  let nextPageToken: Uint8Array | undefined;
  do {
    const request = { namespace, execution, nextPageToken };
    const page = await client.workflowService.getWorkflowExecutionHistory(request).catch(unlessGone);
    if (!page) return false;
    yield page.history;
    nextPageToken = page.nextPageToken;
  } while (nextPageToken?.length);
  return true;
}

function unlessGone(error: unknown): undefined {
  if (!isGrpcServiceError(error) || error.code !== GRPC_NOT_FOUND) throw error;
}

function namesIn(part: unknown): string[] {
  if (part instanceof Uint8Array) return Buffer.from(part).toString('latin1').match(NAME) ?? [];
  return typeof part === 'object' && part !== null ? Object.values(part).flatMap(namesIn) : [];
}
