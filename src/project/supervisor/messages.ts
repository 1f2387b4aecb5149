import { clip } from '../../protocol/clip.ts';
import type { Build } from '../folder/build.ts';
import type { Shell } from '../folder/project.ts';
import type { Variables } from '../folder/variable-kinds.ts';

export const EMBEDDED_NAMESPACE = 'default';
export const EMBEDDED_LEDGER_NAMESPACE = 'pawl-ledger';

/** The shell that a run was started from. */
export type Launch = Shell;

export interface ServerSettings {
  program: string;
  /** The only port to use; 0 for any but Temporal's usual one. Absent: the usual one if it is free. */
  port?: number;
}

export interface UpRequest {
  build: Build;
  /** Names the external server, if there is one. */
  external?: string;
  /** How to start the embedded server. Absent when the server is external or already runs well. */
  server?: ServerSettings;
  /** Whether the supervisor stays up when it is idle. */
  stay: boolean;
  idleMs: number;
  /** Where the asker expects large values to lie. */
  valuesPlace: string;
  /** The asker can do without a worker, and leaves one that runs as it is. */
  onlyLooks?: boolean;
  /** The asker's environment. The first that comes with `stay` is lent to the runs that have no shell. */
  env?: Variables;
}

export interface EmbeddedAddress {
  address: string;
  temporalUi: string;
}

export interface RunningStep {
  runId: string;
  step: string;
  platform?: string;
}

export interface SupervisorStatus extends Partial<EmbeddedAddress> {
  supervisorPid: number;
  external?: string;
  serverPid?: number;
  workerPid?: number;
  /** Why the server or the worker keeps dying. */
  problem?: string;
  /** The steps that workers are finishing before they end. */
  finishing?: RunningStep[];
}

export interface PracticeAddresses {
  /** Each site's origin, by name. `index` shows what was posted, and `model` stands in for the chat endpoint. */
  sites: Record<string, string>;
  cdpPort?: number;
}

type Nothing = Record<string, never>;

/** All that a supervisor can be asked. It may be of an older build than the asker, so only add to this. */
interface SupervisorApi {
  status(request: Nothing): SupervisorStatus;
  /** Answers once the server and the worker are ready. */
  up(request: UpRequest): SupervisorStatus;
  /** Answers once the embedded server is ready, and starts nothing. */
  server(request: Nothing): EmbeddedAddress;
  /** Answers once the workers have finished their steps, which `now` cuts off, and they and the server have ended. */
  down(request: { now?: boolean }): SupervisorStatus;
  /** A worker that is ending reports the steps that it has left. `isGuest`: a person started it, with `pawl worker`. */
  finishing(request: { pid: number; steps: RunningStep[]; isGuest?: boolean }): Nothing;
  /** A worker that is ending asks this, and is answered once the workers before it have ended. */
  outlast(request: { pid: number }): Nothing;
  /** Answers when the supervisor is told `down`, and not if it ends in another way. */
  hold(request: Nothing): Nothing;
  /** Answers once the launch's seal is in the run's folder. */
  putLaunch(request: { runId: string; launch: Launch }): Nothing;
  /** Yields the run's launch. If that is lost, `candidates` has the recent values of each variable in `names`. */
  getLaunch(request: { runId: string; names?: string[] }): {
    launch?: Launch;
    lent?: Variables;
    candidates?: Record<string, string[]>;
  };
  addShell(request: { env: Variables }): Nothing;
  /** Answers once the practice sites are ready, and their browser too if `chrome` names the program. */
  practice(request: { chrome?: string }): PracticeAddresses;
}

export type Method = keyof SupervisorApi;
export type RequestOf<M extends Method> = Parameters<SupervisorApi[M]>[0];
export type ResultOf<M extends Method> = ReturnType<SupervisorApi[M]>;
export type SupervisorAnswer<M extends Method> = { result: ResultOf<M> } | { error: string };

/** The signals by which the supervisor tells a worker to take no more work and end. */
export const ORDERS = {
  /** The worker finishes its steps, and serves the ledger for as long as they need it. */
  finish: 'SIGTERM',
  /** The worker finishes its steps, and leaves the ledger to its successor. */
  handOver: 'SIGUSR2',
  /** The worker ends at once, and its steps are cut off. */
  cut: 'SIGINT',
} as const;

const MOST_NAMED = 5;

/** Names steps for a message, as in `step "send" of run post/1`. */
export function nameSteps(steps: RunningStep[]): string {
  const names = steps.slice(0, MOST_NAMED).map(({ runId, step }) => `step "${clip(step, 100)}" of run ${runId}`);
  return [...names, ...(steps.length > MOST_NAMED ? [`${steps.length - MOST_NAMED} more`] : [])].join(', ');
}
