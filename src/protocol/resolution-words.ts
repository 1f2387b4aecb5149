import { runIdInKey } from './run-ref.ts';
import { shellCommand } from './shell-command.ts';

/** What follows now that a person has settled an unknown key. */
export function afterResolving({ key, state, runId }: { key: string; state: string; runId?: string }): string {
  const isDone = state === 'done';
  // A key that belongs to one run means nothing to the next.
  if (runId === undefined || !runIdInKey(key.slice(0, key.lastIndexOf('#')))) {
    return isDone ? 'It will not be repeated.' : 'The next run may do it.';
  }
  const retry = `\`${shellCommand('pawl', 'retry', runId)}\` ${isDone ? 'goes on past it' : 'runs it again'}.`;
  return `${retry} A new run starts from the top, and does every step anew.`;
}
