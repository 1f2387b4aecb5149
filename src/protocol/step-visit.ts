import type { Usage } from './usage.ts';
import type { Value } from './value.ts';

/**
 * `reused`: its value is that of an earlier run, through a retry or a `once` receipt. `skipped`: by its `if`, or as a
 * duplicate, rejected or deferred. `unknown`: it may have acted. `left out`: by a dry run, wholly or in part.
 */
export type StepState =
  'running' | 'waiting' | 'done' | 'reused' | 'left out' | 'skipped' | 'failed' | 'unknown' | 'stopped';

/** `busy` takes the place of `after` if the page was still working, so that it does not show the outcome. */
export const MOMENTS = ['before', 'after', 'busy'] as const;
export type Moment = (typeof MOMENTS)[number];
/** The paths of the pictures of the page around a browser step's commit. */
export type CommitPictures = Partial<Record<Moment, string>>;

/** One visit to a step, or to one item of an `each`. Times are ISO 8601 in UTC. */
export interface StepVisit {
  /** Counts from 0, in the order in which visits began. */
  index: number;
  /** The visit's label, such as `lines[2].gist`, which the log and `retry --from` use too. */
  step: string;
  /** The step's id in the run's graph. The graph has no steps of a called definition. */
  node: string;
  /** As in the graph, or `item`, or an agent's `tool` call or `sub-agent`. */
  kind: string;
  /** The `index` of the visit that it lies within. */
  parent?: number;
  state: StepState;
  /** Counts from 1, by the step's `retry`. */
  attempt: number;
  startedAt: string;
  finishedAt?: string;
  input?: Value;
  value?: Value;
  /** `input` or `value` was long, and is cut short here. */
  abridged?: true;
  /** It has acted or may have, and has no `once` to keep `retry --from` from doing so again. */
  mayRepeat?: true;
  error?: string;
  /** The path of the last picture that it took, on the machine that has the browser. */
  screenshot?: string;
  /** Those that are on this machine. */
  pictures?: CommitPictures;
  usage?: Usage;
}
