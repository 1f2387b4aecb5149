import type { CatalogEntry } from '../../project/catalog/catalog.ts';
import type { Project } from '../../project/folder/project.ts';
import type { Temporal } from '../../project/temporal/temporal.ts';
import type { EventKind, ListenerReport } from '../../protocol/events.ts';
import type { OpenRunStatus, StopOptions, WorkflowStatus } from '../types.ts';
import type { ScheduleStatus } from './schedules/types.ts';

/** The fields of a workflow's status that its triggers fill in. */
export type TriggerFields = Pick<WorkflowStatus, 'nextRunAt' | 'daemon' | 'schedulePaused' | EventKind>;

/** A standing way to start a workflow's runs. The commands that serve all of them know of one only through this. */
export interface Trigger {
  /** The workflows that have this trigger, by id. The list may miss a change of the last moment. */
  list(temporal: Temporal): Promise<Map<string, Partial<TriggerFields>>>;
  /** Set if a definition asks for the trigger, and `pawl schedule apply` sets it up. */
  declared?: Declared;
  /** Set if a workflow with this trigger counts as running between its runs too, until `pawl stop` ends the trigger. */
  keepsRunning?: {
    /** Completes "It is still running, as …". */
    as: string;
    isOpen(temporal: Temporal, id: string): Promise<boolean>;
    stop(temporal: Temporal, id: string, options: StopOptions): Promise<void>;
  };
  /** The trigger's words in `pawl summary`. `applied` is what `pawl schedule list` shows of this kind of trigger. */
  summary: {
    /** A few words for the workflow's own line. */
    fact(status: WorkflowStatus, applied?: ScheduleStatus): string | undefined;
    /** Completes "The workflow …", if something keeps the trigger from starting runs. */
    heldUp?(status: WorkflowStatus, applied?: ScheduleStatus): string | undefined;
    /** A line below all workflows. */
    footnote?(statuses: WorkflowStatus[], applied: ScheduleStatus[]): string | undefined;
  };
}

/** How `pawl schedule` handles a trigger. `Setting` is plain data, by which `apply` sees whether anything changed. */
export interface Declared<Setting = unknown> {
  kind: ScheduleStatus['kind'];
  /** What becomes of its times or events in each state, in whole sentences. */
  meaning: Record<ScheduleStatus['state'], string>;
  /** Whether the definition has the trigger's key, even if that asks for nothing. */
  isWrittenIn(entry: CatalogEntry): boolean;
  settingOf(entry: CatalogEntry): Setting | undefined;
  /** The reason to give for a definition that has no setting. */
  whyNone(entry: CatalogEntry): string;
  /** Gives a reason if `apply` must create the trigger only when the workflow is named. */
  whyOnlyByName?(entry: CatalogEntry): string | undefined;
  inWords(setting: Setting): string;
  /** The workflows for which the trigger is applied. The list may miss a change of the last moment. */
  ids(temporal: Temporal): Promise<string[]>;
  read(temporal: Temporal, id: string): Promise<Applied<Setting> | undefined>;
  /** `put` and `remove` must be safe to repeat, and to run beside another `apply`. */
  put(temporal: Temporal, id: string, setting: Setting): Promise<void>;
  remove(temporal: Temporal, id: string): Promise<void>;
  /** Set if the trigger remembers things by its workflow's id, which a renamed workflow has to keep. */
  inheritance?: {
    isSameSource(former: Setting, setting: Setting): boolean;
    /** Must be safe to repeat. Yields a sentence for `apply` to show. */
    carryOver(temporal: Temporal, formerId: string, id: string): Promise<string>;
  };
  /** Waits until an applied trigger works, if that takes a worker, and yields what `apply` tells of it. */
  confirm?(where: { project: Project; temporal: Temporal; id: string }, setting: Setting): Promise<ListenerReport>;
  setPaused(temporal: Temporal, id: string, paused: boolean): Promise<void>;
}

export interface Applied<Setting = unknown> {
  setting: Setting;
  paused: boolean;
  status(): Promise<Omit<ScheduleStatus, 'outdated' | 'meaning'>>;
}

/** Whether a run does nothing but wait, and not only inside its `dedup` items, where it would hold no trigger up. */
export function waitsInTheWay({ inbox, active, waitsInItems }: OpenRunStatus): boolean {
  const waits = inbox.length > 0 || (active.length > 0 && active.every(({ doing }) => doing.startsWith('waiting')));
  return waits && !waitsInItems;
}
