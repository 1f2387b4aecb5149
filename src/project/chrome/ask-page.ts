import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../folder/build.ts';
import { type Matches, runInPage } from './in-page.ts';
import type * as reader from './page-reader/index.ts';

type Reader = typeof reader;

/** A bundle of code for a page, which declares its exports as `pawl`. */
export const pageScript = (name: 'reader' | 'recorder') =>
  readFileSync(join(packageRoot, 'dist/page-scripts', `${name}.js`), 'utf8');

/** Calls a function of `page-reader/` with the matches. It sends a whole bundle, so it costs more than `inPage`. */
export function askPage<Name extends keyof Reader>(
  matches: Matches,
  name: Name,
  argument?: Parameters<Reader[Name]>[1],
): Promise<ReturnType<Reader[Name]>> {
  return runInPage(matches, `${pageScript('reader')}\nreturn pawl.${name}`, argument ?? {});
}
