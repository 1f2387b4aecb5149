import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client, Connection } from '@temporalio/client';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { build } from 'esbuild';
import { packageRoot } from '../../src/project/folder/build.ts';
import { freePort } from '../../test/support/chrome.ts';
import type { Lab } from '../lab.ts';
import type { BenchProject } from '../project.ts';

const taskQueue = 'hand-written';
const source = (file: string) => fileURLToPath(new URL(file, import.meta.url));

/** With a database file, since pawl's server keeps its runs too. */
export async function startUntunedServer(project: BenchProject) {
  const port = String(await freePort());
  const server = project.start(process.env.PAWL_TEMPORAL_BIN ?? 'temporal', [
    ...['server', 'start-dev', '--headless', '--ip', '127.0.0.1', '--port', port, '--db-filename', 'untuned.db'],
    // Otherwise it reports to Temporal's makers.
    ...['--dynamic-config-value', 'frontend.enableServerVersionCheck=false'],
  ]);
  await server.printed(/Server: +\S+:\d+/);
  return { address: `127.0.0.1:${port}`, pid: server.child.pid };
}

/** Compiled and bundled here, so that its process holds neither a compiler nor a bundler's work. Yields its pid. */
export async function startHandWrittenWorker(project: BenchProject, address: string) {
  const outfile = join(packageRoot, 'node_modules/.cache/pawl/hand-written-worker.mjs');
  const entryPoints = [source('worker.ts')];
  await build({ entryPoints, outfile, bundle: true, packages: 'external', platform: 'node', format: 'esm' });
  const logger = new DefaultLogger('ERROR');
  const { code } = await bundleWorkflowCode({ workflowsPath: source('workflows.ts'), logger });
  writeFileSync(project.path('bundle.js'), code);
  const worker = project.start(process.execPath, [outfile, project.path('bundle.js'), taskQueue, address]);
  await worker.printed('Polling');
  return worker.child.pid;
}

/** Yields a function that runs the workflow to its end: `count` reads of a file, each an activity. */
export async function handWrittenReads(lab: Lab, address: string, path: string, type = 'readRepeatedly') {
  const client = new Client({ connection: lab.own(await Connection.connect({ address })) });
  return async (count: number) => {
    const options = { taskQueue, workflowId: randomUUID(), args: [path, count] };
    const workflow = await client.workflow.start(type, options);
    await workflow.result();
    return workflow;
  };
}
