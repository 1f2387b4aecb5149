import type { WorkflowStatus } from '../types.ts';

/** Whether a workflow came with pawl and the user has done nothing with it yet. Lists show these after the others. */
export function isUnusedExample({ shipped, broken, state, nextRunAt, webhook, files }: WorkflowStatus): boolean {
  return shipped === true && !broken && state.status === 'idle' && !state.lastRun && !(nextRunAt || webhook || files);
}
