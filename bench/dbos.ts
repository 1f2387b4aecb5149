import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { provideFromCondaForge } from '../src/project/system/programs/conda-forge.ts';
import { freePort } from '../test/support/chrome.ts';
import { npmPackage } from '../test/support/npm-package.ts';
import type { Lab } from './lab.ts';
import type { BenchProject } from './project.ts';

const VERSION = '5.3.0';

/** What is used of the SDK, which is not among pawl's packages. */
interface Dbos {
  setConfig(config: object): void;
  registerWorkflow<Workflow>(workflow: Workflow, options: { name: string }): Workflow;
  runStep<T>(step: () => Promise<T>, options: { name: string }): Promise<T>;
  launch(): Promise<void>;
  shutdown(): Promise<void>;
}

/** Yields a DBOS workflow that reads a file `count` times, each read a step. It runs in this process. */
export async function dbosReads(lab: Lab, project: BenchProject, path: string) {
  const systemDatabaseUrl = await startPostgres(lab, project);
  const { DBOS }: { DBOS: Dbos } = createRequire(import.meta.url)(await npmPackage('@dbos-inc/dbos-sdk', VERSION));
  const reads = async (count: number) => {
    for (let done = 0; done < count; done++)
      await DBOS.runStep(async () => readFileSync(path, 'utf8'), { name: 'read' });
  };
  const workflow = DBOS.registerWorkflow(reads, { name: 'reads' });
  DBOS.setConfig({ name: 'bench', systemDatabaseUrl, logLevel: 'error', runAdminServer: false });
  await DBOS.launch();
  lab.own({ close: () => DBOS.shutdown() });
  return workflow;
}

/** With its default settings, under which every commit is flushed to the disk. */
async function startPostgres(lab: Lab, project: BenchProject): Promise<string> {
  const bin = dirname(realpathSync(await provideFromCondaForge('postgres', 'postgresql', process.env)));
  // PostgreSQL refuses to run as root.
  const asUser = process.getuid?.() === 0 ? ['/usr/bin/unshare', '--user', '--map-user=65534'] : [];
  const start = (name: string, args: string[]) => {
    const [program = '', ...rest] = [...asUser, join(bin, name), '-D', project.path('postgres'), ...args];
    return project.start(program, rest);
  };
  const { code, stderr } = await start('initdb', ['--auth=trust', '--username=postgres']).done;
  assert.equal(code, 0, stderr);
  const port = String(await freePort());
  const server = start('postgres', ['-h', '127.0.0.1', '-p', port, '-k', '']);
  await server.printed('ready to accept connections');
  lab.own({ close: () => server.child.kill('SIGINT') && once(server.child, 'exit') });
  return `postgresql://postgres@127.0.0.1:${port}/bench`;
}
