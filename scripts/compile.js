import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { workflowBundle } from './bundle-workflows.js';
import { inCheckout, run, say } from './checkout.js';
import { choosePackedFiles } from './choose-packed-files.js';
import { withLock } from './lock.js';

const SOURCES = ['src', 'scripts', 'tsconfig.json', 'package.json', 'package-lock.json'];
/** All that the import rules let workflow code reach. */
const BUNDLE_SOURCES = [
  'dist/workflows',
  'dist/plan',
  'dist/protocol',
  'package-lock.json',
  'scripts/bundle-workflows.js',
];
const CONSOLE_SOURCES = ['src/web/page', 'src/protocol', 'package-lock.json', 'scripts/build-console.js'];
const BUNDLE = 'dist/workflow-bundle.js';

/** Builds dist/ unless it is of these very sources. A hash of them is the build's id, and is written last. */
export async function compile() {
  const id = hashOf(SOURCES);
  const isCurrent = () => read('dist/build-id') === id && existsSync(inCheckout(BUNDLE));
  if (isCurrent()) return;
  await withLock('build', async () => {
    if (isCurrent()) return;
    say('Building pawl');
    // So that a build that is cut off is never taken for the one before it.
    if (read('dist/build-id')) write('dist/build-id', 'unfinished');
    // Types are checked by `npm run lint`; a user should not wait for that.
    run(process.execPath, [inCheckout('node_modules/typescript/bin/tsc'), '--noCheck']);
    removeOrphans();
    await bundleWorkflows();
    run(process.execPath, ['scripts/build-practice.js']);
    run(process.execPath, ['scripts/build-page-scripts.js']);
    bundleConsole();
    run(process.execPath, ['scripts/bundle-programs.js']);
    choosePackedFiles();
    write('dist/build-id', id);
  });
}

async function bundleWorkflows() {
  const hash = hashOf(BUNDLE_SOURCES);
  if (read('dist/.bundle-hash') === hash && existsSync(inCheckout(BUNDLE))) return;
  write('dist/workflow-bundle-remote.js', await workflowBundle({ remote: true }));
  write(BUNDLE, await workflowBundle({ remote: false }));
  write('dist/.bundle-hash', hash);
}

function bundleConsole() {
  const hash = hashOf(CONSOLE_SOURCES);
  if (read('dist/web/assets/.hash') === hash) return;
  run(process.execPath, ['scripts/build-console.js']);
  write('dist/web/assets/.hash', hash);
}

/** tsc leaves the output of deleted sources behind, and only its output has a `.d.ts`. */
function removeOrphans() {
  for (const file of filesIn('dist').filter((name) => name.endsWith('.d.ts'))) {
    const stem = file.slice('dist/'.length, -'.d.ts'.length);
    if (existsSync(inCheckout('src', `${stem}.ts`))) continue;
    for (const ending of ['.js', '.d.ts']) rmSync(inCheckout('dist', stem + ending), { force: true });
  }
}

function hashOf(paths) {
  const hash = createHash('sha256');
  for (const file of paths.flatMap(filesIn).filter((name) => !name.endsWith('.test.ts'))) {
    hash.update(`${file}\0`).update(readFileSync(inCheckout(file)));
  }
  return hash.digest('hex').slice(0, 16);
}

function filesIn(path) {
  const stats = statSync(inCheckout(path), { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats ? [path] : [];
  return readdirSync(inCheckout(path))
    .sort()
    .flatMap((name) => filesIn(`${path}/${name}`));
}

const read = (file) => (existsSync(inCheckout(file)) ? readFileSync(inCheckout(file), 'utf8') : undefined);

/** Atomically, as a worker may be starting meanwhile. */
function write(file, text) {
  writeFileSync(inCheckout(`${file}.new`), text);
  renameSync(inCheckout(`${file}.new`), inCheckout(file));
}
