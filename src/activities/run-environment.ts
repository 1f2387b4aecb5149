import { withDotEnv } from '../project/dot-env.ts';
import { fetchLaunch, recallDirectory } from '../project/launch-context.ts';
import type { Project } from '../project/project.ts';
import type { RunRef } from '../protocol/definition.ts';
import type { StepRequest } from './activity-types.ts';

const RUNS_KEPT = 200;
const launches = new Map<string, Awaited<ReturnType<typeof fetchLaunch>>>();
const workerEnv = { ...process.env };

interface RunEnvironment {
  env: Record<string, string>;
  cwd: string;
}

export const runEnvironment = environmentAtHand;

export const stepEnvironment = (project: Project, { run }: StepRequest) => environmentAtHand(project, run);

/** The environment and directory of the shell that started the run; failing that, the worker's and the project's. */
export async function environmentAtHand(project: Project, { runId, chain }: RunRef): Promise<RunEnvironment> {
  if (!launches.has(chain)) {
    launches.set(chain, await fetchLaunch(project, runId));
    for (const oldest of [...launches.keys()].slice(0, -RUNS_KEPT)) launches.delete(oldest);
  }
  const launch = launches.get(chain);
  const env = { ...withDotEnv(project, launch?.env ?? workerEnv), PAWL_PROJECT: project.root, PAWL_RUN_ID: runId };
  return { env, cwd: launch?.cwd ?? recallDirectory(project, runId) ?? project.root };
}
