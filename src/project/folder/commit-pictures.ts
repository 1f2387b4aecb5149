import { createHash } from 'node:crypto';
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type CommitPictures, MOMENTS, type Moment, type StepVisit } from '../../protocol/step-visit.ts';
import type { Project } from './project.ts';
import { runFolder } from './run-files.ts';

/* The pictures of a page around a commit. Their names follow from the step's label, so no crash can lose them. */

/** In a run that has more files than this, a step that went well gives its pictures up. */
const PLENTY = 400;
/** In a run that has this many, the oldest make room, whatever became of their steps. */
const MOST = 2000;
const DROPPED_AT_ONCE = 200;

const folderOf = (project: Project, runId: string) => join(runFolder(project, runId), 'pictures');

export function pictureFile(project: Project, runId: string, step: string, moment: Moment): string {
  const name = createHash('sha256').update(step).digest('hex').slice(0, 24);
  return join(folderOf(project, runId), `${name}-${moment}.jpg`);
}

/** The pictures that this machine has of the step with that label; undefined if it has none. */
export function findPictures(project: Project, runId: string, step: string): CommitPictures | undefined {
  const files = MOMENTS.map((moment) => [moment, pictureFile(project, runId, step, moment)] as const);
  const found = files.filter(([, file]) => existsSync(file));
  return found.length > 0 ? Object.fromEntries(found) : undefined;
}

export function dropPictures(project: Project, runId: string, step: string): void {
  for (const moment of MOMENTS) rmSync(pictureFile(project, runId, step, moment), { force: true });
}

/** Only the journal knows that a step went well, since `confirmed` may doubt one whose actions all worked. */
export function thinPictures(project: Project, runId: string, visits: StepVisit[]): void {
  for (const { kind, state, step } of visits) {
    if (kind !== 'browser' || (state !== 'done' && state !== 'left out')) continue;
    if (namesIn(folderOf(project, runId)).length > PLENTY) dropPictures(project, runId, step);
  }
}

export function makeRoomForPictures(project: Project, runId: string): void {
  const folder = folderOf(project, runId);
  const names = namesIn(folder);
  if (names.length < MOST) return;
  const files = names.map((name) => join(folder, name));
  const aged = files.map((file) => ({ file, at: statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0 }));
  for (const { file } of aged.sort((a, b) => a.at - b.at).slice(0, DROPPED_AT_ONCE)) rmSync(file, { force: true });
}

const namesIn = (folder: string) => (existsSync(folder) ? readdirSync(folder) : []);
