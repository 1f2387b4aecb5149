import type { Answer } from '../../protocol/inbox-kinds.ts';
import type { KeyRef } from '../../protocol/key-ref.ts';
import type {
  FirstLook,
  KeyChange,
  KeyEntry,
  RateReply,
  RateRequest,
  Sifted,
  SiftRequest,
} from '../../protocol/ledger.ts';
import type { ProofRequest } from '../../protocol/proof.ts';
import type { RepairRules } from '../../protocol/repair.ts';
import type { InboxItem } from '../../protocol/run.ts';
import type { Value } from '../../protocol/value.ts';
import type { ActivityKind, DoNode, NodeId } from '../plan.ts';
import type { StepOutcome } from '../step-outcome.ts';

/** What a thread can wait for. */
export type Awaitable = Task | Wait;

/** Work for the driver, which answers with `reply`. */
export type Task =
  | { kind: 'step'; call: StepCall }
  | { kind: 'close-tab'; platform: string }
  | { kind: 'key'; ref: KeyRef; change: KeyChange }
  | { kind: 'peek'; refs: KeyRef[] }
  | { kind: 'sift'; request: SiftRequest }
  | { kind: 'rate'; request: RateRequest };

/** The machine keeps these itself, so they cost no worker and survive continue-as-new. Times are epoch milliseconds. */
export type Wait =
  /** With `forRate` or `forCheck`, the browser is given up however short the wait is. */
  | { kind: 'timer'; until: number; forRate?: true; forCheck?: true }
  /** The thread may start this step once the items ahead of its own are through with their `vars`. */
  | { kind: 'turn'; node: NodeId; until?: undefined }
  | { kind: 'signal'; name: string; until?: number }
  | { kind: 'person'; item: InboxItem; until?: number };

export function isWait(effect: Awaitable): effect is Wait {
  return effect.kind === 'timer' || effect.kind === 'signal' || effect.kind === 'person' || effect.kind === 'turn';
}

export interface StepCall {
  activity: ActivityKind;
  label: string;
  input: Value;
  timeoutMs: number;
  repeat: DoNode['repeat'];
  onlyReads: boolean;
  /** Part of a check or a notice, so it starts even after a stop. */
  shielded: boolean;
  /** Null for a step that only `stop --now` may cut short. */
  stopGraceMs: number | null;
  platform?: string;
  rehearse: boolean;
  /** In a retry: where the browser would be, had the reused steps run. */
  resumeAt?: string;
  /** The run has a dollar budget, so no model may be asked whose price is not known. */
  needsPrice?: true;
  /** Absent from the calls that 0.1.0 made. */
  planVersion?: number;
  /** The same for every attempt at this visit, in a later run of the same `dedup` item too. */
  visit: string;
  /** `generation` makes the key that is offered to the other side a new one once the item or key is forgotten. */
  once?: { ref: KeyRef; token: string; generation: number; before?: FirstLook; proof?: ProofRequest };
  /** The step is part of a target's `login.steps`. */
  logsIn?: true;
  repairs?: RepairRules;
}

export type Reply =
  | { kind: 'step'; outcome: StepOutcome }
  | { kind: 'close-tab'; closed: boolean }
  | { kind: 'key'; entry: KeyEntry }
  | { kind: 'peek'; entries: KeyEntry[] }
  | { kind: 'sift'; sifted: Sifted }
  | { kind: 'rate'; slot: RateReply }
  /** Answers a task of the ledger's that failed for good. `inDoubt` is a key that may be left at intent. */
  | { kind: 'ledger-failed'; message: string; inDoubt?: KeyRef }
  | { kind: 'time-up' }
  | { kind: 'signal'; payload: Value }
  | { kind: 'person'; asked: string; answer: Answer };
