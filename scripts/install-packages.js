import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { inCheckout, run, say } from './checkout.js';
import { withLock } from './lock.js';

/** Runs `npm ci` unless node_modules matches the lock file. A linked node_modules is someone else's to keep. */
export async function installPackages() {
  if (lstatSync(inCheckout('node_modules'), { throwIfNoEntry: false })?.isSymbolicLink() || isCurrent()) return;
  await withLock('install', () => {
    if (isCurrent()) return;
    say('Installing packages with `npm ci`');
    run('npm', ['ci', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error']);
  });
}

function isCurrent() {
  // npm writes this last, so an install that was cut off has none.
  const record = inCheckout('node_modules', '.package-lock.json');
  if (!existsSync(record)) return false;
  const packagesIn = (file) => JSON.parse(readFileSync(file, 'utf8')).packages;
  const installed = packagesIn(record);
  return Object.entries(packagesIn(inCheckout('package-lock.json'))).every(([path, wanted]) =>
    installed[path] ? installed[path].version === wanted.version : path === '' || wanted.optional || wanted.devOptional,
  );
}
