import type { KeyRef } from '../../protocol/key-ref.ts';
import type { NumberedItems, Work } from '../../protocol/retry.ts';
import { isMap, mapStrings, type Value } from '../../protocol/value.ts';
import { showEnvMarks } from '../env-refs.ts';
import { isSetAside, setAside } from '../places.ts';
import { shortHash } from '../short-hash.ts';
import type { Machine, Memory, NotedWork } from './state.ts';
import { enclosingClaim, type Visit } from './threads.ts';

/* How earlier work is filed and found again. A retry has a memory of its run, and a halfway item has one of itself. */

/** The slash keeps a step called `constructor` apart from what every object has. */
export const entryFor = (step: string) => `/${step}`;
const entryOfWork = (done: Work) => entryFor('items' in done ? `${done.step}[]` : done.step);

/** @param work Oldest first. */
export function memoryOf(work: Work[]): Memory {
  const memory: Memory = { work: {}, strays: [], keyPaths: {} };
  work.forEach((done, order) => {
    if ('passed' in done) return;
    file(memory, { ...done, order });
    if ('key' in done && done.key.path !== undefined) memory.keyPaths[entryFor(done.key.path)] = true;
  });
  return memory;
}

/** Newer work replaces older of the same label, but a key that has acted is never forgotten. */
export function file(memory: Memory, done: Memory['work'][string]): void {
  const entry = entryOfWork(done);
  const older = memory.work[entry];
  memory.work[entry] = done;
  if (isSetAside(done)) memory.strays.push(entry);
  if (!older || !('key' in older && 'key' in done)) return;
  if (older.key.path !== undefined && older.key.path !== done.key.path) file(memory, setAside(older));
}

/** What the memory still holds, oldest first. */
export function remainingWork(memory: Memory | undefined): Work[] {
  const work = Object.values(memory?.work ?? {}).sort((a, b) => (a.order ?? 0) - (b.order ?? 0));
  return work.map(({ order: _, ...done }) => done);
}

/** No key may serve two steps, so a step whose label was once another's gets a key such as `post+2`. */
export function unusedKey({ machine, thread }: Visit, key: KeyRef): KeyRef {
  const claim = enclosingClaim(machine, thread);
  const { keyPaths = {} } = (claim ? claim.memory : machine.state.inheritance) ?? {};
  let { path } = key;
  for (let count = 2; path !== undefined && keyPaths[entryFor(path)]; count++) path = `${key.path}+${count}`;
  return { ...key, path };
}

/** What a step depends on: its input, and its `dedup` item's key, so that an approval cannot pass to another item. */
export function givenTo({ machine, thread, frame }: Visit, input = frame.input): Value {
  return [enclosingClaim(machine, thread)?.ref.key ?? null, input ?? null];
}

/** A mark's random part is new in each plan, so it is left out. */
export const fingerprintOf = ({ plan }: Machine, given: Value) =>
  shortHash(JSON.stringify(showEnvMarks(given, plan.env)));

/** Leaves out what differs in every run although the step means the same. */
export function fingerprintSansRun(machine: Machine, given: Value): string {
  const { runId, startedAt } = machine.state.facts;
  const blank = (text: string) => text.replaceAll(runId, '').replaceAll(startedAt, '');
  return fingerprintOf(machine, mapStrings(given, blank));
}

export function hashed(machine: Machine, { given, isRemote, ...noted }: NotedWork): Work {
  const fingerprint = fingerprintOf(machine, given);
  if ('list' in noted) return { step: noted.step, fingerprint, ...digestsOf(machine, noted.list) };
  return { ...noted, fingerprint, ...(isRemote && { sansRun: fingerprintSansRun(machine, given) }) };
}

/** The first of these that an item has tells which one it is, though its other fields change. */
const NAMING_FIELDS = ['id', 'guid', 'uuid', 'key', 'slug', 'url', 'link', 'href', 'email', 'name', 'title'];

export function digestsOf(machine: Machine, list: Value[]): Required<NumberedItems> {
  const idOf = (item: Value) =>
    isMap(item) ? NAMING_FIELDS.map((field) => item[field]).find((id) => id != null) : undefined;
  const ids = list.map(idOf).map((id) => (id === undefined ? '' : fingerprintOf(machine, id)));
  return { items: list.map((item) => fingerprintOf(machine, item)), ids };
}

/** A step's value without what differs each time although the site is the same, such as a reply's `Date`. */
export const steadyPartOf = (value: Value) => (isMap(value) ? { ...value, headers: null, stderr: null } : value);
