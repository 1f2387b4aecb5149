import { fingerprint } from '../activities/value-text.ts';
import { inBatches } from '../client/in-batches.ts';
import { OPEN_RUNS } from '../client/inbox/inbox.ts';
import { findRun, isOpen } from '../client/runs/find-run.ts';
import { leftRepairs } from '../project/catalog/repairs/repair-records.ts';
import type { Project } from '../project/folder/project.ts';
import { isPracticeStore } from '../project/supervisor/practice.ts';
import { listDefinitionMemos } from '../project/temporal/definition-state.ts';
import { readKey } from '../project/temporal/ledger.ts';
import { noticeIdFor } from '../project/temporal/notices.ts';
import { readRunMemo } from '../project/temporal/run-outcome.ts';
import type { Temporal } from '../project/temporal/temporal.ts';
import { lostValueIn } from '../project/temporal/values/shelf.ts';
import { displayKey, type KeyRef } from '../protocol/key-ref.ts';
import type { KeyEntry } from '../protocol/ledger.ts';
import type { Subject } from '../protocol/notices.ts';
import { unawaited } from '../protocol/repair.ts';
import type { InboxItem } from '../protocol/run.ts';

/*
 * Runs do not report what waits for a person. The courier finds it in their memos and in the ledger, so no crash can
 * come between the two, and what waited before a channel was set up is told as well.
 */

type UnknownKey = Extract<KeyEntry, { state: 'unknown' }>;

/** A subject as it stands now. */
export type Matter =
  | Extract<Subject, { kind: 'plain' }>
  | { kind: 'item'; item: InboxItem }
  | { kind: 'effect'; workflow: string; entry: UnknownKey };

/** Subjects by the ids of their notices. Temporal's lists lag, so one may be missing, or settled already. */
export type Found = Map<string, Subject>;

const digestOf = ({ text, about = '' }: InboxItem) => fingerprint([text, about], 22);
const doubtOf = ({ hold, at }: UnknownKey) => hold?.token ?? String(at);

/** A question with `details` is a step that a coding agent is working on. */
const isForPhone = ({ practice, kind, details }: InboxItem) => !practice && !(kind === 'ask' && details);

export async function waitingItems(project: Project, { client }: Temporal): Promise<Found> {
  const items: InboxItem[] = [];
  for await (const run of client.workflow.list({ query: OPEN_RUNS })) items.push(...readRunMemo(run).inbox);
  items.push(...unawaited(leftRepairs(project), items));
  const found: Found = new Map();
  for (const item of items.filter(isForPhone).sort((a, b) => a.since.localeCompare(b.since))) {
    const runId = item.repair?.isLeft ? undefined : item.runId;
    const subject = { kind: 'item', runId, itemId: item.id, digest: digestOf(item) } as const;
    found.set(noticeIdFor(JSON.stringify(subject)), subject);
  }
  return found;
}

export async function unknownEffects(temporal: Temporal): Promise<Found> {
  const suspects: { workflow: string; ref: KeyRef }[] = [];
  const suspect = (workflow: string, refs: KeyRef[]) => {
    for (const ref of refs) if (!isPracticeStore(ref.store)) suspects.push({ workflow, ref });
  };
  for await (const run of temporal.client.workflow.list({ query: OPEN_RUNS })) {
    suspect(run.type, readRunMemo(run).unsettled);
  }
  for (const [workflow, { unsettled }] of await listDefinitionMemos(temporal)) suspect(workflow, unsettled);
  const found: Found = new Map();
  await inBatches(suspects, async ({ workflow, ref }) => {
    const entry = await readKey(temporal, ref).catch((error) =>
      lostValueIn(error) ? undefined : Promise.reject(error),
    );
    if (entry?.state !== 'unknown') return;
    const doubt = doubtOf(entry);
    found.set(noticeIdFor(JSON.stringify([ref.store, displayKey(ref), doubt])), {
      kind: 'effect',
      workflow,
      ref,
      doubt,
    });
  });
  return found;
}

/** Reads a subject afresh. Undefined once it is settled, or is no longer what the notice was made for. */
export async function matterOf(
  { project, temporal }: { project: Project; temporal: Temporal },
  subject: Subject,
): Promise<Matter | undefined> {
  if (subject.kind === 'plain') return subject;
  if (subject.kind === 'effect') {
    const entry = await readKey(temporal, subject.ref);
    const isInDoubt = entry.state === 'unknown' && doubtOf(entry) === subject.doubt;
    return isInDoubt ? { kind: 'effect', workflow: subject.workflow, entry } : undefined;
  }
  const items = subject.runId === undefined ? leftRepairs(project) : await inboxOf(temporal, subject.runId);
  const item = items.find(({ id }) => id === subject.itemId);
  return item && digestOf(item) === subject.digest ? { kind: 'item', item } : undefined;
}

async function inboxOf(temporal: Temporal, runId: string): Promise<InboxItem[]> {
  const run = await findRun(temporal, runId);
  return run && isOpen(run) ? readRunMemo(run).inbox : [];
}
