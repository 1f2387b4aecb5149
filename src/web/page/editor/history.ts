import { clashesOf, mergeTexts } from './merge-texts.ts';

/*
 * A step holds whole texts, and is taken back by a merge. So what others changed meanwhile is in no step and stays, and
 * the form, the tree and the text can share one history. CodeMirror's own would undo into the middle of their words.
 */

const MOST_STEPS = 200;
const PAUSE_MS = 1000;

export interface Step {
  from: string;
  to: string;
  /** Set while more typing in this field may join the step. */
  typing?: { field: string; at: number };
}

/** The latest step of each list comes last. A step to redo is the undoing itself, and is taken back like any other. */
export type History = Record<'undo' | 'redo', Step[]>;

export function record({ undo }: History, step: Step): History {
  const last = undo.at(-1);
  const joins =
    step.typing &&
    last?.to === step.from &&
    last.typing?.field === step.typing.field &&
    step.typing.at - last.typing.at < PAUSE_MS;
  return { undo: joins ? undo.with(-1, { ...step, from: last.from }) : [...undo, step].slice(-MOST_STEPS), redo: [] };
}

/** Ends the typing that is under way, so that an undo stops here. */
export const sealed = ({ undo, redo }: History): History => ({
  undo: undo.map(({ from, to }) => ({ from, to })),
  redo,
});

/** Takes back the latest step of a list. There is no `text` if others have changed its lines, and the step is dropped. */
export function takeBack(history: History, way: keyof History, now: string): { history: History; text?: string } {
  const step = history[way].at(-1);
  if (!step) return { history, text: now };
  const rest = sealed({ ...history, [way]: history[way].slice(0, -1) });
  const sides = { mine: step.from, theirs: now };
  if (clashesOf(step.to, sides).some(({ isAddition }) => !isAddition)) return { history: rest };
  const text = mergeTexts(step.to, sides, () => 'both');
  if (text === now) return takeBack(rest, way, now);
  const back = way === 'undo' ? 'redo' : 'undo';
  return { history: { ...rest, [back]: [...rest[back], { from: now, to: text }] }, text };
}
