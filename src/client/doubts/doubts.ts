import { randomUUID } from 'node:crypto';
import { WorkflowFailedError } from '@temporalio/client';
import { holdOf } from '../../plan/keepers/key-transitions.ts';
import { withDotEnv } from '../../project/folder/dot-env.ts';
import { type Project, shellOf } from '../../project/folder/project.ts';
import { fetchLaunch, handOverLaunch, recallDirectory } from '../../project/supervisor/launch-context.ts';
import { startPractice } from '../../project/supervisor/practice.ts';
import { readKey } from '../../project/temporal/ledger.ts';
import type { Temporal } from '../../project/temporal/temporal.ts';
import type { LookRequest, StagedScene } from '../../protocol/activity-types.ts';
import { PawlError } from '../../protocol/errors.ts';
import { resolveCommand } from '../../protocol/key-ref.ts';
import type { KeyEntry } from '../../protocol/ledger.ts';
import { LOOK_TYPE, RUN_QUEUE, WORKFLOW_TASK_TIMEOUT_MS } from '../../protocol/names.ts';
import { webAddress } from '../../protocol/receipt.ts';
import { toLedgerEntry } from '../ledger/entries.ts';
import { findResolvable, resolveKey } from '../ledger/ledger.ts';
import { launchOf } from '../runs/start-run.ts';
import type { Session } from '../session.ts';
import type { LedgerEntry, Resolution, StartOptions } from '../types.ts';
import { evidenceOf } from './evidence.ts';
import { outlookOf } from './outlook.ts';
import { readScene } from './read-scene.ts';
import { ANY_SHAPE, lackingIn, receiptShape, shapeReceipt } from './receipt-shape.ts';
import type { EffectInDoubt, Look, Resolved } from './types.ts';
import { toUnknownEffect } from './unknown-effect.ts';

/** It includes the wait for a browser that a run is using. */
const LONGEST_LOOK = '5m';

/** A key, with how its step stood if its run can still tell. */
interface Case {
  entry: KeyEntry;
  staged?: StagedScene;
}

async function openCase(session: Session, store: string, key: string, how?: Resolution): Promise<Case> {
  const entry = await findResolvable(session, store, key, how);
  return { entry, staged: await session.use((temporal) => readScene(temporal, holdOf(entry))) };
}

function shapeOf({ staged }: Case) {
  const node = staged?.plan.nodes[staged.scene.node];
  return node && !staged.scene.isPart ? receiptShape(staged.plan, node) : ANY_SHAPE;
}

const outlookFor = (session: Session, { entry, staged }: Case) =>
  session.use((temporal) => outlookOf(temporal, { ref: entry.ref, hold: holdOf(entry), scene: staged?.scene }));

export async function readDoubt(session: Session, store: string, key: string): Promise<EffectInDoubt> {
  const found = await openCase(session, store, key);
  const { entry, staged } = found;
  const { needed, links } = shapeOf(found);
  return {
    ...toUnknownEffect(entry as LookRequest['entry']),
    ...(staged ? evidenceOf(staged, await environmentOfRun(session.project, staged)) : { sent: [] }),
    canLook: staged?.scene.scope !== undefined,
    needs: needed.map((field) => ({ field, isLink: links.includes(field) })),
    ...(await outlookFor(session, found)),
  };
}

/** The run's shell while the supervisor still has it, and else this one. */
async function environmentOfRun(project: Project, { facts }: StagedScene): Promise<Record<string, string>> {
  const env = withDotEnv(project, (await fetchLaunch(project, facts.runId))?.env ?? shellOf(project).env);
  const sites = facts.realm ? Object.entries((await startPractice(project)).sites) : [];
  return { ...env, ...Object.fromEntries(sites.map(([name, origin]) => [`PRACTICE_${name.toUpperCase()}`, origin])) };
}

export async function settleDoubt(session: Session, store: string, key: string, how: Resolution): Promise<Resolved> {
  if (how.done && how.link !== undefined && !webAddress(how.link)) {
    throw new PawlError('usage', 'Nothing changed: the link must be a whole address, such as https://example.com/1.');
  }
  const found = await openCase(session, store, key, how);
  const shaped = how.done ? { done: how.done, receipt: shapeReceipt(shapeOf(found), how.receipt, how.link) } : how;
  return withOutlook(session, found, await resolveKey(session, found.entry, shaped));
}

async function withOutlook(session: Session, found: Case, settled: LedgerEntry): Promise<Resolved> {
  const { ifDone, ifNotDone, retry } = await outlookFor(session, found);
  if (settled.state !== 'done') return { ...settled, outlook: [ifNotDone], retry };
  const lacks = lackingIn(settled.receipt, shapeOf(found));
  if (lacks.length === 0) return { ...settled, outlook: [ifDone], retry };
  const caution = `Later steps read its ${lacks.join(', ')}, and may fail without that.`;
  const command = resolveCommand(found.entry.ref, '--done');
  const remedy = settled.receipt === null ? ` \`${command}\` can still add it, with --link or --receipt.` : '';
  return { ...settled, outlook: [ifDone, caution + remedy], retry, lacks };
}

export async function lookAgain(
  session: Session,
  store: string,
  key: string,
  { env }: Pick<StartOptions, 'env'>,
): Promise<Look> {
  const found = await openCase(session, store, key);
  const { entry, staged } = found;
  if (!staged?.scene.scope || entry.state !== 'unknown') {
    const cause = staged ? 'Its step has no proof or check' : 'Its run can no longer be read';
    throw new PawlError('refused', `${cause}, so pawl cannot look. Look yourself, and say whether it happened.`);
  }
  const { project } = session;
  const workflowId = `${LOOK_TYPE}/${randomUUID()}`;
  const why = await session.use(async (temporal) => {
    await handOverLaunch(project, workflowId, launchOf({ env, cwd: recallDirectory(project, staged.facts.runId) }));
    return runLook(temporal, workflowId, { ...staged, entry });
  });
  const now = await session.use((temporal) => readKey(temporal, entry.ref));
  if (now.state === 'done') return { found: true, resolved: await withOutlook(session, found, toLedgerEntry(now)) };
  return { found: false, why: why || 'The look came to no end.' };
}

async function runLook({ client }: Temporal, workflowId: string, request: LookRequest): Promise<string | null> {
  try {
    return await client.workflow.execute<(request: LookRequest) => Promise<string | null>>(LOOK_TYPE, {
      workflowId,
      taskQueue: RUN_QUEUE,
      args: [request],
      workflowIdConflictPolicy: 'USE_EXISTING',
      workflowExecutionTimeout: LONGEST_LOOK,
      workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS,
    });
  } catch (error) {
    if (!(error instanceof WorkflowFailedError)) throw error;
    return `It could not look within ${LONGEST_LOOK}. A run may be using its browser.`;
  }
}
