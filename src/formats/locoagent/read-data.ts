import { z } from 'zod';
import type { PastRuns } from '../../protocol/definition.ts';
import type { RunRecord } from '../../protocol/run.ts';
import { isMap, type Value } from '../../protocol/value.ts';
import { definitionId } from '../native/schema/definition.ts';
import { isError, type Problem } from '../problem.ts';
import type { Source } from '../source/parse-source.ts';
import { Place } from '../source/place.ts';
import { quote } from '../wording.ts';

/** What was read from a file that LocoAgent wrote. There is no `data` if one of the problems is an error. */
interface Reading<Data> {
  data?: Data;
  problems: Problem[];
}

const A_TIME = 'must be a time with its zone, such as 2026-03-01T09:00:00.000Z';

/** Yields ISO 8601 in UTC. Scripts in other languages put a space for the T, or no colon in the offset. */
const instant = z
  .string(A_TIME)
  .refine((text) => /^\d{4}-\d\d-\d\d[T ][\d:.]+(Z|[+-]\d\d:?\d\d)$/.test(text) && Date.parse(text) >= 0, A_TIME)
  .transform((text) => new Date(text).toISOString());

const wording: z.core.$ZodErrorMap = (issue) => {
  if (issue.code === 'invalid_value') return `must be one of ${issue.values.join(', ')}`;
  if (issue.code !== 'invalid_type') return 'is not valid';
  return `must be a ${{ object: 'map', record: 'map', array: 'list', int: 'whole number' }[issue.expected as string] ?? issue.expected}`;
};

/** Of a key that a map has twice only one value would be read, so that is an error too. */
function readData<Data>(source: Source, schema: z.ZodType<Data>): Reading<Data> {
  const problems = [...source.problems, ...source.repeatedKeys].filter(isError);
  if (problems.length > 0) return { problems };
  const { data, error } = schema.safeParse(source.value, { error: wording });
  const place = new Place(source, (problem) => problems.push(problem));
  for (const { path, message } of error?.issues ?? []) {
    const subject = path.length > 0 ? path.join('.') : 'This file';
    const finding = { severity: 'error', message: `${subject} ${message}.` } as const;
    place.at(...(path as (string | number)[])).report(finding);
  }
  return { data, problems };
}

const count = z.number().catch(0);
const run = z.object({
  /** Only pawl's own records have one. */
  runId: z.string().optional(),
  finishedAt: instant.nullable(),
  status: z.enum(['success', 'partial', 'failed']),
  stepsCompleted: count,
  stepsTotal: count,
  output: z.json().optional(),
  error: z.string().nullish(),
});
const state = z.object({
  status: z.string().nullish(),
  runCount: z.int().min(0).nullish(),
  lastRun: run.nullish(),
  history: z.array(run).default([]),
});
const stateFile = z.object({ workflows: z.record(definitionId, state), pawl: z.string().optional() });

/** What LocoAgent has put in a `state.json`, by workflow. Whatever pawl has put there is left out. */
export function readStateFile(source: Source): Reading<Map<string, PastRuns>> {
  const { data, problems } = readData(source, stateFile);
  if (!data) return { problems };
  // Once pawl has written the file, the counts and the status in it are pawl's.
  const untouched = data.pawl === undefined;
  const states = Object.entries(data.workflows).map(([id, { status, runCount, lastRun, history }]) => {
    const records = [...history, ...(lastRun ? [lastRun] : [])].flatMap((each) => toRecord(id, each));
    return [
      id,
      { records, runCount: untouched ? (runCount ?? 0) : 0, stopped: untouched && status === 'stopped' },
    ] as const;
  });
  return { data: new Map(states), problems };
}

/** Joins what several copies of the file say of one workflow. `later` has the last word on whether it is stopped. */
export function joinPastRuns(earlier: PastRuns | undefined, later: PastRuns): PastRuns {
  const records = [
    ...new Map([...(earlier?.records ?? []), ...later.records].map((each) => [each.runId, each])).values(),
  ];
  const runCount = Math.max(earlier?.runCount ?? 0, later.runCount, records.length);
  return { records, runCount, stopped: later.stopped || (later.runCount === 0 && earlier?.stopped === true) };
}

