// The process of the worker that the supervisor keeps. The build bundles it, and dist/worker/main.js runs the bundle.
import { projectAt } from '../project/folder/project.ts';
import { buildFor } from '../project/supervisor/bring-up.ts';
import { ORDERS } from '../project/supervisor/messages.ts';
import { ask } from '../project/supervisor/socket.ts';
import { endAllTethered } from '../project/system/tethered-process.ts';
import { messageOf, PawlError } from '../protocol/errors.ts';
import { takeErrands } from './errand-desk.ts';
import { RunningSteps } from './running-steps.ts';
import { serve } from './serve.ts';

const [root = '.', stateDir, mode] = process.argv.slice(2);
const project = projectAt(root, stateDir);
const build = buildFor(project);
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
  async onReady(host) {
    if (host.temporal.embedded && mode !== 'standby') {
      const complain = (error: unknown) => console.error(`Commands will do without errands: ${messageOf(error)}`);
      await takeErrands(host, build, stopping.signal).catch(complain);
    }
    // The supervisor waits for this line.
    console.log(`The worker is ready, pid ${process.pid}`);
  },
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
