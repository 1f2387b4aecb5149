// A worker as Temporal's tutorial writes it, with the SDK's defaults. Arguments: a task queue, then servers' addresses.
import { fileURLToPath } from 'node:url';
import { bundleWorkflowCode, NativeConnection, Worker } from '@temporalio/worker';
import * as activities from './activities.ts';

const [taskQueue = '', ...addresses] = process.argv.slice(2);
const workflowsPath = fileURLToPath(new URL('workflows.ts', import.meta.url));
const workflowBundle = await bundleWorkflowCode({ workflowsPath });

const workers = await Promise.all(
  addresses.map(async (address) => {
    const connection = await NativeConnection.connect({ address });
    return Worker.create({ connection, taskQueue, workflowBundle, activities });
  }),
);
console.log('Polling');
await Promise.all(workers.map((worker) => worker.run()));
