// The process of the worker that the supervisor keeps.
import { projectAt } from '../project/project.ts';
import { messageOf, PawlError } from '../protocol/errors.ts';
import { serve } from './serve.ts';

const [root = '.', stateDir] = process.argv.slice(2);
const stopping = new AbortController();
process.on('SIGTERM', () => stopping.abort());

try {
  await serve(projectAt(root, stateDir), {
    signal: stopping.signal,
    // The supervisor waits for this line.
    onReady: () => console.log(`The worker is ready, pid ${process.pid}`),
  });
  process.exit(0);
} catch (error) {
  if (!(error instanceof PawlError)) console.error(error);
  process.stderr.write(`Error: ${messageOf(error)}\n`, () => process.exit(1));
}
