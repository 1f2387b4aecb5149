import { readFile } from 'node:fs/promises';
import { readDefinitionState } from '../../project/temporal/definition-state.ts';
import { awaitRecord } from '../../project/temporal/run-outcome.ts';
import { PawlError } from '../../protocol/errors.ts';
import type { RunProgress, RunRecord } from '../../protocol/run.ts';
import { isOpen, noSuchRun, requireRun } from '../runs/find-run.ts';
import { readSteps } from '../runs/steps.ts';
import { queryProgress } from '../runs/watch-run.ts';
import type { Session } from '../session.ts';

export interface RunDetails extends Pick<RunRecord, 'id' | 'runId' | 'startedAt' | 'dryRun' | 'practice'> {
  /** Set while the run is open. */
  progress?: RunProgress;
  /** Set once the run has closed. */
  record?: RunRecord;
  /** The address of the run's events in the embedded server's UI. */
  temporalUrl?: string;
}

const IMAGE_TYPES = [
  { type: 'image/png', signature: '89504e47' },
  { type: 'image/jpeg', signature: 'ffd8ff' },
];

export function readRunDetails(session: Session, runId: string): Promise<RunDetails> {
  return session.look(async (temporal) => {
    if (!temporal) return noSuchRun(runId);
    const run = await requireRun(temporal, runId);
    const { temporalUi, namespace } = temporal;
    const path = `namespaces/${namespace}/workflows/${encodeURIComponent(runId)}/${run.runId}/history`;
    const known = { id: run.type, runId, temporalUrl: temporalUi && `${temporalUi}/${path}` };
    if (!isOpen(run)) {
      const record = await awaitRecord(temporal, runId);
      return { ...known, startedAt: record.startedAt, dryRun: record.dryRun, practice: record.practice, record };
    }
    const [progress, memo] = await Promise.all([queryProgress(temporal, run), readDefinitionState(temporal, run.type)]);
    const admitted = memo.running.find((open) => open.runId === runId);
    const startedAt = admitted?.startedAt ?? run.startTime.toISOString();
    return { ...known, startedAt, dryRun: admitted?.dryRun, practice: admitted?.practice, progress };
  });
}

/** The picture that a visit to a step took. Its path comes from the journal, never from the caller. */
export async function readScreenshot(session: Session, runId: string, index: number) {
  return readPicture((await readSteps(session, runId, { index })).visits[0]?.screenshot);
}

export async function readPicture(path: string | undefined) {
  const body = path === undefined ? undefined : await readFile(path).catch(() => undefined);
  const type = IMAGE_TYPES.find(({ signature }) => body?.toString('hex', 0, 4).startsWith(signature))?.type;
  if (!body || !type) throw new PawlError('not-found', 'That step has no screenshot on this machine.');
  return { type, body };
}
