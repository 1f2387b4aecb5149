import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { PawlError } from '../protocol/errors.ts';

/** The folder of pawl's package.json, whether this code runs from `src/` or from `dist/`. */
export const packageRoot = fileURLToPath(new URL('../../', import.meta.url));

/** A compiled copy of pawl. `id` is a hash of what lies in `folder`. */
export interface Build {
  id: string;
  folder: string;
}

export function currentBuild(): Build {
  const folder = join(packageRoot, 'dist');
  try {
    return { id: readFileSync(join(folder, 'build-id'), 'utf8'), folder };
  } catch (cause) {
    throw new PawlError('environment', `pawl is not built. Run \`npm run build\` in ${packageRoot}.`, { cause });
  }
}
