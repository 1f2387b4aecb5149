import { dbosReads } from '../dbos.ts';
import { handWrittenReads, startHandWrittenWorker } from '../hand-written/start.ts';
import { alternate, type Measure, timed } from '../measure.ts';

/** On both sides, a step is what a long run takes beyond a run of one step, divided by its further steps. */
export const idempotent: Measure = async (lab) => {
  const count = lab.size(200, 5);
  const project = lab.project();
  const read = { ...project.plainStep(), idempotent: true };
  for (const length of [1, 1 + count]) project.define({ id: `reads-${length}`, steps: Array(length).fill(read) });
  const [{ address }, dbos] = await Promise.all([project.up(), dbosReads(lab, project, read.read.path)]);
  await startHandWrittenWorker(project, address);

  const perStep = (run: (length: number) => Promise<unknown>) => async () =>
    ((await timed(() => run(1 + count))) - (await timed(() => run(1)))) / count;
  const times = await alternate(lab.rounds(5), {
    pawl: perStep((length) => project.run(`reads-${length}`)),
    dbos: perStep(dbos),
    handWritten: perStep(await handWrittenReads(lab, address, read.read.path, 'readLocally')),
  });
  const pawl = { what: 'An `idempotent` step', amount: times.pawl };
  const againstDbos = { against: 'a DBOS step on PostgreSQL', againstAmount: times.dbos };
  return [
    { ...pawl, against: 'a hand-written local activity', againstAmount: times.handWritten, target: 1.15 },
    { ...pawl, ...againstDbos },
    { what: 'A hand-written local activity', amount: times.handWritten, ...againstDbos },
  ];
};
