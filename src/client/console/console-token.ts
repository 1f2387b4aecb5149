import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { type Project, stateFolder } from '../../project/folder/project.ts';

const TOKEN = /^[\w-]{32}$/;

/** The console's token is kept in the project's state, so that an open page outlasts a restart of `pawl ui`. */
export function consoleToken(project: Project): string {
  const file = join(stateFolder(project), 'console-token');
  const kept = existsSync(file) ? readFileSync(file, 'utf8') : '';
  if (TOKEN.test(kept)) return kept;
  const token = randomBytes(24).toString('base64url');
  writeFileAtomic.sync(file, token, { mode: 0o600 });
  return token;
}
