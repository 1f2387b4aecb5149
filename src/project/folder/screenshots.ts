import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from './project.ts';
import { runFolder } from './run-files.ts';

/* The screenshots of a run's failures and repairs. The first show how the trouble began, and the latest how it stands. */

const FIRST_KEPT = 100;
const LATEST_KEPT = 100;
const TAKEN_AT = /-(\d+)\.png$/;

export function screenshotFile(project: Project, runId: string, step: string, at: number): string {
  return join(runFolder(project, runId), `${step.replace(/[^\w.-]+/g, '_').slice(0, 80)}-${at}.png`);
}

export function thinScreenshots(project: Project, runId: string): void {
  const folder = runFolder(project, runId);
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => TAKEN_AT.test(name)) : [];
  const takenAt = (name: string) => Number(TAKEN_AT.exec(name)?.[1]);
  names.sort((a, b) => takenAt(a) - takenAt(b));
  for (const name of names.slice(FIRST_KEPT, -LATEST_KEPT)) rmSync(join(folder, name), { force: true });
}
