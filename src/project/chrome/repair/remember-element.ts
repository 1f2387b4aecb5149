import type { Page } from 'playwright-core';
import type { Target } from '../../../formats/native/schema/evaluated.ts';
import { inPage, type Matches } from '../in-page.ts';
import { locateNow } from '../locate.ts';
import { FINGERPRINT_PARTS, type Fingerprint, type Remembered, rememberInPage } from '../page-reader/fingerprint.ts';

/** Takes out of a page's text what must not be kept, such as secrets. */
export type Hide = (text: string) => string;

const LONGEST_TEXT = 120;

/** What the target matches now, as `proposeTarget` needs to know it. Undefined if it matches nothing. */
export async function rememberElement(page: Page, target: Target, hide?: Hide): Promise<Remembered | undefined> {
  const found =
    (await locateNow(page, target, { visible: true })) ?? (await locateNow(page, target, { visible: false }));
  return found && rememberMatch(found, hide);
}

/** The same for a target that has been found, in one round trip. */
export async function rememberMatch(matches: Matches, hide?: Hide): Promise<Remembered | undefined> {
  const seen = await inPage({ ...matches, all: matches.first }, rememberInPage, null, FINGERPRINT_PARTS);
  return seen ? fitToKeep(seen, hide) : undefined;
}

/** Texts are cut only after the hiding, which would not know half a secret. */
export function fitToKeep<Seen extends Fingerprint>(seen: Seen, hide: Hide = (text) => text): Seen {
  const { words, hints, id, name, testId, classes, href, near, within } = seen;
  const texts = Object.entries({ words, hints, id, name, testId, classes, href, near, within });
  const fit = (text: string) => hide(text).replace(/\s+/g, ' ').trim().slice(0, LONGEST_TEXT);
  return { ...seen, ...Object.fromEntries(texts.map(([key, text]) => [key, fit(text)])) };
}

/** An element in words, such as `button "Save"`. */
export function describeElement({ tag, id, words, hints }: Fingerprint): string {
  const said = words || hints;
  return said ? `${tag} ${JSON.stringify(said)}` : `${tag}${id && `#${id}`}`;
}
