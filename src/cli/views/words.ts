import { isAbsolute, relative } from 'node:path';
import type { WorkflowStatus } from '../../client/index.ts';
import { type Colors, colors, oneLine } from '../text.ts';

const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['m', 60_000],
  ['s', 1000],
] as const;

/** A duration in the largest unit that fits, such as "3h". */
export function roughly(ms: number): string {
  const [unit, size] = UNITS.find(([, size]) => ms >= size) ?? ['s', 1000];
  return `${Math.max(0, Math.floor(ms / size))}${unit}`;
}

export const ago = (time: string) => `${roughly(Date.now() - Date.parse(time))} ago`;

export function took({ startedAt, finishedAt }: { startedAt: string; finishedAt: string }): string {
  const ms = Date.parse(finishedAt) - Date.parse(startedAt);
  return ms < 60_000 ? `${(ms / 1000).toFixed(1)}s` : roughly(ms);
}

/** A status or state, in the colour of what it means for the user. */
export function tinted(word: string, c: Colors = colors): string {
  if (['success', 'done'].includes(word)) return c.green(word);
  if (['failed', 'broken', 'unknown'].includes(word)) return c.red(word);
  if (['partial', 'stopped', 'stopping', 'waiting', 'rejected', 'paused'].includes(word)) return c.yellow(word);
  return ['running', 'claimed', 'intent'].includes(word) ? c.cyan(word) : word;
}

export function statusWord({ broken, state }: WorkflowStatus): string {
  return broken && state.status === 'idle' ? 'broken' : state.status;
}

/** A file's path, made relative if the file lies under the working directory. */
export function shortPath(file: string): string {
  const path = relative(process.cwd(), file);
  return oneLine(path.startsWith('..') || isAbsolute(path) ? file : path);
}
