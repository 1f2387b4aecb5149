import { z } from 'zod';
import { isExact } from '../../plan/keepers/key-transitions.ts';
import { changeKey, createKey, readKey } from '../../project/temporal/ledger.ts';
import { awaitListing } from '../../project/temporal/listing.ts';
import type { Temporal } from '../../project/temporal/temporal.ts';
import { PawlError } from '../../protocol/errors.ts';
import { type KeyRef, nameOf } from '../../protocol/key-ref.ts';
import type { FirstLook, Halfway, KeyEntry, KeyState } from '../../protocol/ledger.ts';
import type { Work } from '../../protocol/retry.ts';
import type { Value } from '../../protocol/value.ts';
import { inBatches } from '../in-batches.ts';
import type { Session } from '../session.ts';
import type { ImportOptions, ImportReport } from '../types.ts';
import { itemFinder } from './items.ts';
import { listEntries } from './ledger.ts';

/** A ledger as a document. Times are ISO 8601. */
export interface LedgerExport {
  version: 1;
  keys: {
    kind: 'dedup' | 'once';
    store: string;
    key: string;
    /** For a `once` step that is keyed by the `dedup` item or the run that `key` names. */
    path?: string;
    /** The store of that `dedup` item. */
    under?: string;
    /** For a `once.key` or a nested item: the item or event that it was part of. */
    within?: KeyRef;
    /** For an item: the `once.key`s that its steps found done by something else. */
    borrowed?: KeyRef[];
    /** The item that it was made for, on one line for people. */
    words?: string;
    /** For an item: a person changed one of its texts before approving it. */
    wasEdited?: true;
    state: 'done' | 'rejected' | 'unknown';
    changedAt: string;
    receipt?: Value;
    reason?: string;
    expiresAt?: string;
    /** On a key with a long number: it was not rounded, so it holds back no other id. */
    isExact?: true;
    /** For an unknown key: what its check needs to settle it. */
    before?: FirstLook;
    self?: Value;
  }[];
  /** The `dedup` items that are not done, with what they have done and what was approved for them. Absent if none. */
  unfinished?: { store: string; key: string; words?: string; changedAt: string; halfway: Halfway }[];
}

export type ExportedKey = LedgerExport['keys'][number];

const MAX_FAULTS_SHOWN = 10;
const time = z.iso.datetime({ offset: true });
const sightingSchema = z.strictObject({
  at: z.number(),
  step: z.string(),
  site: z.string(),
  page: z.string(),
  rendered: z.boolean(),
  wasMissing: z.boolean(),
  sends: z.array(z.string()),
  sought: z.array(z.strictObject({ words: z.string(), count: z.int(), spots: z.array(z.string()) })),
});
const firstLookSchema = z.union([
  z.literal('failed'),
  z.strictObject({ found: z.string(), seen: z.string(), check: z.string(), sighting: sightingSchema }).partial(),
]);
const refSchema = z.strictObject({
  kind: z.enum(['dedup', 'once']),
  store: z.string().min(1),
  key: z.string().min(1),
  path: z.string().optional(),
});
const valuesSchema = z.record(z.string(), z.json());
const workSchema = z.custom<Work>(
  (work) => z.looseObject({ step: z.string(), fingerprint: z.string() }).safeParse(work).success,
);
const draftSchema = z.strictObject({
  text: z.string(),
  edited: z.boolean(),
  approvedAt: z.number(),
  about: z.string(),
  context: z.string(),
  sends: z.record(z.string(), z.string()),
  used: z.literal(true).optional(),
  objection: z.string().optional(),
});
const placesSchema = z.record(z.string(), z.strictObject({ channel: z.string(), written: z.string() }));
const halfwaySchema = z.strictObject({
  answers: valuesSchema,
  inDoubt: z.boolean(),
  doubts: z.array(refSchema).optional(),
  acts: z.strictObject({ work: z.array(workSchema), places: placesSchema }).optional(),
  unsent: z.strictObject({ drafts: z.record(z.string(), draftSchema), answers: valuesSchema }).optional(),
});
const documentSchema: z.ZodType<LedgerExport> = z.strictObject({
  version: z.literal(1, 'this pawl reads version 1'),
  keys: z.array(
    refSchema
      .extend({
        under: z.string().min(1).optional(),
        within: refSchema.optional(),
        borrowed: z.array(refSchema).optional(),
        words: z.string().optional(),
        wasEdited: z.literal(true).optional(),
        state: z.enum(['done', 'rejected', 'unknown']),
        changedAt: time,
        receipt: z.json().optional(),
        reason: z.string().optional(),
        expiresAt: time.optional(),
        isExact: z.literal(true).optional(),
        before: firstLookSchema.optional(),
        self: z.json().optional(),
      })
      .refine(
        ({ kind, path, under }) => kind === 'once' || (path ?? under) === undefined,
        'only a once key can have a path or lie under another',
      ),
  ),
  unfinished: z
    .array(
      refSchema
        .pick({ store: true, key: true })
        .extend({ words: z.string().optional(), changedAt: time, halfway: halfwaySchema }),
    )
    .optional(),
});

export async function exportLedger(session: Session, store?: string): Promise<LedgerExport> {
  // A key that the export missed would be done again wherever it is imported.
  await session.look(async (temporal) => temporal && awaitListing(temporal));
  const entries = await listEntries(session, store);
  const unfinished = entries.flatMap(({ ref: { store, key }, state, words, at, halfway }) =>
    halfway && state !== 'done' && state !== 'rejected'
      ? [{ store, key, words, changedAt: new Date(at).toISOString(), halfway }]
      : [],
  );
  // What only the holds of runs tell is written out, since holds are not exported.
  const itemAround = itemFinder(entries);
  const keys = entries.flatMap((entry) =>
    toExportedKey(entry, entry.under === undefined ? itemAround(entry) : undefined),
  );
  return { version: 1, keys, ...(unfinished.length > 0 && { unfinished }) };
}

