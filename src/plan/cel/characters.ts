const SURROGATE = /[\ud800-\udfff]/;

/** Text that can be measured and sliced by code point, which is what CEL counts. */
export const codePoints = (text: string): string | string[] => (SURROGATE.test(text) ? [...text] : text);

export function sliceText(text: string, start: number, end?: number): string {
  const part = codePoints(text).slice(start, end);
  return typeof part === 'string' ? part : part.join('');
}

let segmenter: Intl.Segmenter | undefined;

/** What a reader sees as single characters: a flag, a family emoji, a letter with its accents. */
export function graphemes(text: string): Intl.Segments {
  segmenter ??= new Intl.Segmenter('en');
  return segmenter.segment(text);
}

/** At most `max` code points, the suffix included. A suffix that alone is too long is left out. */
export function truncate(text: string, max: number, suffix: string): string {
  // Enough to hold `max` code points and the one after, however long the text is.
  const head = text.slice(0, 2 * max + 2);
  if (codePoints(head).length <= max) return text;
  const ending = codePoints(suffix).length <= max ? suffix : '';
  const cut = sliceText(head, 0, max - codePoints(ending).length).length;
  return head.slice(0, graphemes(head).containing(cut)?.index) + ending;
}
