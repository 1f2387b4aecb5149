import { isHeld } from '../../plan/keepers/key-transitions.ts';
import { changeKey } from '../../project/temporal/ledger.ts';
import { isRunOpen } from '../../project/temporal/run-outcome.ts';
import type { Temporal } from '../../project/temporal/temporal.ts';
import { nameOf } from '../../protocol/key-ref.ts';
import type { KeyEntry } from '../../protocol/ledger.ts';
import type { RunRef } from '../../protocol/run-ref.ts';
import type { Session } from '../session.ts';
import type { ImportOptions, ImportReport } from '../types.ts';
import { listEntries } from './ledger.ts';
import { type ExportedKey, importLedger, type LedgerExport } from './ledger-file.ts';

/**
 * Imports an export. In a state that is on standby, an open run may be in the middle of an item or a step that has been
 * done since the backup. It would not ask the ledger again, so it is ended.
 */
export function carryOver(session: Session, document: unknown, options?: ImportOptions): Promise<ImportReport> {
  return session.despiteStandby(async (session, isOnStandby) => {
    const present = isOnStandby ? await listEntries(session) : [];
    const report = await importLedger(session, document, options);
    // `importLedger` has checked the document's shape.
    const exported = document as LedgerExport;
    const outdated = outdatedRuns(present, exported);
    if (outdated.length === 0) return report;

    const runIds = outdated.map(({ runId }) => runId);
    const freed = present.filter((entry) => isHeld(entry) && runIds.includes(entry.hold.owner.runId));
    const names = new Set(freed.map(({ ref }) => nameOf(ref)));
    const keys = exported.keys.filter((key) => names.has(nameOf(key)));
    await session.use((temporal) => Promise.all(outdated.map((run) => endRun(temporal, run))));
    const { imported } = await importLedger(session, { ...exported, keys });
    await session.use((temporal) => Promise.all(keys.map((key) => settleIfDone(temporal, key))));
    return { imported: report.imported + imported, skipped: report.skipped - imported, endedRuns: runIds };
  });
}

/** The runs that hold a key which is older than the export's record of that key, or of a step under it. */
function outdatedRuns(present: KeyEntry[], { keys, unfinished = [] }: LedgerExport): RunRef[] {
  const known = new Map(present.map(({ ref, at }) => [nameOf(ref), at]));
  const latest = new Map<string, number>();
  const items = unfinished.map((item) => ({ ...item, kind: 'dedup' as const, under: undefined }));
  for (const exported of [...keys, ...items]) {
    const { under, key, changedAt } = exported;
    const at = Date.parse(changedAt);
    if (at <= (known.get(nameOf(exported)) ?? 0)) continue;
    const names = [nameOf(exported), ...(under ? [nameOf({ kind: 'dedup', store: under, key })] : [])];
    for (const name of names) latest.set(name, Math.max(at, latest.get(name) ?? 0));
  }
  const owners = present
    .filter(isHeld)
    .filter(({ ref, at }) => (latest.get(nameOf(ref)) ?? 0) > at)
    .map(({ hold }) => hold.owner);
  return [...new Map(owners.map((owner) => [owner.runId, owner])).values()];
}

async function endRun(temporal: Temporal, run: RunRef): Promise<void> {
  if (!(await isRunOpen(temporal, run))) return;
  await temporal.client.workflow
    .getHandle(run.runId)
    .terminate('An imported ledger shows that it went on after this state was saved.');
}

/** A step that was acting when its run was ended is unknown here, while the export knows how it went. */
async function settleIfDone(temporal: Temporal, { kind, store, key, path, state, receipt = null }: ExportedKey) {
  if (kind !== 'once' || state !== 'done') return;
  await changeKey(temporal, { kind, store, key, path }, { kind: 'resolve', to: { state, receipt } });
}
