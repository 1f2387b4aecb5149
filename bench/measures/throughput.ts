import { handWrittenReads, startHandWrittenWorker, startUntunedServer } from '../hand-written/start.ts';
import { alternate, type Measure, sideBySide, timed } from '../measure.ts';

const STEPS = 10;

/** Whole runs, from the first start to the last result. */
export const throughput: Measure = async (lab) => {
  const runs = lab.size(20, 3);
  const project = lab.project();
  const plain = project.plainStep();
  project.define({ id: 'reads', steps: Array.from({ length: STEPS }, () => plain) });
  const [, bare] = await Promise.all([project.up(), startUntunedServer(project)]);
  await startHandWrittenWorker(project, [bare.address]);
  const handWritten = await handWrittenReads(lab, bare.address, plain.read.path);

  const { pawl, untuned } = await alternate(lab.rounds(5, 1), {
    pawl: () => timed(() => sideBySide(runs, runs, () => project.run('reads'))),
    untuned: () => timed(() => sideBySide(runs, runs, () => handWritten(STEPS))),
  });
  const against = { against: 'hand-written, on an untuned server', againstAmount: untuned };
  return [{ what: `${runs} runs of ${STEPS} steps at once`, amount: pawl, ...against, target: 0.7 }];
};
