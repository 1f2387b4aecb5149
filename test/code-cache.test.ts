import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { packageRoot } from '../src/project/folder/build.ts';
import { eventually } from './support/eventually.ts';
import { TestProject } from './support/project.ts';

const project = new TestProject();
afterAll(() => project.close());

/** The large files that are no code, in the project's own copy of pawl and in its home, each with its time. */
const cachesOf = (owner: TestProject) =>
  [owner.path('dist'), owner.home]
    .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((file) => join(folder, file)))
    .filter((file) => !/\.(c?js|\d+)$/.test(file) && statSync(file).size > 100_000)
    .map((file) => [file, statSync(file).mtimeMs]);

test('a command that has run before starts from compiled code, until the bundle changes', () => {
  // A copy of its own, since other tests' commands add to the checkout's cache.
  project.write('package.json', { name: 'pawl', version: '1.2.3', type: 'module', exports: { './*': './*' } });
  execFileSync('cp', ['-R', join(packageRoot, 'bin'), project.root]);
  const bundle = project.read(join(packageRoot, 'dist/cli/bundle.cjs'));
  project.write('dist/cli/bundle.cjs', bundle);

  /** Runs the command, and yields the large files that it has left. A cache that V8 refuses is written anew. */
  const cachesAfterRun = (env = {}) => {
    const options = { env: { ...project.env, ...env }, encoding: 'utf8' } as const;
    expect(execFileSync('node', [project.path('bin/pawl.js'), '--version'], options)).toBe('1.2.3\n');
    return cachesOf(project);
  };
  const first = cachesAfterRun();
  expect(first).toHaveLength(1);
  expect(cachesAfterRun()).toEqual(first);
  const both = cachesAfterRun({ NODE_OPTIONS: '--max-old-space-size=512' });
  expect(both).toEqual(expect.arrayContaining(first));
  project.write('dist/cli/bundle.cjs', bundle.replace('Durable workflows', 'Lasting workflows'));
  expect(cachesAfterRun()).not.toEqual(both);
});

test('a worker keeps the compiled code of both its bundles while it runs, and the next one starts from that', async () => {
  const own = new TestProject();
  onTestFinished(() => own.close());
  const filter = (file: string) => !/\.cache\b|\.d\.ts$|\/assets$/.test(file.slice(packageRoot.length));
  for (const part of ['bin', 'dist', 'package.json'])
    cpSync(join(packageRoot, part), own.path(part), { recursive: true, filter });
  symlinkSync(join(packageRoot, 'node_modules'), own.path('node_modules'));
  const pawl = async (command: string) => {
    const { code, stderr } = await own.start('node', ['bin/pawl.js', command]).done;
    expect(code, stderr).toBe(0);
  };
  await pawl('up');
  const ofWorker = () => cachesOf(own).filter(([file]) => !String(file).includes('/cli/'));
  // The third is the command line's.
  await eventually(() => cachesOf(own).length >= 3 && ofWorker().length >= 2, { intervalMs: 500 });
  await own.kill('worker');
  const first = ofWorker();
  await pawl('up');
  await pawl('down');
  expect(ofWorker()).toEqual(first);
});
