import { parentPort, workerData } from 'node:worker_threads';
import { runReader } from './readers.ts';

const [content, parsing]: Parameters<typeof runReader> = workerData;
// As JSON, since that is read several times faster than a structured clone.
parentPort?.postMessage(JSON.stringify(await runReader(content, parsing)));
