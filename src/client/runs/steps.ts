import { readFile } from 'node:fs/promises';
import { findPictures } from '../../project/folder/commit-pictures.ts';
import { runGraphFile, runJournalFile } from '../../project/folder/run-files.ts';
import { orUndefined, PawlError } from '../../protocol/errors.ts';
import type { Graph } from '../../protocol/graph.ts';
import type { StepState, StepVisit } from '../../protocol/step-visit.ts';
import type { Session } from '../session.ts';
import { isOpen, requireRun } from './find-run.ts';
import { type Head, readHeads, readVisits } from './step-index.ts';

export interface StepsOptions {
  /** How many of the matching visits to pass over. A negative number counts from their end. Default: 0. */
  offset?: number;
  /** Default: 100. */
  limit?: number;
  /** Only visits to this node of the run's graph. */
  node?: string;
  state?: StepState;
  /** Only visits with this label, or the one with this `index`. */
  step?: string;
  index?: number;
  /** Only the visits inside the item or step with this label. */
  within?: string;
  /** Leaves out the visits that only steer the run, such as a `set` or a `return`, and those that their `if` skipped. */
  fold?: boolean;
}

export interface StepsPage {
  visits: StepVisit[];
  /** Where the page begins among the `total` visits that match. */
  offset: number;
  total: number;
  /** How many more would match without `fold`. */
  folded: number;
  /** For the whole run, by graph node: how many visits are in each state. The items of an `each` count with it. */
  nodes: Record<string, Partial<Record<StepState, number>>>;
  /** The journal grew too long, and its middle is left out of all this. */
  abridged?: true;
}

const DEFAULT_LIMIT = 100;

export async function readSteps(session: Session, runId: string, options: StepsOptions): Promise<StepsPage> {
  const { offset: wanted = 0, limit = DEFAULT_LIMIT, node, state, step, within, fold } = options;
  if (!Number.isInteger(wanted) || !Number.isInteger(limit) || limit < 0) {
    throw new PawlError('usage', '"offset" must be a whole number, and "limit" one from 0.');
  }
  const open = isOpen(await session.look((temporal) => requireRun(temporal, runId)));
  // A terminated run had no chance to note the end of its steps.
  const stateOf = ({ state }: Pick<Head, 'state'>) =>
    !open && (state === 'running' || state === 'waiting') ? 'stopped' : state;

  const journal = runJournalFile(session.project, runId);
  const { heads, isAbridged } = await readHeads(journal);
  const nodes: StepsPage['nodes'] = {};
  for (const head of heads) {
    const counts = nodes[head.node] ?? {};
    counts[stateOf(head)] = (counts[stateOf(head)] ?? 0) + 1;
    nodes[head.node] = counts;
  }
  const unfolded = heads
    .filter((head) => !within || head.step.startsWith(`${within}.`))
    .filter((head) => (!node || head.node === node) && (!state || stateOf(head) === state))
    .filter((head) => (!step || head.step === step) && head.index === (options.index ?? head.index));
  const matching = fold ? unfolded.filter(({ isBookkeeping }) => !isBookkeeping) : unfolded;
  const offset = wanted < 0 ? Math.max(0, matching.length + wanted) : wanted;
  const visits = await readVisits(journal, matching.slice(offset, offset + limit));
  return {
    visits: visits.map((visit) => {
      const pictures = visit.kind === 'browser' && findPictures(session.project, runId, visit.step);
      return { ...visit, state: stateOf(visit), ...(pictures && { pictures }) };
    }),
    offset,
    total: matching.length,
    folded: unfolded.length - matching.length,
    nodes,
    ...(isAbridged && { abridged: true }),
  };
}

export async function readRunGraph(session: Session, runId: string): Promise<Graph> {
  await session.look((temporal) => requireRun(temporal, runId));
  const text = await readFile(runGraphFile(session.project, runId), 'utf8').catch(() => '');
  // The run may have no plan, another machine may have its graph, or a power cut may have torn the file.
  return orUndefined((): Graph => JSON.parse(text)) ?? { nodes: [], edges: [] };
}
