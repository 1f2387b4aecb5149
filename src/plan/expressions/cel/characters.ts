const SURROGATE = /[\ud800-\udfff]/;

const widthAt = (text: string, offset: number) => ((text.codePointAt(offset) ?? 0) > 0xffff ? 2 : 1);

/** In code points, which is what CEL counts. */
export function lengthOf(text: string): number {
  if (!SURROGATE.test(text)) return text.length;
  let length = 0;
  for (let offset = 0; offset < text.length; offset += widthAt(text, offset)) length++;
  return length;
}

/** Where the code point at `position` starts. A negative position counts from the end. */
function offsetOf(text: string, position: number): number {
  let offset = 0;
  for (let left = position < 0 ? lengthOf(text) + position : position; left > 0 && offset < text.length; left--) {
    offset += widthAt(text, offset);
  }
  return offset;
}

export function sliceText(text: string, start: number, end?: number): string {
  return text.slice(offsetOf(text, start), end === undefined ? end : offsetOf(text, end));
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
  if (lengthOf(head) <= max) return text;
  const ending = lengthOf(suffix) <= max ? suffix : '';
  const cut = offsetOf(head, max - lengthOf(ending));
  return head.slice(0, graphemes(head).containing(cut)?.index) + ending;
}
