import { editDistance } from '../../../plan/nearest.ts';
import type { Fingerprint, Remembered } from '../page-reader/fingerprint.ts';

/*
 * How alike two fingerprints are: a weighted mean of similarities, after Similo (Nass and others). What an element says
 * and is called counts most, as redesigns change its place and its classes first.
 */

/** A candidate is proposed if it scores this much, and leads the next by this much. */
const LEAST_SCORE = 0.45;
const LEAST_LEAD = 0.1;
/** One that has hardly changed needs less of a lead: the next must have changed twice as much. */
const LEAST_LEAD_IF_UNCHANGED = 0.04;
/** Below this, an element without words is not the one that was there. */
const UNLIKE_BELOW = 0.4;

type Text = { [Key in keyof Fingerprint]: Fingerprint[Key] extends string ? Key : never }[keyof Fingerprint];

/** How much a word tells, from 0 to 1. */
type Rarity = (word: string) => number;

/** From 0 to 1, or undefined if the feature says nothing of this pair. */
type Similarity = (was: Fingerprint, now: Fingerprint, rarity: Rarity) => number | undefined;

const by =
  (key: Text, compare: (a: string, b: string, rarity: Rarity) => number): Similarity =>
  (was, now, rarity) =>
    was[key] === '' ? undefined : compare(was[key], now[key], rarity);

/** An element without words is known by its icon or, failing that, by the text beside it. */
const ifWordless =
  (similarity: Similarity): Similarity =>
  (was, now, rarity) =>
    lettersOf(was.words) === '' ? similarity(was, now, rarity) : undefined;

const FEATURES: [weight: number, similarity: Similarity][] = [
  [3, by('words', spelling)],
  [2, by('name', spelling)],
  [1, by('testId', spelling)],
  [1, by('id', spelling)],
  [1, by('hints', overlap)],
  [2, ifWordless(by('hints', overlap))],
  [1, by('href', spelling)],
  [1.5, by('near', overlap)],
  [0.5, by('type', (a, b) => Number(a === b))],
  [0.25, by('tag', (a, b) => Number(a === b))],
  [0.5, by('classes', overlap)],
  [0.5, by('within', overlap)],
  // A name often moves, as from an id to a class, or from a text to a tooltip.
  [1.5, (was, now, rarity) => (/\S/.test(namesOf(was)) ? overlap(namesOf(was), namesOf(now), rarity) : undefined)],
  [0.75, ({ box: [x, y] }, { box }) => Math.max(0, 1 - Math.hypot(x - box[0], y - box[1]) / 500)],
  [0.25, ({ box: [, , width, height] }, { box }) => ratio(width, box[2]) * ratio(height, box[3])],
];

export function likeness(was: Fingerprint, now: Fingerprint, rarity: Rarity = () => 1): number {
  let [sum, weights] = [0, 0];
  for (const [weight, similarity] of FEATURES) {
    const value = similarity(was, now, rarity);
    if (value === undefined) continue;
    sum += weight * value;
    weights += weight;
  }
  return sum / weights;
}

/** A word that many of a page's elements have, such as "btn" or an icon font's prefix, tells little. */
function rarityAmong(candidates: Fingerprint[]): Rarity {
  const counts = new Map<string, number>();
  for (const candidate of candidates) {
    const words = wordsIn(`${namesOf(candidate)} ${candidate.classes} ${candidate.near}`);
    for (const word of new Set(words)) counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return (word) => 1 / Math.sqrt(counts.get(word) ?? 2);
}

export interface Scored<Candidate> {
  candidate: Candidate;
  score: number;
  /** It stood beside the remembered element, and so is not its successor, however alike it is. */
  stoodBeside: boolean;
}

/** The best first. */
export function rank<Candidate extends Fingerprint>(was: Remembered, candidates: Candidate[]): Scored<Candidate>[] {
  const rarity = rarityAmong(candidates);
  return candidates
    .map((candidate) => ({
      candidate,
      score: likeness(was, candidate, rarity),
      stoodBeside: stoodBeside(was, candidate),
    }))
    .sort((a, b) => b.score - a.score);
}

/** @param isOne Whether two candidates are the same thing to a person, as a link and the text inside it are. */
export function clearBest<Candidate>(
  [best, ...others]: Scored<Candidate>[],
  isOne: (a: Candidate, b: Candidate) => boolean = () => false,
): Candidate | undefined {
  // What is less alike than a mere neighbour is no clear successor.
  if (!best || best.stoodBeside || best.score < LEAST_SCORE) return undefined;
  const next = others.find((other) => !other.stoodBeside && !isOne(other.candidate, best.candidate));
  const lead = Math.max(LEAST_LEAD_IF_UNCHANGED, Math.min(LEAST_LEAD, 1 - best.score));
  return best.score - (next?.score ?? 0) >= lead ? best.candidate : undefined;
}

export const stoodBeside = ({ beside }: Remembered, { marks }: Fingerprint) =>
  marks.some((mark) => beside.includes(mark));

/** Whether a target has come to match another thing. "Save changes" is "Save", but "Save and delete" is not. */
export function isUnlike(was: Remembered, now: Fingerprint): boolean {
  if (lettersOf(was.words) === '' || lettersOf(now.words) === '') return likeness(was, now) < UNLIKE_BELOW;
  const gist = ({ words }: Fingerprint) => lettersOf(words).replace(/ (changes|now)$/, '');
  return lettersOf(was.words) !== lettersOf(now.words) && (stoodBeside(was, now) || gist(was) !== gist(now));
}

/** Whether the element says what it said, and perhaps more. */
export const saysTheSame = (was: Fingerprint, now: Fingerprint) =>
  ` ${lettersOf(now.words)} `.startsWith(` ${lettersOf(was.words)} `);

export const lettersOf = (text: string) => (text.toLowerCase().match(/\p{L}+/gu) ?? []).join(' ');

const namesOf = ({ words, hints, id, name, testId }: Fingerprint) => [words, hints, id, name, testId].join(' ');

function wordsIn(text: string): string[] {
  const spaced = text.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2');
  return spaced.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** The share of their words that two texts have in common. */
export function overlap(a: string, b: string, rarity: Rarity = () => 1): number {
  const [ours, theirs] = [[...new Set(wordsIn(a))], [...new Set(wordsIn(b))]];
  const weigh = (words: string[]) => words.reduce((sum, word) => sum + rarity(word), 0);
  return (2 * weigh(ours.filter((word) => theirs.includes(word)))) / (weigh(ours) + weigh(theirs) || 1);
}

/** Any two words share some letters, so only what lies above that counts. Two numbers are the same or not. */
function spelling(a: string, b: string, rarity: Rarity): number {
  if (a === b) return 1;
  const [ours, theirs] = [wordsIn(a).join(' '), wordsIn(b).join(' ')];
  const shared = lettersOf(a) ? 1 - editDistance(ours, theirs) / Math.max(ours.length, theirs.length, 1) : 0;
  return ours && theirs ? Math.max(overlap(a, b, rarity), (shared - 0.3) / 0.7) : 0;
}

export const ratio = (a: number, b: number) => (a === b ? 1 : Math.min(a, b) / Math.max(a, b));
