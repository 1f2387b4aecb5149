import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Project, stateFolder } from './project.ts';

/* `pawl drill` talks to the worker of its throwaway state folder through files, which outlast the worker's kills. */

/** A place where the worker can be killed: ahead of a step, after its intent, or after its work but ahead of its record. */
export interface KillPoint {
  step: string;
  moment: 'before' | 'intent' | 'after';
}

export interface PassedPoint extends KillPoint {
  /** `repeatable` changes something, but doing so twice is the same as once. */
  effect: 'none' | 'repeatable' | 'lasting';
  /** Set for a `once` step: what it has to find out whether it acted. */
  guard?: 'nothing' | 'check' | 'proof';
  failed?: true;
}

const drillFile = (project: Project, name: string) => join(project.stateDir, 'drill', name);

export const isDrill = (project: Project) => existsSync(drillFile(project, 'trace.jsonl'));

/** Makes the state folder a drill's, empties the trace, and says where the next run's worker is to die. */
export function armDrill(project: Project, point: KillPoint | undefined): void {
  stateFolder(project, 'drill');
  writeFileSync(drillFile(project, 'trace.jsonl'), '');
  writeFileSync(drillFile(project, 'kill-at.json'), JSON.stringify(point ?? null));
}

/** Whether the point that the drill was armed with is still to come. */
export const isArmed = (project: Project) => existsSync(drillFile(project, 'kill-at.json'));

/** Records that the worker has come to a point. Returns true if it is to die there, which happens only once. */
export function passPoint(project: Project, point: PassedPoint): boolean {
  appendFileSync(drillFile(project, 'trace.jsonl'), `${JSON.stringify(point)}\n`);
  const file = drillFile(project, 'kill-at.json');
  const armed: KillPoint | null = isArmed(project) ? JSON.parse(readFileSync(file, 'utf8')) : null;
  if (armed?.step !== point.step || armed.moment !== point.moment) return false;
  rmSync(file);
  return true;
}

export function readTrace(project: Project): PassedPoint[] {
  const lines = readFileSync(drillFile(project, 'trace.jsonl'), 'utf8').split('\n');
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}
