import type { Value } from './value.ts';

/** The way to an entry of a JSON or YAML file. */
export type EntryPath = (string | number)[];

/** Where a browser step names an element in a way that a repair could change. */
export interface TargetSpot {
  /** The action's place in the step's list, counted from 1. */
  action: number;
  /** The way to the target within the action, such as `['click']` or `['fields', 'price']`. */
  key: string[];
  /** Set if the target is written as `{{ config.send }}` or the like: the names in that expression. */
  reference?: string[];
}

/** What the compiler knows of a browser step's targets. */
export interface StepTargets {
  /** The way to the step's list of actions, in its file. */
  path: EntryPath;
  spots: TargetSpot[];
  readOnly?: true;
}

/** What a browser step needs to remember its targets, and to guess. A step without this does neither. */
export interface RepairRules extends StepTargets {
  workflow: string;
  file: string;
  /** The step's name, which is the same at each visit. */
  name: string;
  /** The plan's files, if one of the targets is a reference. */
  files?: string[];
  /** A dry run waits for nobody. */
  isDryRun?: true;
  /** The ids of the changes that a person has approved or rejected in this run. */
  approved?: string[];
  rejected?: string[];
}

/** The entry of a file that holds a target. */
export interface Holder {
  /** Relative to the project, if it lies there. */
  file: string;
  path: EntryPath;
  /** What a definition fills in within that entry: `{{ }}` and `${NAME}`, only the latter, or nothing. */
  fills: 'all' | 'env' | 'nothing';
}

/** One guess. If `from` and `to` are equal, the target matches still, but something unlike what it did. */
export interface TargetChange {
  id: string;
  spot: TargetSpot;
  /** The action's verb, with the key of the target if that is another. */
  verb: string;
  from: Value;
  to: Value;
  holder: Holder;
  /** The remembered element and the guessed one, in words. */
  was: string;
  now: string;
  /** The path of a picture of the page, with the element marked. */
  screenshot?: string;
}

/** The guesses of one step, which a person accepts or rejects together. */
export interface Repair {
  id: string;
  changes: TargetChange[];
  /** What the page had sent before the first guess, and may send again when the step starts over. */
  sent?: string[];
  /** The step has ended, so no run waits for the answer. */
  isLeft?: true;
  /** What each answer will do, in words. The client adds it in `inbox` and in a workflow's status. */
  outcomes?: { approve: string; reject: string };
}

export const isRenaming = ({ from, to }: TargetChange) => JSON.stringify(from) !== JSON.stringify(to);

/** Leaves out the repairs that a run has come to wait for since, so that each is shown once. */
export const unawaited = <Item extends { repair?: Repair }>(left: Item[], waiting: { repair?: Repair }[]) =>
  left.filter((item) => !waiting.some(({ repair }) => repair?.id === item.repair?.id));

/** An inbox item's title and text. A page chose some of the words, so they stand in quotes. */
export function wordingOfRepair({ changes, sent }: Repair): { title: string; text: string } {
  const lines = changes.map((change) => {
    const { spot, verb, from, to, holder, was, now } = change;
    const action = `Action ${spot.action} (${verb})`;
    if (!isRenaming(change)) return `${action}: ${JSON.stringify(from)} matched ${was}, and now matches ${now}.`;
    return `${action}, in ${holder.file}\n  old: ${JSON.stringify(from)}\n  new: ${JSON.stringify(to)}`;
  });
  const again = sent?.length ? [`The step will start over. Ahead of the guess it had sent: ${sent.join('; ')}.`] : [];
  return { title: 'The site has changed', text: [...lines, ...again].join('\n') };
}
