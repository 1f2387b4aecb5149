import type { Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Project } from '../project/project.ts';
import { ask, dial, hold } from '../project/supervisor/socket.ts';
import { PawlError } from '../protocol/errors.ts';

/** Reading the inbox takes long when thousands of runs are open, and `pawl supply` remains. */
const SUPPLY_PATIENCE_MS = 10_000;

/** What runs in the background for a project. An external server has no `temporalUi` and no `serverPid`. */
export interface Background {
  address: string;
  namespace: string;
  temporalUi: string | null;
  serverPid: number | null;
  workerPid: number | null;
  supervisorPid: number | null;
}

/**
 * Starts whichever of the server and the worker is not running. They stay until `down`. Runs that wait for variables
 * go on if this process has their values.
 */
export async function up(project: Project): Promise<Background> {
  const { connect } = await import('../project/temporal.ts');
  const { address, namespace, temporalUi = null, close } = await connect(project, { stay: true });
  await close();
  await supplyWaitingRuns(project);
  const { serverPid = null, workerPid = null, supervisorPid = null } = (await ask(project, 'status', {})) ?? {};
  return { address, namespace, temporalUi, serverPid, workerPid, supervisorPid };
}

async function supplyWaitingRuns(project: Project): Promise<void> {
  const [{ Session }, { supplyAllThatFit }] = await Promise.all([import('./session.ts'), import('./supply.ts')]);
  const session = new Session(project);
  // Each item that is not supplied stays in the inbox, so no failure here is a failure to start.
  const supplied = supplyAllThatFit(session, process.env).catch(() => {});
  await Promise.race([supplied, sleep(SUPPLY_PATIENCE_MS, undefined, { ref: false })]);
  await session.close();
}

/** What to tell the user of `up` or `worker`, if `.env` wins over some of this process's variables. */
export async function loanWarning(project: Project): Promise<string | undefined> {
  const names = (await import('../project/dot-env.ts')).atOddsWithDotEnv(project, process.env);
  if (names.length === 0) return undefined;
  return `Runs that have no shell, such as a schedule's, take ${names.join(', ')} from .env and not from this shell.`;
}

/** Ends the worker, the embedded server and the supervisor. False if they were not running. */
export async function down(project: Project): Promise<boolean> {
  const watch = await dial(project);
  if (!watch) return false;
  const ended = untilEnded(watch);
  await ask(project, 'down', {}).catch((error: unknown) => {
    watch.destroy();
    throw error;
  });
  await ended;
  return true;
}

/**
 * Waits until `pawl down`, or until `signal` aborts and then does the same.
 * @throws PawlError if the supervisor ends in another way, so that a service manager starts it again.
 */
export async function stayUp(project: Project, signal: AbortSignal): Promise<void> {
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
  if (signal.aborted) await down(project);
  else if (told) await untilEnded(await dial(project));
  else throw new PawlError('environment', `pawl's supervisor has ended. See ${join(project.stateDir, 'logs')}.`);
}

async function untilEnded(watch: Socket | undefined): Promise<void> {
  if (watch) await new Promise((resolve) => watch.resume().on('close', resolve));
}

/** Runs `work` while a server is there for it: an external one, or the embedded one, which is started and held. */
export async function withServer(project: Project, work: () => Promise<void>): Promise<void> {
  const { externalServer } = await import('../project/server-location.ts');
  if (await externalServer(project)) return work();
  const { connect } = await import('../project/temporal.ts');
  const temporal = await connect(project);
  await work().finally(temporal.close);
}
