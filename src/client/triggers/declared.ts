import { isDeepStrictEqual } from 'node:util';
import { isError } from '../../formats/problem.ts';
import { type CatalogEntry, checkDefinition, listDefinitions } from '../../project/catalog/catalog.ts';
import type { Project } from '../../project/folder/project.ts';
import type { Temporal } from '../../project/temporal/temporal.ts';
import { PawlError } from '../../protocol/errors.ts';
import { shellCommand } from '../../protocol/shell-command.ts';
import { findEntry, isInCatalog, lookUpDefinition } from '../definitions/definitions.ts';
import { inBatches } from '../in-batches.ts';
import type { Session } from '../session.ts';
import type { ScheduleChange, ScheduleStatus, Schedules } from './schedules/types.ts';
import type { Applied, Declared, Trigger } from './trigger.ts';

/** What `pawl schedule` does, to every kind of trigger that a definition can declare. */
export function schedulesOf(session: Session, triggers: Trigger[]): Schedules {
  const kinds = triggers.flatMap(({ declared }) => declared ?? []);
  return {
    list: async () => [...(await listApplied(session, triggers)).values()].flat(),
    apply: (workflows = [], { dryRun = false } = {}) => apply(session, kinds, workflows, dryRun),
    pause: (workflow) => session.despiteStandby((session) => setPaused(session, kinds, workflow, true)),
    resume: (workflow) => setPaused(session, kinds, workflow, false),
    async remove(workflow) {
      const { id, own } = await findApplied(session, kinds, workflow);
      await session.despiteStandby((session) =>
        session.use((temporal) => Promise.all(own.map((kind) => kind.remove(temporal, id)))),
      );
      return { id };
    },
  };
}

export async function listApplied(session: Session, triggers: Trigger[]): Promise<Map<Trigger, ScheduleStatus[]>> {
  const entries = listDefinitions(session.project);
  const list = (kind: Declared) =>
    session.look(async (temporal) =>
      inBatches([...(await readAll(temporal, kind, entries)).values()], (each) => statusOf(kind, each, entries)),
    );
  return new Map(await inBatches(triggers, async (each) => [each, each.declared ? await list(each.declared) : []]));
}

/** The applied triggers of one kind, by their workflow's id. Lists lag, so those of `entries` are also looked up. */
async function readAll(temporal: Temporal | undefined, kind: Declared, entries: CatalogEntry[]) {
  if (!temporal) return new Map<string, Applied>();
  const wanted = entries.filter((entry) => kind.settingOf(entry)).map(({ id }) => id);
  const found = await inBatches([...new Set([...(await kind.ids(temporal)), ...wanted])].sort(), async (id) => {
    const applied = await kind.read(temporal, id);
    return applied ? [[id, applied] as const] : [];
  });
  return new Map(found.flat());
}

export async function statusOf(kind: Declared, applied: Applied, entries: CatalogEntry[]): Promise<ScheduleStatus> {
  const status = await applied.status();
  const entry = entries.find(({ id }) => id === status.id);
  const outdated = !isDeepStrictEqual(applied.setting, entry && kind.settingOf(entry));
  return { ...status, outdated, meaning: kind.meaning[status.state] };
}

/** Pauses or resumes all of a workflow's triggers, and yields the status of the first. */
async function setPaused(session: Session, kinds: Declared[], workflow: string, paused: boolean) {
  const { id, own } = await findApplied(session, kinds, workflow);
  return session.use(async (temporal) => {
    for (const kind of own) await kind.setPaused(temporal, id, paused);
    const applied = (await own[0].read(temporal, id)) ?? notScheduled(id);
    return statusOf(own[0], applied, listDefinitions(session.project));
  });
}

/** The kinds that are applied for a workflow. A trigger can outlive its definition, and is then named by its id. */
async function findApplied(session: Session, kinds: Declared[], workflow: string) {
  const entry = lookUpDefinition(session.project, workflow);
  const id = entry instanceof PawlError ? workflow : entry.id;
  const found = await session.look((temporal) => inBatches(kinds, async (kind) => temporal && kind.read(temporal, id)));
  const [first, ...others] = kinds.filter((_, index) => found[index]);
  if (first) return { id, own: [first, ...others] as const };
  if (entry instanceof PawlError) throw entry;
  return notScheduled(id);
}

function notScheduled(id: string): never {
  const apply = shellCommand('pawl', 'schedule', 'apply', id);
  throw new PawlError('not-found', `"${id}" is not scheduled. \`${apply}\` makes a schedule from its definition.`);
}