function toRecord(id: string, past: z.infer<typeof run>): RunRecord[] {
  const { status, finishedAt, stepsCompleted, stepsTotal, output = null } = past;
  if (past.runId !== undefined || finishedAt === null) return [];
  // LocoAgent copies `startedAt` from the run before, so it tells nothing.
  const times = { startedAt: finishedAt, finishedAt };
  const error = past.error ?? `It completed ${stepsCompleted} of ${stepsTotal} steps.`;
  const why = status === 'success' ? {} : ({ reason: 'error', error } as const);
  const runId = `${id}/locoagent-${finishedAt}`;
  return [{ id, runId, status, ...why, ...times, stepsCompleted, stepsTotal, output, imported: true }];
}

/** Something that LocoAgent has done, under the key that a native definition gives it. */
export interface DoneItem {
  key: string;
  /** ISO 8601; absent if the file gives no such time. */
  at?: string;
}

interface Shape {
  /** The store of LocoAgent's own script that writes this shape. */
  store?: string;
  list: string;
  key: string;
  time: string;
  /** Captures the id in a post's address, as the native definition's search does. */
  postId?: RegExp;
}

const SHAPES: Shape[] = [
  { store: 'posted-papers', list: 'papers', key: 'arxivId', time: 'postedAt' },
  { store: 'replied-posts', list: 'posts', key: 'postUrl', time: 'repliedAt', postId: /\/status\/(\d+)/ },
  {
    store: 'linkedin-commented-posts',
    list: 'posts',
    key: 'postUrl',
    time: 'commentedAt',
    postId: /^[^?#]*[^\d?#](\d{15,})/,
  },
  { list: 'items', key: 'id', time: 'processedAt' },
];

const text = z.string('must be text, in quotes').trim().min(1, 'must not be empty');
/** A script's own ids may be counters, but an arXiv id or a long number would lose digits. */
const ownId = z.union([z.string().min(1, 'must not be empty'), z.int().transform(String)], 'must be text, in quotes');
const isoTime = instant.optional().catch(undefined);

/**
 * Reads a file in `workflows/.tmp/` whose name, less `.json`, is `store`.
 * Undefined if it is sound JSON of some other kind, as scripts keep their output there too.
 */
export function readDedupFile(source: Source, store: string): Reading<DoneItem[]> | undefined {
  const shape = SHAPES.find((each) => each.store === store) ?? SHAPES.find((each) => fits(source.value, each));
  if (!shape) {
    // A file that is cut short or emptied may have been one.
    const { problems } = readData(
      source,
      z.custom((value) => value !== null, 'is empty'),
    );
    return problems.length > 0 ? { problems } : undefined;
  }
  // The script that wrote a long number may have rounded it.
  const key = (shape.store ? text : ownId).refine((id) => !source.longIds?.has(id), 'must be text, in quotes');
  const item = z.object({ [shape.key]: key, [shape.time]: isoTime });
  const file = z.object({ [shape.list]: z.array(item) }, `must be a map with "${shape.list}"`);
  const { data, problems } = readData(source, file);
  const list = new Place(source, (problem) => problems.push(problem)).at(shape.list);
  const items = data?.[shape.list]?.map((entry, index) => {
    const written = String(entry[shape.key]);
    const id = shape.postId?.exec(written)?.[1];
    if (shape.postId && !id) {
      const message = `${quote(written)} holds no post id, so it is imported as it is.`;
      list.at(index, shape.key).warn(message, 'The shipped definitions know a post by its id, and will not match it.');
    }
    return { key: id ?? written, at: entry[shape.time] };
  });
  return { data: items, problems };
}

/**
 * Whether a file has this shape. Entries need a time, which tells things done from things only found, unless the file
 * has the `version` and `items` that LocoAgent's guide recommends.
 */
function fits(value: Value | undefined, { store, list, key, time }: Shape): boolean {
  if (!isMap(value) || !(list in value)) return false;
  if (!store && 'version' in value) return true;
  const entries = value[list];
  return Array.isArray(entries) && entries.some((entry) => isMap(entry) && key in entry && time in entry);
}
