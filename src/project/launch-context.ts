import type { Project } from './project.ts';
import type { Launch } from './supervisor/messages.ts';
import { ask } from './supervisor/socket.ts';

/**
 * Lets a run see the environment and directory of the shell that starts it. They stay in the supervisor's memory,
 * never on disk or in history. Does nothing without a supervisor.
 */
export async function handOverLaunch(project: Project, runId: string, launch: Launch): Promise<void> {
  await ask(project, 'putLaunch', { runId, launch });
}

/** Undefined if the run was not started on this machine, or the supervisor has been restarted since. */
export async function fetchLaunch(project: Project, runId: string): Promise<Launch | undefined> {
  return (await ask(project, 'getLaunch', { runId }))?.launch;
}