function toExportedKey(entry: KeyEntry, within: KeyRef | undefined): ExportedKey[] {
  const exactness = /\d{16}/.test(entry.ref.key) && isExact(entry) && { isExact: true as const };
  const common = {
    ...entry.ref,
    ...exactness,
    under: entry.under,
    within,
    words: entry.words,
    changedAt: new Date(entry.at).toISOString(),
  };
  const expiry = 'expiresAt' in entry && entry.expiresAt ? { expiresAt: new Date(entry.expiresAt).toISOString() } : {};
  switch (entry.state) {
    case 'free':
    case 'claimed':
      return [];
    case 'intent':
      return [
        {
          ...common,
          state: 'unknown',
          reason: `Run ${entry.hold.owner.runId} was acting during the export.`,
          before: entry.before,
        },
      ];
    case 'unknown':
      return [{ ...common, state: 'unknown', reason: entry.reason, before: entry.before, self: entry.self }];
    case 'done':
      return [
        {
          ...common,
          state: 'done',
          receipt: entry.receipt,
          borrowed: entry.borrowed,
          wasEdited: entry.wasEdited,
          ...expiry,
        },
      ];
    case 'rejected':
      return [{ ...common, state: 'rejected', ...expiry }];
  }
}

export async function importLedger(
  session: Session,
  document: unknown,
  { onProgress }: ImportOptions = {},
): Promise<ImportReport> {
  const { keys, unfinished = [] } = parseDocument(document);
  const expired = ({ expiresAt }: ExportedKey) => expiresAt !== undefined && Date.parse(expiresAt) <= Date.now();
  // The steps of an item expire with it.
  const lapsed = new Set(keys.filter(expired).map(nameOf));
  const orphaned = ({ under, key }: ExportedKey) => under && lapsed.has(nameOf({ kind: 'dedup', store: under, key }));
  const live = keys.filter((key) => !expired(key) && !orphaned(key));
  const distinct = [...new Map(live.map((key) => [nameOf(key), key])).values()];

  let done = keys.length - distinct.length;
  // New keys come in long stretches. So after a new key the next is created straight away, which saves a read.
  let lastWasNew = false;
  const added = await inBatches(distinct, async (key) => {
    const isNew = await session.use((temporal) => importKey(temporal, key, lastWasNew));
    lastWasNew = isNew;
    onProgress?.({ done: ++done, total: keys.length });
    return isNew;
  });
  await inBatches(unfinished, (item) => session.use((temporal) => importUnfinished(temporal, item)));
  const imported = added.filter(Boolean).length;
  if (imported > 0) await session.use(awaitListing);
  return { imported, skipped: keys.length - imported };
}

function parseDocument(document: unknown): LedgerExport {
  const parsed = documentSchema.safeParse(document);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues
    .slice(0, MAX_FAULTS_SHOWN)
    .map(({ path, message }) => `\n  ${z.core.toDotPath(path) || 'the document'}: ${message}`);
  throw new PawlError(
    'usage',
    `Nothing was imported. This is not what \`pawl ledger export\` writes:${faults.join('')}`,
  );
}

async function importUnfinished(temporal: Temporal, item: NonNullable<LedgerExport['unfinished']>[number]) {
  const { store, key, words, changedAt, halfway } = item;
  const present = await readKey(temporal, { kind: 'dedup', store, key });
  const at = Date.parse(changedAt);
  if (present.state !== 'free' || (present.halfway && present.at >= at)) return;
  await changeKey(temporal, present.ref, { kind: 'import', entry: { ...present, words, at, halfway } });
}

async function importKey(temporal: Temporal, exported: ExportedKey, likelyNew: boolean): Promise<boolean> {
  const { kind, store, key, path, under, within, words, before } = exported;
  const ref = { kind, store, key, ...(path !== undefined && { path }) };
  const given = {
    ...toKeyState(exported),
    ref,
    under,
    within,
    words,
    before,
    isExact: exported.isExact,
    at: Date.parse(exported.changedAt),
  };
  if (likelyNew && under === undefined && (await createKey(temporal, { ...given, generation: 0 }))) return true;
  const present = await readKey(temporal, ref);
  if (present.state !== 'free') return false;
  // Generations count what this ledger has forgotten, so they are not taken from the document.
  const { generation } = under === undefined ? present : await readKey(temporal, { kind: 'dedup', store: under, key });
  const entry = { ...given, generation };
  if (await createKey(temporal, entry)) return true;
  let stored = await changeKey(temporal, ref, { kind: 'import', entry });
  // A key that was voided with its item reads as free, but is still stored.
  if (stored.generation < generation) {
    await changeKey(temporal, ref, { kind: 'forget' });
    stored = await changeKey(temporal, ref, { kind: 'import', entry });
  }
  return stored.at === entry.at;
}

function toKeyState({
  state,
  receipt = null,
  reason = 'It was imported as unknown.',
  expiresAt,
  self,
  borrowed,
  wasEdited,
}: ExportedKey): KeyState {
  if (state === 'unknown') return { state, reason, self };
  const expiry = expiresAt === undefined ? {} : { expiresAt: Date.parse(expiresAt) };
  return state === 'done' ? { state, receipt, borrowed, wasEdited, ...expiry } : { state, ...expiry };
}
