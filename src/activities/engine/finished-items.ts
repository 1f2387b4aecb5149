import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import writeFileAtomic from 'write-file-atomic';
import { holdOf, isFinished } from '../../plan/keepers/key-transitions.ts';
import { stateFolder } from '../../project/folder/project.ts';
import { bestEffort } from '../../project/system/poll.ts';
import { changeStore, readStore, storeDigest } from '../../project/temporal/stores.ts';
import type { KeyRef } from '../../protocol/key-ref.ts';
import type { Finished, KeyEntry, Sifted, SiftRequest, StoreState } from '../../protocol/ledger.ts';
import type { Host } from '../host.ts';

const FOLDER = 'finished-items';
const READS_AT_ONCE = 64;
/** Saving costs about as much as reading this many keys. */
const FEWEST_WORTH_SAVING = 10;
const SAVE_TIMEOUT_MS = 10_000;

type Row = [key: string, state: Finished['state'], runId: string | null, expiresAt: number | null];

interface Cache {
  /** The digest of its file. */
  seal?: string;
  rows: Map<string, Row>;
}

/**
 * A disposable cache of the `dedup` items that are finished, in one file for each store. It counts only while the
 * store's keeper holds the file's digest. So freeing an item voids it, and so do damage, a restore and another server.
 * It only lets a run pass over an item. To act, a run must still claim the key.
 */
export class FinishedItems {
  readonly #host: Pick<Host, 'project' | 'temporal'>;
  readonly #peek: (ref: KeyRef) => Promise<KeyEntry>;
  #last?: Cache & { store: string };

  constructor(host: Pick<Host, 'project' | 'temporal'>, peek: (ref: KeyRef) => Promise<KeyEntry>) {
    this.#host = host;
    this.#peek = peek;
  }

  async sift({ store, keys, runId }: SiftRequest): Promise<Sifted> {
    // Read ahead of the keys, so that a seal is refused if any of them was freed since.
    const state = await readStore(this.#host.temporal, store);
    const cache = await this.#load(store, state);
    const [now, limit, learnt] = [Date.now(), pLimit(READS_AT_ONCE), [] as Row[]];
    const freeing = new Set(state.freeing.map(({ key }) => key));

    const read = async (key: string) => {
      const entry = await this.#peek({ kind: 'dedup', store, key });
      // Under a former key lies another item's entry, for which the run warns.
      if (!isFinished(entry) || entry.ref.key !== key) return entry;
      const row = toRow(entry);
      if (!freeing.has(row[0])) learnt.push(row);
      return row[2] === runId ? entry : row;
    };
    const answers = await Promise.all(
      keys.map((key) => {
        const row = cache.rows.get(key.normalize());
        // After a crash, a run must recognise the items that it has finished itself.
        return row && isLive(row, now) && row[2] !== runId ? row : limit(read, key);
      }),
    );
    if (learnt.length >= FEWEST_WORTH_SAVING)
      await bestEffort(this.#save(store, state, cache, learnt), SAVE_TIMEOUT_MS);
    return packed(answers);
  }

  async #load(store: string, { seals }: StoreState): Promise<Cache> {
    if (this.#last?.store === store && seals.includes(this.#last.seal ?? '')) return this.#last;
    const text = await readFile(this.#fileOf(store), 'utf8').catch(() => '');
    const seal = digestOf(text);
    return seals.includes(seal) ? this.#keep(store, seal, JSON.parse(text)) : { rows: new Map() };
  }

  async #save(store: string, { revision }: StoreState, cache: Cache, learnt: Row[]): Promise<void> {
    const now = Date.now();
    const rows = [...new Map([...cache.rows, ...byKey(learnt)]).values()].filter((row) => isLive(row, now));
    const text = JSON.stringify(rows);
    const seal = digestOf(text);
    const { seals } = await changeStore(this.#host.temporal, store, {
      kind: 'seal',
      revision,
      seal,
      replaces: cache.seal,
    });
    if (!seals.includes(seal)) return;
    this.#keep(store, seal, rows);
    stateFolder(this.#host.project, FOLDER);
    await writeFileAtomic(this.#fileOf(store), text, { fsync: false });
  }

  #keep(store: string, seal: string, rows: Row[]): Cache {
    this.#last = { store, seal, rows: byKey(rows) };
    return this.#last;
  }

  #fileOf(store: string): string {
    return join(this.#host.project.stateDir, FOLDER, `${storeDigest(store)}.json`);
  }
}

const digestOf = (text: string) => createHash('sha256').update(text).digest('base64url');
const byKey = (rows: Row[]) => new Map(rows.map((row) => [row[0], row]));
const isLive = ([, , , expiresAt]: Row, now: number) => expiresAt === null || expiresAt > now;

function toRow(entry: KeyEntry): Row {
  const expiresAt = ('expiresAt' in entry && entry.expiresAt) || null;
  const state = entry.state === 'done' ? 'done' : 'rejected';
  return [entry.ref.key.normalize(), state, holdOf(entry)?.owner.runId ?? null, expiresAt];
}

function packed(found: (KeyEntry | Row)[]): Sifted {
  const finished: Finished[] = [];
  const positions = new Map<string, number>();
  const answers = found.map((each) => {
    if (!Array.isArray(each)) return each;
    const [, state, runId] = each;
    const position = positions.get(state + runId) ?? finished.push({ state, runId: runId ?? undefined }) - 1;
    positions.set(state + runId, position);
    return position;
  });
  return { answers, finished };
}
