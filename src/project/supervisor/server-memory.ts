import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { orUndefined } from '../../protocol/errors.ts';
import type { Project } from '../folder/project.ts';

/** What is remembered of the embedded server between starts. */
export interface ServerMemory {
  port?: number;
  uiPort?: number;
  retentionIsSet?: boolean;
}

const fileOf = (project: Project) => join(project.stateDir, 'server.json');

export function recallServer(project: Project): ServerMemory {
  return { ...orUndefined(() => JSON.parse(readFileSync(fileOf(project), 'utf8'))) };
}

export function rememberServer(project: Project, memory: ServerMemory): void {
  writeFileAtomic.sync(fileOf(project), JSON.stringify(memory), { fsync: false });
}

export function forgetServer(project: Project): void {
  rmSync(fileOf(project), { force: true });
}
