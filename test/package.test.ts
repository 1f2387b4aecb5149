// What `npm pack` would hold. test/install.test.ts installs it.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PRELOADED } from '../scripts/bundle-workflows.js';
import { packageRoot } from '../src/project/folder/build.ts';

const read = (file: string) => readFileSync(join(packageRoot, file), 'utf8');
const manifest = JSON.parse(read('package.json'));
const [listing] = JSON.parse(
  execFileSync('npm', ['pack', '--dry-run', '--json', '--ignore-scripts'], { cwd: packageRoot, encoding: 'utf8' }),
);
const packed: string[] = listing.files.map(({ path }) => path);

const IMPORT = /^(?:import|export) (?:[^;'"=]* from )?['"]([^'"]+)['"]|\b(?:import|require)\(['"]([^'"]+)['"]\)/gm;
/** Bundles for a page or for Temporal's sandbox import nothing from the package. */
const modules = packed.filter((file) => /\.(c?js|d\.ts)$/.test(file) && !/\/assets\/|workflow-bundle/.test(file));
const imports = modules.flatMap((file) =>
  [...read(file).matchAll(IMPORT)].map(([, eager, lazy]) => ({ file, name: (eager ?? lazy)! })),
);
const ownImports = imports
  .filter(({ name }) => name.startsWith('.'))
  .map(({ file, name }) => join(file, '..', file.endsWith('.d.ts') ? name.replace(/\.[jt]s$/, '.d.ts') : name));

test('holds what pawl opens by its path', () => {
  const entries = ['cli/bundle.cjs', 'client/index.js', 'client/index.d.ts', 'worker/main.js', 'practice/main.js'];
  const built = [
    ...entries,
    ...['main-bundle.cjs', 'thread.js', 'thread-bundle.cjs', 'mappings.wasm'].map((file) => `worker/${file}`),
    'cli/later.js',
    'cli/later-bundle.cjs',
    'build-id',
    'workflow-bundle.js',
    'workflow-bundle-remote.js',
    'workflows/payload-converter.cjs',
    'web/assets/index.html',
  ];
  const needed = [
    ...built.map((file) => `dist/${file}`),
    'CHANGELOG.md',
    'definitions/hello.yaml',
    'schema/definition.schema.json',
  ];
  expect(needed.filter((file) => !packed.includes(file))).toEqual([]);
});

test('holds every module that it imports, and no declaration that none does', () => {
  expect(ownImports.filter((file) => !packed.includes(file))).toEqual([]);
  expect(packed.filter((file) => file.endsWith('.d.ts') && !ownImports.includes(file))).toEqual([
    'dist/client/index.d.ts',
  ]);
});

test('its workflow bundle preloads every library that it should', () => {
  const [preloading] = /exports\.preloadModules = [^}]*/.exec(read('dist/workflow-bundle.js'))!;
  expect(PRELOADED.filter((name) => !preloading.includes(` ${name} `))).toEqual([]);
});

test('holds no test, source, source map or cache', () => {
  const unwanted = /\.(test\.|map$|cache|tsx$)|(?<!\.d)\.c?ts$|^(src|test|bench|scripts)\/|^dist.*\/\./;
  expect(packed.filter((file) => unwanted.test(file))).toEqual([]);
});

test('depends on the packages that it imports, and on no others', () => {
  const named = imports.filter(({ name }) => !/^(\.|chrome:)/.test(name) && !isBuiltin(name));
  const used = new Set(named.map(({ name }) => /^(@[^/]+\/)?[^/]+/.exec(name)![0]));
  // It is found with `createRequire`.
  used.add('tsx');
  expect([...used].sort()).toEqual(Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies }).sort());
  expect(
    Object.keys(manifest.peerDependencies).filter((name) => !manifest.peerDependenciesMeta[name].optional),
  ).toEqual([]);
});

test('the lock file names no registry', () => {
  expect(read('package-lock.json')).not.toContain('"resolved"');
});

/** Temporal releases these on their own, and has none at the SDK's version. */
const APART = ['envconfig', 'external-storage-s3', 'external-storage-s3-aws-sdk'].map((name) => `@temporalio/${name}`);

// A worker refuses a workflow bundle that another version of the SDK built, and an install ignores the lock file.
test("pins Temporal's packages and Playwright exactly, and the SDK's to one version", () => {
  const pins = [manifest.dependencies, manifest.peerDependencies, manifest.devDependencies]
    .flatMap((list) => Object.entries<string>(list))
    .filter(([name]) => /^@temporalio\/|playwright/.test(name));
  const locked = JSON.parse(read('package-lock.json')).packages;
  expect(pins.map(([name]) => name)).toEqual(expect.arrayContaining(['@temporalio/worker', 'playwright-core']));
  expect(pins).toEqual(pins.map(([name]) => [name, locked[`node_modules/${name}`].version]));

  const others = Object.keys(locked).filter((path) => {
    const name = path.split('node_modules/').at(-1)!;
    const isSdk = name.startsWith('@temporalio/') && !APART.includes(name);
    return isSdk && locked[path].version !== manifest.dependencies['@temporalio/worker'];
  });
  // Those that are released apart pin helpers and message types of their own, but no client, worker or core.
  const isHelper = (path: string) =>
    APART.some((name) =>
      ['common', 'proto'].some((part) => path === `node_modules/${name}/node_modules/@temporalio/${part}`),
    );
  expect(others.filter((path) => !isHelper(path))).toEqual([]);
});

test('tells users to install the versions that it pins', () => {
  const pinned = APART.slice(1).map((name) => `${name}@${manifest.peerDependencies[name]}`);
  expect(read('src/project/temporal/values/bucket.ts')).toContain(pinned.join(' '));
  expect(read('docs/how-to/run-on-several-machines.md')).toContain(`at version ${manifest.peerDependencies[APART[1]]}`);
});
