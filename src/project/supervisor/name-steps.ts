import { clip } from '../../protocol/clip.ts';
import type { RunningStep } from './messages.ts';

const MOST_NAMED = 5;

/** Such as `step "send" of run post/1`. */
export function nameSteps(steps: RunningStep[]): string {
  const names = steps.slice(0, MOST_NAMED).map(({ runId, step }) => `step "${clip(step, 100)}" of run ${runId}`);
  return [...names, ...(steps.length > MOST_NAMED ? [`${steps.length - MOST_NAMED} more`] : [])].join(', ');
}
