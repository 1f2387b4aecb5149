import type { Project } from '../../project/folder/project.ts';
import { runItemsFile } from '../../project/folder/run-files.ts';
import { readRunMemo } from '../../project/temporal/run-outcome.ts';
import { PawlError } from '../../protocol/errors.ts';
import { ITEM_STATES, type ItemState, type RunItem } from '../../protocol/run-item.ts';
import { inBatches } from '../in-batches.ts';
import type { Session } from '../session.ts';
import { isOpen, requireRun } from './find-run.ts';
import { followingFiles } from './growing-file.ts';
import { ItemTable, type TableItem } from './item-table.ts';
import { withVerdicts } from './settled-item.ts';

export interface ItemsOptions {
  /** How many of the matching items to pass over. Default: 0. */
  offset?: number;
  /** Default: all. */
  limit?: number;
  status?: ItemState;
}

export interface ItemsPage {
  items: RunItem[];
  /** How many items match. */
  total: number;
  /** For the whole run: how many items have each status. */
  counts: Partial<Record<ItemState, number>>;
  /** The run noted too much, and the items from its middle are left out of all this. */
  abridged?: true;
}

const tableOf = followingFiles(() => new ItemTable());
/** Kept apart, since the many runs that one table refers to would push that one out. */
const earlierTableOf = followingFiles(() => new ItemTable());

export async function readItems(session: Session, runId: string, options: ItemsOptions): Promise<ItemsPage> {
  const { offset = 0, limit, status } = options;
  if ([offset, limit ?? 0].some((number) => !Number.isInteger(number) || number < 0)) {
    throw new PawlError('usage', '"offset" and "limit" must be whole numbers from 0.');
  }
  if (status !== undefined && !ITEM_STATES.includes(status)) {
    throw new PawlError('usage', `No item has the status "${status}". Give one of: ${ITEM_STATES.join(', ')}.`);
  }
  const run = await session.look((temporal) => requireRun(temporal, runId));
  const table = await tableOf(runItemsFile(session.project, runId));
  // The run's own inbox knows of an answer at once, whereas the item goes on only when it gets its turn.
  const { inbox } = readRunMemo(run);
  const waits = ({ status, label }: TableItem) =>
    status === 'running' && inbox.some(({ step }) => step.startsWith(`${label}.`));
  const noted = table
    .items(isOpen(run))
    .map((item): TableItem => (waits(item) ? { ...item, status: 'waiting' } : item));
  const inDoubt = noted.filter((item) => item.status === 'unknown');
  const judged = await inBatches(inDoubt, async (item) => [item, await withVerdicts(session, runId, item)] as const);
  const verdicts = new Map(judged);
  const all = noted.map((item) => verdicts.get(item) ?? item);
  const counts: ItemsPage['counts'] = {};
  for (const item of all) counts[item.status] = (counts[item.status] ?? 0) + 1;
  const matching = all.filter((item) => !status || item.status === status);
  const page = matching.slice(offset, limit === undefined ? undefined : offset + limit);
  return {
    items: await withEarlierWork(session.project, page),
    total: matching.length,
    counts,
    ...(table.isAbridged && { abridged: true }),
  };
}

/** An item that was done before shows the text and the receipts of the run that did it, while that run is kept. */
async function withEarlierWork(project: Project, page: TableItem[]): Promise<RunItem[]> {
  const tables = new Map<string, ItemTable>();
  const items: RunItem[] = [];
  for (const { identity, doubts: _, ...item } of page) {
    const { earlierRunId } = item;
    if (identity && earlierRunId) {
      const table = tables.get(earlierRunId) ?? (await earlierTableOf(runItemsFile(project, earlierRunId)));
      tables.set(earlierRunId, table);
      const { text, receipts = [] } = table.find(identity) ?? {};
      Object.assign(item, { text, receipts });
    }
    items.push(item);
  }
  return items;
}
