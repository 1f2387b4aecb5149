import type { Project } from '../project/folder/project.ts';
import type { Temporal } from '../project/temporal/temporal.ts';

/** What the worker lends to its activities. */
export interface Host {
  project: Project;
  temporal: Temporal;
  /** Whether this worker belongs to a crash drill. */
  drilled: boolean;
  /** Makes sure that this worker polls these platforms' queues, if it serves them. */
  servePlatforms(platforms: string[]): Promise<void>;
}
