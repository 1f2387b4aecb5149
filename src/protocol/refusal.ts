import type { DefinitionMemo } from './definition.ts';
import { PawlError } from './errors.ts';
import { shellCommand } from './shell-command.ts';

// A refusal reaches the client as text alone, so its wording and its reading are kept together.
const STOPPED = 'is stopped. Let it run again with';
const BUSY = 'which is all that its "concurrency" allows';

/** Why a definition in this state admits no run. */
export function refusalMessage(id: string, { stopped, running }: DefinitionMemo): string {
  if (stopped) return `"${id}" ${STOPPED} \`${shellCommand('pawl', 'reset', id)}\`.`;
  const wait = shellCommand('pawl', 'wait', running[0]?.runId ?? '');
  const count = running.length === 1 ? 'is already running' : `already has ${running.length} runs open`;
  return `"${id}" ${count}, ${BUSY}. Follow it with \`${wait}\`, or stop it.`;
}

export function refusalError(message: string): PawlError {
  return new PawlError(message.includes(BUSY) ? 'busy' : message.includes(STOPPED) ? 'stopped' : 'refused', message);
}
