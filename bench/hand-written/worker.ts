// A worker with the SDK's defaults, as Temporal's guide to production has it: its workflows are bundled beforehand.
import { NativeConnection, Worker } from '@temporalio/worker';
import * as activities from './activities.ts';

const [codePath = '', taskQueue = '', address] = process.argv.slice(2);

const connection = await NativeConnection.connect({ address });
const worker = await Worker.create({ connection, taskQueue, workflowBundle: { codePath }, activities });
console.log('Polling');
await worker.run();