async function apply(session: Session, kinds: Declared[], workflows: string[], dryRun: boolean) {
  const { project } = session;
  const entries = listDefinitions(project);
  const states = await session.look((temporal) =>
    inBatches(kinds, async (kind) => ({ kind, applied: await readAll(temporal, kind, entries) })),
  );
  const appliedIds = states.flatMap(({ applied }) => [...applied.keys()]);
  const named = workflows.map((name) => (appliedIds.includes(name) ? name : idInCatalog(project, name)));
  const mayAsk = (entry: CatalogEntry) => kinds.some((kind) => kind.isWrittenIn(entry)) || entry.problems.some(isError);
  const ids = named.length > 0 ? named : [...appliedIds, ...entries.filter(mayAsk).map(({ id }) => id)].sort();

  // This comes first, since only the old name's trigger shows that there was a rename, and it may be removed below.
  const inherited = new Map<Declared, Map<string, string>>();
  const wanted = entries.filter(({ id }) => ids.includes(id));
  for (const { kind, applied } of dryRun ? [] : states) {
    inherited.set(kind, await inherit(session, kind, applied, entries, wanted));
  }

  const changes: ScheduleChange[] = [];
  for (const id of new Set(ids)) {
    const entry = entries.find((each) => each.id === id);
    const own = states.filter(({ kind, applied }) => applied.has(id) || (entry && kind.isWrittenIn(entry)));
    // A workflow that has no trigger at all is reported once.
    for (const { kind, applied } of own.length > 0 ? own : states.slice(0, 1)) {
      const { setting, ...change } = changeFor(project, entries, kind, id, applied.get(id)?.setting, named.length > 0);
      const carried = inherited.get(kind)?.get(id);
      if (carried) change.reason ??= carried;
      changes.push(change);
      if (dryRun) continue;
      // An `apply` that changes nothing starts pawl too, since the triggers need it to be up.
      await session.use(async (temporal) => {
        if (change.change === 'removed') await kind.remove(temporal, id);
        else if (setting && change.change !== 'unchanged') await kind.put(temporal, id, setting);
        if (setting) Object.assign(change, await kind.confirm?.({ project, temporal, id }, setting));
      });
    }
  }
  return changes;
}

/** A new trigger that has the source of one whose definition is gone counts as that one, renamed. Yields words by id. */
async function inherit(
  session: Session,
  kind: Declared,
  applied: Map<string, Applied>,
  entries: CatalogEntry[],
  wanted: CatalogEntry[],
): Promise<Map<string, string>> {
  const { inheritance } = kind;
  const words = new Map<string, string>();
  if (!inheritance) return words;
  const orphans = [...applied].filter(([id]) => !entries.some((entry) => entry.id === id));
  for (const entry of wanted) {
    const setting = !applied.has(entry.id) && kind.settingOf(entry);
    if (!setting) continue;
    for (const [formerId, former] of orphans) {
      if (!inheritance.isSameSource(former.setting, setting)) continue;
      words.set(entry.id, await session.use((temporal) => inheritance.carryOver(temporal, formerId, entry.id)));
    }
  }
  return words;
}

function idInCatalog(project: Project, workflow: string): string {
  const entry = findEntry(project, workflow);
  if (isInCatalog(project, entry)) return entry.id;
  throw new PawlError('usage', `${entry.file} cannot be scheduled where it is. Move it to definitions/.`);
}

export function changeFor(
  project: Project,
  entries: CatalogEntry[],
  kind: Declared,
  id: string,
  applied: unknown,
  isNamed: boolean,
): ScheduleChange & { setting?: unknown } {
  const from = applied ? kind.inWords(applied) : undefined;
  const entry = entries.find((each) => each.id === id);
  // A broken file must not lose its trigger. If no entry has this id, any unreadable file may be the one.
  const suspect = entry ?? entries.find(({ definition, problems }) => definition === null && problems.some(isError));
  const error = suspect && checkDefinition(project, suspect).find(isError);
  if (error) {
    return { id, change: 'skipped', from, reason: `${error.file}:${error.line}: ${error.message}`, broken: true };
  }
  const setting = entry && kind.settingOf(entry);
  if (!entry || !setting) {
    const reason = entry ? kind.whyNone(entry) : 'Its definition is gone.';
    return { id, change: applied ? 'removed' : 'skipped', from, reason };
  }
  const reason = !applied && !isNamed && kind.whyOnlyByName?.(entry);
  if (reason) return { id, change: 'skipped', reason };
  const change = !applied ? 'created' : isDeepStrictEqual(applied, setting) ? 'unchanged' : 'updated';
  return { id, change, from, to: kind.inWords(setting), setting };
}
