// The process of the worker that the supervisor keeps. The build bundles it, and dist/worker/main.js runs the bundle.
import { projectAt } from '../project/folder/project.ts';
import { ORDERS } from '../project/supervisor/messages.ts';
import { ask } from '../project/supervisor/socket.ts';
import { endAllTethered } from '../project/system/tethered-process.ts';
import { messageOf, PawlError } from '../protocol/errors.ts';
import { RunningSteps } from './running-steps.ts';
import { serve } from './serve.ts';

const [root = '.', stateDir, mode] = process.argv.slice(2);
const project = projectAt(root, stateDir);
const stopping = new AbortController();
const steps = new RunningSteps();
let hasSuccessor = false;
let reported: Promise<unknown> = Promise.resolve();

process.on(ORDERS.finish, () => stopping.abort());
process.on(ORDERS.handOver, () => {
  hasSuccessor = true;
  stopping.abort();
});
process.on(ORDERS.cut, () => {
  steps.mute();
  stopping.abort();
  void endAllTethered().finally(() => process.exit(0));
});

serve(project, {
  signal: stopping.signal,
  steps,
  standby: mode === 'standby',
  hasSuccessor: () => hasSuccessor,
  // The supervisor waits for this line.
  onReady: () => console.log(`The worker is ready, pid ${process.pid}`),
  onFinishing(left) {
    reported = reported.then(() => ask(project, 'finishing', { pid: process.pid, steps: left })).catch(() => {});
  },
  beforeEnd: async () =>
    hasSuccessor || ask(project, 'outlast', { pid: process.pid }, { patient: true }).catch(() => {}),
}).then(
  () => process.exit(0),
  (error: unknown) => {
    if (!(error instanceof PawlError)) console.error(error);
    process.stderr.write(`Error: ${messageOf(error)}\n`, () => process.exit(1));
  },
);
