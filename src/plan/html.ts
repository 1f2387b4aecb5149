import { Parser } from 'htmlparser2';

const ESCAPES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };

/** Text that HTML shows as it is, in an element or a quoted attribute. */
export const htmlEscape = (text: string) => text.replace(/[&<>"']/g, (character) => ESCAPES[character] ?? character);

const UNSEEN = /^(script|style|template|title|noscript|svg)$/;
const PARAGRAPH = /^(p|h[1-6]|blockquote|pre|ul|ol|dl|table|figure|hr)$/;
const LINE = /^(div|li|tr|dt|dd|caption|figcaption|section|article|header|footer|main|nav|aside|address|form|summary)$/;

/** The text that HTML shows, with a line break after each line and an empty line between paragraphs. */
export function htmlText(html: string): string {
  const parts: string[] = [];
  const inside = { unseen: 0, pre: 0 };
  /** What separates the next text from the last. */
  let gap = '';
  const widen = (wanted: string) => {
    if (wanted.length > gap.length || gap === ' ') gap = wanted;
  };
  const atTag = (name: string, depth: 1 | -1) => {
    if (UNSEEN.test(name)) inside.unseen += depth;
    if (name === 'pre') inside.pre += depth;
    if (inside.unseen > 0) return;
    if (name === 'br' && depth === 1) gap = `${gap.replace(' ', '')}\n`;
    else if (PARAGRAPH.test(name)) widen('\n\n');
    else if (LINE.test(name)) widen('\n');
    else if (name === 'td' || name === 'th') widen(' ');
  };
  const ontext = (text: string) => {
    if (inside.unseen > 0) return;
    for (const [index, word] of (inside.pre > 0 ? [text] : text.split(/[ \t\r\n\f]+/)).entries()) {
      if (index > 0) widen(' ');
      if (word === '') continue;
      parts.push(gap, word);
      gap = '';
    }
  };
  new Parser({ onopentagname: (name) => atTag(name, 1), onclosetag: (name) => atTag(name, -1), ontext }).end(html);
  return parts.join('').trim();
}
