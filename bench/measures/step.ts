import { handWrittenReads, startHandWrittenWorker } from '../hand-written/start.ts';
import { msPerActivity } from '../history.ts';
import { alternate, type Measure } from '../measure.ts';

/** A plain step against the same file read in a hand-written workflow. */
export const step: Measure = async (lab) => {
  const count = lab.size(25, 5);
  const project = lab.project();
  const plain = project.plainStep();
  const { address } = await project.up();
  await startHandWrittenWorker(project, address);
  const reads = await handWrittenReads(lab, address, plain.read.path);

  const { pawl, handWritten } = await alternate(lab.rounds(7), {
    handWritten: async () => msPerActivity(await reads(count), 'read', count),
    pawl: project.repeated('reads', count, plain),
  });
  const against = { against: 'hand-written, on the same server', againstAmount: handWritten };
  return [{ what: 'A step', amount: pawl, ...against, target: 1.15 }];
};
