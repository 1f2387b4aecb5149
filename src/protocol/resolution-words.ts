import { runIdInKey } from './run-ref.ts';
import { shellCommand } from './shell-command.ts';

/** What follows now that a person has settled an unknown key. */
export function afterResolving({ key, state, runId }: { key: string; state: string; runId?: string }): string {
  const isDone = state === 'done';
  const forLaterRuns = isDone ? 'It will not be repeated.' : 'The next run may do it.';
  if (runId === undefined) return forLaterRuns;
  const retry = `\`${shellCommand('pawl', 'retry', runId)}\` ${isDone ? 'goes on past it' : 'runs it again'}.`;
  // A key that belongs to one run means nothing to the next.
  return runIdInKey(key.slice(0, key.lastIndexOf('#')))
    ? `Its run does not go on by itself: ${retry} A new run starts from the top, and does every step anew.`
    : `${forLaterRuns} Its own run does not go on by itself: ${retry}`;
}
