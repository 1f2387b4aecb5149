import type { Sinks } from '@temporalio/workflow';
import type { EnvRefs } from '../plan/env-refs.ts';
import type { StepCall } from '../plan/machine/effects.ts';
import type { RunScene } from '../plan/machine/look-again.ts';
import type { Inheritance, RunFacts } from '../plan/machine/state.ts';
import type { Plan } from '../plan/plan.ts';
import type { DefinitionChange, Finish, OpenRun } from './definition.ts';
import type { QueueChange } from './events.ts';
import type { KeyRef } from './key-ref.ts';
import type { LeaseChange, LeaseMemo } from './lease.ts';
import type { KeyChange, KeyEntry, RateReply, RateRequest, Sifted, SiftRequest } from './ledger.ts';
import type { LogEntry, Refusal } from './run.ts';
import type { ItemNote } from './run-item.ts';
import type { RunRef } from './run-ref.ts';
import type { StepVisit } from './step-visit.ts';
import type { ValueMap } from './value.ts';

/* What workflows and activities agree on. Runs in flight have these names and shapes in their histories. */

export type StepRun = Pick<RunFacts, 'runId' | 'chain' | 'realm'>;

/** The argument of a step's activity, whose type is the step's kind. */
export interface StepRequest extends StepCall {
  run: StepRun;
  env: EnvRefs;
  secrets: string[];
}

/** Query of a hold's token that yields a `StagedScene`, or null if this execution of the run made no such hold. */
export const SCENE_QUERY = 'scene';
export type StagedScene = RunScene & { setting: RunSetting };

/** The argument of a look's workflow. It yields why the key is still unknown, or null if it is not. */
export type LookRequest = StagedScene & { entry: KeyEntry & { state: 'unknown' } };

/** What a run needs to know of the worker's surroundings. Like the plan, it is fixed at the start. */
export interface RunSetting {
  /** The profile, and so the lease, of each platform that the plan uses. */
  profiles: Record<string, string>;
  /** How long a step's worker may be silent before it counts as lost. */
  heartbeatMs: number;
}

export type Beginning =
  | { plan: Plan; facts: RunFacts; config: ValueMap; setting: RunSetting; inheritance?: Inheritance }
  /** The definition cannot run. The run was admitted all the same, so that its failure is on record. */
  | { invalid: string }
  | { refused: Refusal };

export interface BeginRequest {
  id: string;
  run: OpenRun;
  input: unknown;
}

/** The run is an event's, and cannot begin yet. */
export interface Queued {
  queued: true;
}

export interface EngineActivities {
  /** Compiles the definition and asks it to admit the run. */
  begin(request: BeginRequest): Promise<Beginning | Queued>;
  /** `begin` for the run at the front of a queue. It fails, and so is tried again, until that run can begin. */
  beginWhenFree(request: BeginRequest): Promise<Beginning>;
  /** Notes that a queued run was stopped, so that its event gets no other. */
  dropEvent(request: BeginRequest): Promise<void>;
  changeQueue(id: string, change: QueueChange): Promise<void>;
  finish(id: string, change: Finish): Promise<void>;
  changeDefinition(id: string, change: DefinitionChange): Promise<void>;
  noticeClosedRuns(id: string): Promise<void>;
  /** Tells the ledger and the definition what a run that was terminated could not. */
  examineRun(id: string, run: RunRef): Promise<void>;
  /** Lets a run see the shell that started its daemon. */
  passLaunchOn(from: string, runId: string): Promise<void>;
  /** Rewrites `workflows/state.json`. */
  mirrorState(id: string): Promise<void>;
  changeLease(profile: string, change: LeaseChange): Promise<LeaseMemo>;
}

export interface LedgerActivities {
  changeKey(ref: KeyRef, change: KeyChange): Promise<KeyEntry>;
  peekKeys(refs: KeyRef[]): Promise<KeyEntry[]>;
  /** Like `peekKeys`, but says little of an item that another run has finished. */
  siftItems(request: SiftRequest): Promise<Sifted>;
  reserveSlot(request: RateRequest): Promise<RateReply>;
}

export interface WatchActivities {
  awaitClose(run: RunRef): Promise<void>;
}

export interface CourierActivities {
  /** Goes on until its worker ends. */
  carryNotices(): Promise<never>;
}

export interface RunSinks extends Sinks {
  runLog: {
    append(entries: LogEntry[], visits: StepVisit[]): void;
    itemize(notes: ItemNote[]): void;
    /** Keeps the plan's graph beside the journal. */
    draw(plan: Plan): void;
  };
}
