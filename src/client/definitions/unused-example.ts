import type { WorkflowStatus } from '../types.ts';

/** Whether a workflow came with pawl and the user has done nothing with it yet. Lists show these after the others. */
export function isUnusedExample(workflow: WorkflowStatus): boolean {
  const { shipped, broken, state } = workflow;
  return shipped === true && !broken && state.status === 'idle' && !state.lastRun && !hasTrigger(workflow);
}

type Triggers = Pick<WorkflowStatus, 'nextRunAt' | 'schedulePaused' | 'webhook' | 'files'>;

export const hasTrigger = ({ nextRunAt, schedulePaused, webhook, files }: Triggers) =>
  Boolean(nextRunAt || schedulePaused || webhook || files);
