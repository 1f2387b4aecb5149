import { readFile } from 'node:fs/promises';
import { runStartFile } from '../../project/folder/run-files.ts';
import { readDefinitionState } from '../../project/temporal/definition-state.ts';
import { awaitRecord } from '../../project/temporal/run-outcome.ts';
import type { Temporal } from '../../project/temporal/temporal.ts';
import { orUndefined, PawlError } from '../../protocol/errors.ts';
import type { RunProgress, RunRecord, RunStart } from '../../protocol/run.ts';
import { isOpen, noSuchRun, requireRun } from '../runs/find-run.ts';
import { preparePractice } from '../runs/practice.ts';
import { latestRetry } from '../runs/start-run.ts';
import { readSteps } from '../runs/steps.ts';
import { queryProgress } from '../runs/watch-run.ts';
import type { Session } from '../session.ts';
import { readUnknownEffects } from '../status.ts';

export interface RunDetails extends Pick<RunRecord, 'id' | 'runId' | 'startedAt' | 'dryRun' | 'practice'> {
  /** Set while the run is open. */
  progress?: RunProgress;
  /** Set once the run has closed. */
  record?: RunRecord;
  /** It ended with an unknown effect, and its workflow has none left for the inbox. */
  isSettled?: boolean;
  /** The latest retry, if it has been retried. */
  retriedAs?: string;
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
      const [record, latest] = await Promise.all([awaitRecord(temporal, runId), latestRetry(temporal, runId)]);
      const { startedAt, dryRun, practice } = record;
      const isSettled = record.reason === 'unknown-effect' && !(await hasUnknownEffects(temporal, run.type));
      return {
        ...known,
        startedAt,
        dryRun,
        practice,
        record,
        isSettled,
        retriedAs: latest === runId ? undefined : latest,
      };
    }
    const [progress, memo] = await Promise.all([queryProgress(temporal, run), readDefinitionState(temporal, run.type)]);
    const admitted = memo.running.find((open) => open.runId === runId);
    const startedAt = admitted?.startedAt ?? run.startTime.toISOString();
    return { ...known, startedAt, dryRun: admitted?.dryRun, practice: admitted?.practice, progress };
  });
}

async function hasUnknownEffects(temporal: Temporal, id: string): Promise<boolean> {
  const { unsettled } = await readDefinitionState(temporal, id);
  return (await readUnknownEffects(temporal, unsettled)).length > 0;
}

/** Null if the run was given nothing, or began on another machine. */
export async function readRunStart({ project }: Session, runId: string): Promise<RunStart | null> {
  const text = await readFile(runStartFile(project, runId), 'utf8').catch(() => '');
  return orUndefined((): RunStart => JSON.parse(text)) ?? null;
}

/** Brings the practice sites up, and yields the page that shows what was posted; undefined if they have lost this run's. */
export async function practicePageOf(session: Session, runId: string): Promise<string | undefined> {
  const [start, { index, realm }] = await Promise.all([readRunStart(session, runId), preparePractice(session)]);
  return start?.realm === undefined || start.realm === `${realm}:` ? index : undefined;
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
