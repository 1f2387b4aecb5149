import type { Project } from '../project/project.ts';
import { ask, dial } from '../project/supervisor/socket.ts';

/** What runs in the background for a project. An external server has no `temporalUi` and no `serverPid`. */
export interface Background {
  address: string;
  namespace: string;
  temporalUi: string | null;
  serverPid: number | null;
  workerPid: number | null;
  supervisorPid: number | null;
}

/** Starts whichever of the server and the worker is not running. They stay until `down`. */
export async function up(project: Project): Promise<Background> {
  const { connect } = await import('../project/temporal.ts');
  const { address, namespace, temporalUi = null, close } = await connect(project, { stay: true });
  await close();
  const { serverPid = null, workerPid = null, supervisorPid = null } = (await ask(project, 'status', {})) ?? {};
  return { address, namespace, temporalUi, serverPid, workerPid, supervisorPid };
}

/** Ends the worker, the embedded server and the supervisor. False if they were not running. */
export async function down(project: Project): Promise<boolean> {
  const watch = await dial(project);
  if (!watch) return false;
  const ended = new Promise((resolve) => watch.resume().on('close', resolve));
  await ask(project, 'down', {}).catch((error: unknown) => {
    watch.destroy();
    throw error;
  });
  await ended;
  return true;
}

/** Runs `work` while a server is there for it: an external one, or the embedded one, which is started and held. */
export async function withServer(project: Project, work: () => Promise<void>): Promise<void> {
  const { externalServer } = await import('../project/server-location.ts');
  if (await externalServer(project)) return work();
  const { connect } = await import('../project/temporal.ts');
  const temporal = await connect(project);
  await work().finally(temporal.close);
}
