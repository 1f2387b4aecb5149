import { handWrittenReads, startHandWrittenWorker } from '../hand-written/start.ts';
import { alternate, type Measure, sideBySide, timed } from '../measure.ts';

const STEPS = 10;

/** Whole runs, from the first start to the last result. */
export const throughput: Measure = async (lab) => {
  const runs = lab.size(20, 3);
  const project = lab.project();
  const plain = project.plainStep();
  project.define({ id: 'reads', steps: Array.from({ length: STEPS }, () => plain) });
  const { address } = await project.up();
  await startHandWrittenWorker(project, address);
  const reads = await handWrittenReads(lab, address, plain.read.path);

  const { pawl, handWritten } = await alternate(lab.rounds(5, 1), {
    pawl: () => timed(() => sideBySide(runs, runs, () => project.run('reads'))),
    handWritten: () => timed(() => sideBySide(runs, runs, () => reads(STEPS))),
  });
  const against = { against: 'hand-written, on the same server', againstAmount: handWritten };
  return [{ what: `${runs} runs of ${STEPS} steps at once`, amount: pawl, ...against, target: 1.3 }];
};
