import { z } from 'zod';
import { isMap, type Value } from '../../protocol/value.ts';
import type { Source } from '../source/parse-source.ts';
import { Place } from '../source/place.ts';
import { quote } from '../wording.ts';
import { instant, type Reading, readData } from './read-data.ts';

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
