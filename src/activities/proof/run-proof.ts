import { z } from 'zod';
import { placeOf } from '../../plan/places.ts';
import type { KeyRef } from '../../protocol/key-ref.ts';
import type { FirstLook } from '../../protocol/ledger.ts';
import type { ProofFinding, Sighting } from '../../protocol/proof.ts';
import type { Value } from '../../protocol/value.ts';
import { parseInput, type StepContext, StepError, type StepRunner } from '../step-runner.ts';
import { fingerprint } from '../value-text.ts';
import { look, type ProofPage, proofPageSchema } from './look.ts';
import { type ShownWord, shownWords } from './shown-words.ts';
import { newMatch, noteSighting, type Texts } from './sightings.ts';

/* The looks of a proof: one just ahead of the effect, and those that seek it, just after it or in doubt. */

/** Another item's post is taken to show within this long of being sent. */
const LATEST_SHOWING_MS = 3_600_000;

/** The proofs whose page has shown a new post without its scripts being run, which makes a look several times faster. */
const servedWhole = new Set<string>();
const nameOf = (step: string, { url, within }: ProofPage) => JSON.stringify([step, url.replace(/[?#].*/, ''), within]);

export async function lookAhead(request: Value, texts: Texts, context: StepContext): Promise<FirstLook> {
  const page = parseInput(proofPageSchema, request);
  const at = Date.now();
  const step = fingerprint([context.runId.replace(/\/.*/, ''), placeOf(context.step)], 12);
  const mayNeedScripts = !servedWhole.has(nameOf(step, page));
  const { status, served, rendered } = await look(page, mayNeedScripts, context);
  const shown = shownWords(rendered ?? served, page.within);
  const { sends, sought } = noteSighting(shown, texts);
  if (sought.length === 0)
    throw new StepError('The step has no words of its own to look for. Give the proof a "text".');
  const where = {
    step,
    site: fingerprint(new URL(page.url).origin, 12),
    page: addressOf(page),
  };
  // A page that is not there yet may turn out to need its scripts.
  const isRendered = rendered !== undefined || (status === 404 && mayNeedScripts);
  return {
    seen: digestOf(shown),
    sighting: { at, ...where, rendered: isRendered, wasMissing: status === 404, sends, sought },
  };
}

interface Search {
  key: KeyRef;
  before: Sighting;
  /** The step has just ended well, so a match that stands by itself is taken without further care. */
  isExpected?: boolean;
}

export async function seekEffect(
  request: Value,
  { key, before, isExpected }: Search,
  context: StepContext,
): Promise<ProofFinding> {
  const page = parseInput(proofPageSchema, request);
  if (addressOf(page) !== before.page) {
    throw new StepError(
      'It names another page than when the step acted, and an older post there would pass for this one.',
    );
  }
  const read = async () => {
    const { served, rendered } = await look(page, before.rendered, context);
    const [asServed, shown] = [shownWords(served, page.within), rendered && shownWords(rendered, page.within)];
    if (shown && newMatch(asServed, before, [])) servedWhole.add(nameOf(before.step, page));
    return shown ?? asServed;
  };
  let shown = await read();
  let match = newMatch(shown, before, []);
  const hasGained = before.sought.some((one) => newMatch(shown, { ...before, sought: [one] }, []));
  if (hasGained && !(isExpected && match?.standsAlone)) {
    // A site may repeat the text in an error message, which it shows on the next page only.
    shown = await read();
    const others = (await context.sightingsBeside?.(key, before.at - LATEST_SHOWING_MS)) ?? [];
    match = newMatch(
      shown,
      before,
      others.filter(({ site }) => site === before.site),
    );
  }
  return { found: match !== undefined, url: match?.link ?? page.url, seen: digestOf(shown) };
}

const addressOf = ({ url, within }: ProofPage) => fingerprint([url, within ?? null], 12);
const digestOf = (shown: ShownWord[]) => fingerprint(shown.map(({ text }) => text).join(' '), 12);

const searchSchema = z.object({ before: z.custom<Sighting>(), key: z.custom<KeyRef>() });

/** One look, for a step that is in doubt. */
export const runProof: StepRunner = async (input, context) => ({
  value: await seekEffect(input, parseInput(searchSchema, input), context),
});
