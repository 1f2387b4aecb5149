import { z } from 'zod';
import type { KeyRef } from '../../protocol/key-ref.ts';
import type { FirstLook } from '../../protocol/ledger.ts';
import type { ProofFinding, Sighting } from '../../protocol/proof.ts';
import type { Value } from '../../protocol/value.ts';
import { parseInput, type StepContext, StepError, type StepRunner } from '../step-runner.ts';
import { fingerprint } from '../value-text.ts';
import { look, type Place, placeSchema } from './look.ts';
import { type ShownWord, shownWords } from './shown-words.ts';
import { newMatch, noteSighting, type Texts } from './sightings.ts';

/* The three looks of a proof: just ahead of the effect, just after it, and again and again when in doubt. */

/** Another item's post is taken to show within this long of being sent. */
const LATEST_SHOWING_MS = 3_600_000;

/** The pages that have shown a new post without their scripts being run, which makes a look several times faster. */
const servedWhole = new Set<string>();
const pageOf = ({ url }: Place) => url.replace(/[?#].*/, '');

export async function lookAhead(request: Value, texts: Texts, context: StepContext): Promise<FirstLook> {
  const place = parseInput(placeSchema, request);
  const at = Date.now();
  const { served, rendered } = await look(place, !servedWhole.has(pageOf(place)), context);
  const shown = shownWords(rendered ?? served, place.within);
  const { sends, sought } = noteSighting(shown, texts);
  if (sought.length === 0)
    throw new StepError('The step has no words of its own to look for. Give the proof a "text".');
  // A page that is not there yet may be one that needs its scripts.
  const needsScripts = rendered !== undefined || (served.text === '' && !servedWhole.has(pageOf(place)));
  const site = fingerprint(new URL(place.url).origin, 12);
  const page = fingerprint([place.url, place.within ?? null], 12);
  return { seen: digestOf(shown), proof: { at, site, page, rendered: needsScripts, sends, sought } };
}

/** @param others Yields what other items have sent. It is asked only if the page has gained a match. */
export async function lookAgain(
  request: Value,
  before: Sighting,
  context: StepContext,
  others?: () => Promise<Sighting[]>,
): Promise<ProofFinding> {
  const place = parseInput(placeSchema, request);
  const { served, rendered } = await look(place, before.rendered, context);
  const shown = shownWords(rendered ?? served, place.within);
  const hasGained = before.sought.some((one) => newMatch(shown, { ...before, sought: [one] }, []));
  const match = hasGained ? newMatch(shown, before, (await others?.()) ?? []) : undefined;
  if (match && rendered && newMatch(shownWords(served, place.within), before, [])) servedWhole.add(pageOf(place));
  return { found: match !== undefined, url: match?.link ?? place.url, seen: digestOf(shown) };
}

const digestOf = (shown: ShownWord[]) => fingerprint(shown.map(({ text }) => text).join(' '), 12);

const doubtSchema = z.object({ before: z.custom<Sighting>(), key: z.custom<KeyRef>() });

/** One look, for a step that is in doubt. */
export const runProof: StepRunner = async (input, context) => {
  const { before, key } = parseInput(doubtSchema, input);
  let listing: Promise<Sighting[]> | undefined;
  const others = async () => {
    listing ??= context.sightingsBeside?.(key, before.at - LATEST_SHOWING_MS);
    return (await listing)?.filter(({ site }) => site === before.site) ?? [];
  };
  const finding = await lookAgain(input, before, context, others);
  // A site may repeat the text in an error message, which it shows on the next page only.
  return { value: finding.found ? await lookAgain(input, before, context, others) : finding };
};
