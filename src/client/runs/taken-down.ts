import { PawlError } from '../../protocol/errors.ts';
import { shellCommand } from '../../protocol/shell-command.ts';

/** What ends the wait for a run at `pawl down`. */
export function keptThroughDown(runId: string): PawlError {
  const wait = shellCommand('pawl', 'wait', runId);
  return new PawlError(
    'environment',
    `pawl was stopped with \`pawl down\`. The run is kept, and goes on with \`${wait}\`.`,
  );
}
