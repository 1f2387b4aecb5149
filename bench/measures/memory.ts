import { setTimeout as sleep } from 'node:timers/promises';
import { handWrittenReads, startHandWrittenWorker, startUntunedServer } from '../hand-written/start.ts';
import type { Measure } from '../measure.ts';
import { residentBytes } from '../resident-memory.ts';

/** Both sides have run one workflow of one step, and then rested. */
export const memory: Measure = async (lab) => {
  const project = lab.project();
  const plain = project.plainStep();
  project.define({ id: 'one', steps: [plain] });
  const [{ supervisorPid }, bare] = await Promise.all([project.up(), startUntunedServer(project)]);
  const workerPid = await startHandWrittenWorker(project, bare.address);
  const hello = await handWrittenReads(lab, bare.address, plain.read.path);
  await Promise.all([project.run('one'), hello(1)]);
  await sleep(lab.size(15_000, 100));

  const [amount, againstAmount] = await Promise.all([
    residentBytes([supervisorPid]),
    residentBytes([bare.pid, workerPid]),
  ]);
  const against = 'a bare dev server and a hello-world worker';
  return [{ what: "Idle memory of all pawl's processes", amount, against, againstAmount, unit: 'bytes', target: 1.6 }];
};
