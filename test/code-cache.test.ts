import { execFileSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { packageRoot } from '../src/project/folder/build.ts';
import { TestProject } from './support/project.ts';

const project = new TestProject();
afterAll(() => project.close());

test('a command that has run before starts from compiled code, until the bundle changes', () => {
  // A copy of its own, since other tests' commands add to the checkout's cache.
  project.write('package.json', { name: 'pawl', version: '1.2.3', type: 'module', exports: { './*': './*' } });
  execFileSync('cp', ['-R', join(packageRoot, 'bin'), project.root]);
  const bundle = project.read(join(packageRoot, 'dist/cli/bundle.cjs'));
  project.write('dist/cli/bundle.cjs', bundle);

  /** Runs the command, and yields the large files that it has left. A cache that V8 refuses is written anew. */
  const cachesAfterRun = () => {
    const options = { env: project.env, encoding: 'utf8' } as const;
    expect(execFileSync('node', [project.path('bin/pawl.js'), '--version'], options)).toBe('1.2.3\n');
    return [project.path('dist'), project.home]
      .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((file) => join(folder, file)))
      .filter((file) => !file.endsWith('.cjs') && statSync(file).size > 100_000)
      .map((file) => [file, statSync(file).mtimeMs]);
  };
  const first = cachesAfterRun();
  expect(first).toHaveLength(1);
  expect(cachesAfterRun()).toEqual(first);
  project.write('dist/cli/bundle.cjs', bundle.replace('Durable workflows', 'Lasting workflows'));
  expect(cachesAfterRun()).not.toEqual(first);
});
