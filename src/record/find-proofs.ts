import { addressOf } from '../activities/browser/gate/requests.ts';
import { look } from '../activities/proof/look.ts';
import { closeHiddenTab } from '../activities/proof/look-in-browser.ts';
import { shownWords } from '../activities/proof/shown-words.ts';
import type { StepContext } from '../activities/step-runner.ts';
import { findWords, soughtIn, wordsOf } from '../plan/words.ts';
import { isForeseeable } from './foreseeable.ts';
import { type Fill, type Gesture, isFill, isPress, isSecret } from './gesture.ts';
import type { Effect, TaskOutline } from './outline.ts';
import type { Recording } from './recording.ts';

const MOST_CANDIDATES = 8;
const SOUGHT_WORDS = 12;

/**
 * Finds for each effect a page that shows its text, and whose address is known ahead of it. It loads the pages as a
 * run's proof would, and takes the nearest of those that show the most.
 */
export async function findProofs(
  { parts }: TaskOutline,
  recording: Recording,
  context: StepContext,
): Promise<Map<Gesture, string>> {
  const proofs = new Map<Gesture, string>();
  for (const { effect } of parts) {
    const texts =
      effect?.entries
        .filter(isFill)
        .flatMap((fill) => (isSecret(fill) || wasShownBefore(fill, recording) ? [] : fill.text)) ?? [];
    const sought = texts
      .map((text) => soughtIn(text).slice(0, SOUGHT_WORDS))
      .filter((words) => /\p{L}/u.test(words.join('')));
    if (!effect || sought.length === 0) continue;
    let most = 0;
    for (const url of candidates(effect, recording)) {
      const answer = await look({ url }, true, context).catch(() => undefined);
      const shown = answer ? shownWords(answer.rendered ?? answer.served) : [];
      const count = sought.filter((words) => findWords(shown, words).length > 0).length;
      if (count > most) proofs.set(effect.commit, url);
      most = Math.max(most, count);
      if (most === sought.length) break;
    }
  }
  if (context.target) closeHiddenTab(context.target);
  return proofs;
}

/** A word such as "News" may stand in every page's menu. */
function wasShownBefore({ text, spell }: Fill, { gestures }: Recording): boolean {
  const earlier = gestures.slice(
    0,
    gestures.findIndex((gesture) => isFill(gesture) && gesture.spell === spell),
  );
  return earlier.some(
    (gesture) => isPress(gesture) && findWords(wordsOf(gesture.scene?.pageText ?? ''), soughtIn(text)).length > 0,
  );
}

/** The pages that the user saw afterwards, the address that was written to, and the lists above those. */
function candidates({ commit, write }: Effect, { gestures, visits, fetched }: Recording): string[] {
  const position = gestures.findLastIndex(({ at }) => at <= commit.at);
  const seen = [...visits.filter(({ after }) => after > position).map(({ url }) => url), commit.page];
  const isReadable = write?.kind === 'request' && (write.method === 'PUT' || fetched.has(addressOf(write)));
  const pages = [...seen, ...(isReadable ? [addressOf(write)] : [])].filter((url) => /^https?:/.test(url));
  const all = [...pages, ...seen.filter((url) => pages.includes(url)).flatMap(above)];
  const isOfSite = (url: string) => new URL(url).origin === new URL(commit.page).origin;
  return [...new Set(all)].filter((url) => isOfSite(url) && isForeseeable(url, gestures)).slice(0, MOST_CANDIDATES);
}

function above(url: string): string[] {
  const { origin, pathname } = new URL(url);
  const segments = pathname.split('/').filter(Boolean);
  return segments.map((_, count) => `${origin}/${segments.slice(0, segments.length - count - 1).join('/')}`);
}
