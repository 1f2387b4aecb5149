import { accessSync, constants, existsSync } from 'node:fs';
import { freeBytes, fullDisk } from '../../../project/folder/disk-space.ts';
import { dotEnvWarnings, readDotEnv } from '../../../project/folder/dot-env.ts';
import { type Check, critical, ok, warning } from './check.ts';

const LOW_SPACE_MB = 200;

export const PROJECT_CHECKS: Check[] = [
  {
    name: 'state folder',
    run({ project }) {
      const { root, stateDir } = project;
      const folder = existsSync(stateDir) ? stateDir : root;
      try {
        accessSync(folder, constants.W_OK);
      } catch {
        return critical(`${folder} is not writable. Change that, or name another folder in PAWL_STATE_DIR.`);
      }
      const full = fullDisk(project);
      if (full) return critical(full);
      const freeMb = Math.floor((freeBytes(project) ?? Infinity) / 2 ** 20);
      return freeMb < LOW_SPACE_MB ? warning(`only ${freeMb} MB are free on the disk of ${stateDir}`) : ok(stateDir);
    },
  },
  {
    name: '.env',
    run({ project }) {
      if (readDotEnv(project) === undefined) {
        return warning('missing, so model keys and other secrets must come from the environment');
      }
      const doubts = dotEnvWarnings(project).map(({ line, message, hint }) =>
        warning(`line ${line}: ${message} ${hint}`),
      );
      return doubts.length > 0 ? doubts : ok('present');
    },
  },
];
