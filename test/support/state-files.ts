import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../../src/project/folder/project.ts';

/** The files of `.pawl/` whose bytes match, by their path in it. One that goes meanwhile holds nothing. */
export function stateFilesWith(pattern: RegExp, { stateDir }: Project): string[] {
  return readdirSync(stateDir, { recursive: true, encoding: 'utf8' }).filter((file) => {
    try {
      return pattern.test(readFileSync(join(stateDir, file), 'latin1'));
    } catch (error: any) {
      if (['EISDIR', 'ENOENT', 'ENXIO', 'EOPNOTSUPP'].includes(error.code)) return false;
      throw error;
    }
  });
}
