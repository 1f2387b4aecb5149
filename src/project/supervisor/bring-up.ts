import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { PawlError } from '../../protocol/errors.ts';
import { fingerprintOf, pluginFiles } from '../catalog/plugins/plugin-files.ts';
import { type Build, currentBuild } from '../folder/build.ts';
import { environmentOf } from '../folder/dot-env.ts';
import { isDrill } from '../folder/drill-files.ts';
import { type Project, shellOf } from '../folder/project.ts';
import { variablesIn } from '../folder/variable-kinds.ts';
import { provideTemporal } from '../system/programs/temporal-program.ts';
import type { ServerSettings, SupervisorStatus, UpRequest } from './messages.ts';
import { ask } from './socket.ts';

const DEFAULT_IDLE_MINUTES = 15;
/** `up` is asked more than once, since a supervisor may be ending just as it is asked. */
const ATTEMPTS = 3;

type Wish = Omit<UpRequest, 'build' | 'server' | 'idleMs' | 'env'>;

export function upRequest(project: Project, wish: Wish): UpRequest {
  const idleMs = idleMinutes(environmentOf(project)) * 60_000;
  return { ...wish, build: buildFor(project), idleMs, env: variablesIn(shellOf(project).env) };
}

/** Plugins run inside the worker, so a change to one replaces it as a new build does. */
export const buildFor = (project: Project): Build => ({
  ...currentBuild(),
  plugins: fingerprintOf(pluginFiles(project)),
});

/** Starts whichever of the supervisor, the embedded server and the worker is not running, and waits for them. */
export async function bringUp(project: Project, wish: Wish): Promise<SupervisorStatus> {
  // A drill's server must leave the project's port to the project's own.
  const env = { ...environmentOf(project), ...(isDrill(project) && { PAWL_PORT: '0' }) };
  const request = upRequest(project, wish);
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const status = await ask(project, 'status', {});
    const runsWell = status?.address !== undefined && status.problem === undefined;
    const server = wish.external || runsWell ? undefined : await serverSettings(env);
    if (!status) await spawnSupervisor(project, request.build);
    const ready = await ask(project, 'up', { ...request, server });
    if (ready) return ready;
  }
  throw new PawlError('environment', `pawl's supervisor keeps ending. See ${join(project.stateDir, 'logs')}.`);
}

function idleMinutes({ PAWL_IDLE_MINUTES: setting }: NodeJS.ProcessEnv): number {
  const minutes = setting ? Number(setting) : DEFAULT_IDLE_MINUTES;
  if (minutes > 0 && Number.isFinite(minutes)) return minutes;
  throw new PawlError('usage', `PAWL_IDLE_MINUTES is "${setting}", but must be a number above 0.`);
}

async function serverSettings(env: NodeJS.ProcessEnv): Promise<ServerSettings> {
  const setting = env.PAWL_PORT;
  if (setting && !(/^\d+$/.test(setting) && Number(setting) < 65536)) {
    throw new PawlError('usage', `PAWL_PORT is "${setting}", but must be a port number, or 0 for any free port.`);
  }
  return { program: await provideTemporal(env), port: setting ? Number(setting) : undefined };
}

/** Returns once some supervisor listens: this one, or one that won the race. */
async function spawnSupervisor(project: Project, build: Build): Promise<void> {
  const entry = join(build.folder, 'worker', 'supervisor', 'main.js');
  const child = spawn(process.execPath, [entry, project.root, project.stateDir], {
    cwd: '/',
    detached: true,
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  const stderr = child.stderr ? text(child.stderr).catch(() => '') : '';
  const listening = await Promise.race([
    once(child, 'message').then(() => true),
    once(child, 'exit').then(([code]) => code === 0),
  ]);
  if (!listening) throw new PawlError('environment', `pawl's supervisor cannot start: ${(await stderr).trim()}`);
  if (child.connected) child.disconnect();
  child.stderr?.destroy();
  child.unref();
}
