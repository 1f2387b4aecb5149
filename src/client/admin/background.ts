import { existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { databaseFile, type Project } from '../../project/folder/project.ts';
import { endStandby, putOnStandby, standbyNotice } from '../../project/folder/state-identity.ts';
import { nameSteps, type RunningStep } from '../../project/supervisor/messages.ts';
import { ask, dial, hold } from '../../project/supervisor/socket.ts';
import { PawlError } from '../../protocol/errors.ts';

/** How long `up` tries to supply waiting runs. Thousands of them take longer, and are left to `pawl supply`. */
const SUPPLY_PATIENCE_MS = 10_000;
const WAIT_POLL_MS = 500;

export { nameSteps };

/** What runs in the background for a project. An external server has no `temporalUi` and no `serverPid`. */
export interface Background {
  address: string;
  namespace: string;
  temporalUi: string | null;
  serverPid: number | null;
  workerPid: number | null;
  supervisorPid: number | null;
  /** Why nothing runs, and what to do, if the project's state is on standby. */
  standby?: string;
}

/**
 * Starts whichever of the server and the worker is not running. They stay until `down`. Runs that wait for variables
 * go on if this process has their values. `goOn` ends a standby.
 */
export async function up(project: Project, { goOn = false } = {}): Promise<Background> {
  if (goOn) endStandby(project);
  const { connect } = await import('../../project/temporal/temporal.ts');
  const { address, namespace, temporalUi = null, embedded, close } = await connect(project, { stay: true });
  await close();
  const notice = embedded ? standbyNotice(project) : undefined;
  if (!notice) await supplyWaitingRuns(project);
  const { serverPid = null, workerPid = null, supervisorPid = null } = (await ask(project, 'status', {})) ?? {};
  return { address, namespace, temporalUi, serverPid, workerPid, supervisorPid, standby: notice };
}

async function supplyWaitingRuns(project: Project): Promise<void> {
  const [{ Session }, { supplyAllThatFit }] = await Promise.all([import('../session.ts'), import('../inbox/inbox.ts')]);
  const session = new Session(project);
  // Each item that is not supplied stays in the inbox, so no failure here is a failure to start.
  const supplied = supplyAllThatFit(session, process.env).catch(() => {});
  await Promise.race([supplied, sleep(SUPPLY_PATIENCE_MS, undefined, { ref: false })]);
  await session.close();
}

/** What to tell the user of `up` or `worker`, if `.env` wins over some of this process's variables. */
export async function loanWarning(project: Project): Promise<string | undefined> {
  const names = (await import('../../project/folder/dot-env.ts')).atOddsWithDotEnv(project, process.env);
  if (names.length === 0) return undefined;
  return `Runs that have no shell, such as a schedule's, take ${names.join(', ')} from .env and not from this shell.`;
}

/** Lets nothing act in the project's state until `up` is told to go on. A worker that runs is left as it is. */
export async function standBy(project: Project): Promise<void> {
  const { externalServer } = await import('../../project/temporal/server-location.ts');
  if (!existsSync(databaseFile(project)) || (await externalServer(project))) {
    throw new PawlError(
      'refused',
      "Only the embedded server's state can be put on standby, and this project has none.",
    );
  }
  putOnStandby(project);
}

export interface DownOptions {
  /** Cuts running steps off, as a crash would. */
  now?: boolean;
  /** Is called with the names of the steps that `down` waits for, whenever they change. */
  onWait?: (steps: string) => void;
}

/** Ends the workers once they have finished their steps, then the server and the supervisor. False if none ran. */
export async function down(project: Project, { now, onWait }: DownOptions = {}): Promise<boolean> {
  const watch = await dial(project);
  if (!watch) return false;
  const ended = untilEnded(watch);
  const answered = ask(project, 'down', { now }, { patient: true }).then(() => true);
  try {
    let told = '';
    while (!(await Promise.race([answered, sleep(WAIT_POLL_MS, false, { ref: false })]))) {
      const steps = nameSteps((await ask(project, 'status', {}))?.finishing ?? []);
      if (steps && steps !== told) onWait?.(steps);
      told = steps;
    }
  } catch (error) {
    watch.destroy();
    throw error;
  }
  await ended;
  return true;
}

/**
 * Waits until `pawl down`, or until `signal` aborts and then does the same.
 * @throws PawlError if the supervisor ends in another way, so that a service manager starts it again.
 */
export async function stayUp(project: Project, signal: AbortSignal, options?: DownOptions): Promise<void> {
  let told = false;
  const held = await hold(project, () => {
    told = true;
  });
  if (held && !signal.aborted) {
    await new Promise((resolve) => {
      held.ref().on('close', resolve);
      signal.addEventListener('abort', resolve);
    });
  }
  if (signal.aborted) await down(project, options);
  else if (told) await untilEnded(await dial(project));
  else throw new PawlError('environment', `pawl's supervisor has ended. See ${join(project.stateDir, 'logs')}.`);
}

async function untilEnded(watch: Socket | undefined): Promise<void> {
  if (watch) await new Promise((resolve) => watch.resume().on('close', resolve));
}

/**
 * Runs a worker while a server is there for it: an external one, or the embedded one, which is started and kept.
 * `takenDown` aborts when `pawl down` is about to stop that.
 */
export async function withServer(project: Project, work: (takenDown?: AbortSignal) => Promise<void>): Promise<void> {
  const { externalServer } = await import('../../project/temporal/server-location.ts');
  if (await externalServer(project)) return work();
  const notice = standbyNotice(project);
  if (notice) throw new PawlError('refused', notice);
  const { connect } = await import('../../project/temporal/temporal.ts');
  const temporal = await connect(project);
  await work(temporal.takenDown).finally(temporal.close);
}

/** Has `pawl down` wait for this process, which is a worker with these steps left. */
export async function delayDown(project: Project, steps: RunningStep[]): Promise<void> {
  await ask(project, 'finishing', { pid: process.pid, steps, isGuest: true }).catch(() => {});
}
