import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { packageRoot } from '../../src/project/build.ts';
import { freePort } from '../../test/support/chrome.ts';
import { msPerActivity } from '../history.ts';
import type { Lab } from '../lab.ts';
import { alternate, type Measure } from '../measure.ts';
import type { BenchProject } from '../project.ts';

const taskQueue = 'hand-written';

/** A plain step against the same file read in a hand-written workflow, on pawl's server and on an untuned one. */
export const step: Measure = async (lab) => {
  const count = lab.size(25, 5);
  const project = lab.project();
  const plain = project.plainStep();
  const [{ address }, untunedAddress] = await Promise.all([project.up(), startUntunedServer(project)]);
  const worker = ['--import', 'tsx', join(packageRoot, 'bench/hand-written/worker.ts'), taskQueue];
  await project.start(process.execPath, [...worker, address, untunedAddress], { cwd: packageRoot }).printed('Polling');

  const handWritten = (client: Client) => async () => {
    const options = { taskQueue, workflowId: randomUUID(), args: [plain.read.path, count] };
    const workflow = await client.workflow.start('readRepeatedly', options);
    await workflow.result();
    return msPerActivity(workflow, 'read', count);
  };
  const { pawl, sameServer, untuned } = await alternate(lab.rounds(7), {
    sameServer: handWritten(await clientOf(lab, address)),
    pawl: project.repeated('reads', count, plain),
    untuned: handWritten(await clientOf(lab, untunedAddress)),
  });
  return [
    { what: 'A step', ms: pawl, against: 'hand-written, on the same server', againstMs: sameServer, target: 1.15 },
    { what: 'A step', ms: pawl, against: 'hand-written, on an untuned server', againstMs: untuned, target: 0.3 },
  ];
};

/** With a database file, since pawl's server keeps its runs too. */
async function startUntunedServer(project: BenchProject): Promise<string> {
  const port = String(await freePort());
  const server = project.start(process.env.PAWL_TEMPORAL_BIN ?? 'temporal', [
    ...['server', 'start-dev', '--headless', '--ip', '127.0.0.1', '--port', port, '--db-filename', 'untuned.db'],
    // Otherwise it reports to Temporal's makers.
    ...['--dynamic-config-value', 'frontend.enableServerVersionCheck=false'],
  ]);
  await server.printed(/Server: +\S+:\d+/);
  return `127.0.0.1:${port}`;
}

async function clientOf(lab: Lab, address: string): Promise<Client> {
  return new Client({ connection: lab.own(await Connection.connect({ address })) });
}
