// Writes dist/.npmignore. Which declarations the client's types reach is known only after a build.
import { readFileSync, writeFileSync } from 'node:fs';
import { posix } from 'node:path';
import { inCheckout } from './checkout.js';

/** The build's notes, V8's code cache, and modules that run only as part of a bundle. */
const LEFT_OUT = [
  '.*',
  '*.d.*',
  '*.cache*',
  '/cli/*',
  '!/cli/*bundle.cjs',
  '!/cli/later.js',
  '/generate/',
  '/practice/dom.js',
  '/practice/*/page/',
  '/record/',
  '/web/*.js',
  '/worker/kept-worker.js',
  '/workflows/*',
  '!/workflows/payload-converter.cjs',
];

export function choosePackedFiles() {
  const declarations = new Set(['client/index.d.ts']);
  for (const file of declarations) {
    const imports = readFileSync(inCheckout('dist', file), 'utf8').matchAll(
      /(?:from |import\(?) ?['"](\.[^'"]+)\.[jt]s['"]/g,
    );
    for (const [, path] of imports) declarations.add(posix.join(file, '..', `${path}.d.ts`));
  }
  const rules = [...LEFT_OUT, ...[...declarations].map((file) => `!/${file}`)];
  writeFileSync(inCheckout('dist/.npmignore'), `${rules.join('\n')}\n`);
}
