import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { PawlError } from '../../protocol/errors.ts';

/** The folder of pawl's package.json, whether this code runs from `src/` or from `dist/`. */
export const packageRoot = dirname(createRequire(import.meta.url).resolve('pawl/package.json'));

/** A compiled copy of pawl. `id` is a hash of the sources that `folder` was built from. */
export interface Build {
  id: string;
  folder: string;
  /** A hash of the project's plugins, which a worker runs along with it. */
  plugins?: string;
}

/** The id that `scripts/compile.js` leaves while it works. */
const UNFINISHED = 'unfinished';

export function currentBuild(root = packageRoot): Build {
  const folder = join(root, 'dist');
  const file = join(folder, 'build-id');
  const id = existsSync(file) ? readFileSync(file, 'utf8') : undefined;
  if (id && id !== UNFINISHED) return { id, folder };
  const state = id ? "pawl's build is under way or was cut off" : 'pawl is not built';
  throw new PawlError('environment', `${state}. Run \`npm run build\` in ${root}.`);
}
