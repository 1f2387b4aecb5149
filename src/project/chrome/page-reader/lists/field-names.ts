import { parentOf } from '../elements.ts';
import { stableClasses } from '../stable-selectors.ts';
import { cellText } from './parts.ts';

/** What a page calls a part of a row, in a class or the like, and the field's name for that. */
const CALLED: [RegExp, string][] = [
  [/^(author|byline|poster|user|username|owner)$/, 'author'],
  [/^(date|time|timestamp|published|updated|age)$/, 'date'],
  [/^(price|cost)$/, 'price'],
  [/^(status|state)$/, 'status'],
  [/^(summary|sum|excerpt|description|desc|abstract|snippet|teaser)$/, 'summary'],
  [/^(tags?|labels?)$/, 'tag'],
  [/^(category|categories)$/, 'category'],
  [/^(index|number|id)$/, 'number'],
  [
    /^(amount|total|name|email|phone|address|location|company|rating|score|size|version|count|comments|message|method|path|type)$/,
    '',
  ],
];

const HOLDING: [RegExp, string][] = [
  [/^\S+@\S+\.\w+$/, 'email'],
  [/^(\p{Sc}\s?[\d.,\s]+|[\d.,\s]+\s?\p{Sc})$/u, 'price'],
  [/^(\d{4}[-/]\d\d[-/]\d\d|\d\d?[./]\d\d?[./]\d{4})\b.{0,16}$/, 'date'],
  [/^#?\d[\d.,]*$/, 'number'],
];

/** A name for what these elements hold, one from each row. It is `text` if nothing tells. */
export function nameField({ elements, all }: { elements: Element[]; all?: true }): string {
  const [first] = elements;
  const name = first && (ownName(first) ?? calledName(first) ?? heldName(elements) ?? calledName(parentOf(first)));
  const one = name ?? (first?.matches('a[href]') ? 'link' : 'text');
  return all && !one.endsWith('s') ? `${one.replace(/y$/, 'ie')}s` : one;
}

function ownName(element: Element): string | undefined {
  if (element.matches('img')) return 'image';
  if (element.matches('time, [datetime]')) return 'date';
  if (element.matches('[rel~=author]') || /\bby\s*$/i.test(element.previousSibling?.textContent ?? '')) return 'author';
  return camelCase(element.getAttribute('itemprop') ?? '') || undefined;
}

function calledName(element: Element | undefined): string | undefined {
  const names = element ? [element.getAttribute('data-testid') ?? '', ...stableClasses(element)] : [];
  const words = names.flatMap((name) =>
    name
      .toLowerCase()
      .replace(/[-_]+(list|text|link|value)$/, '')
      .split(/[-_]+/)
      .slice(-1),
  );
  for (const word of words) {
    const called = CALLED.find(([pattern]) => pattern.test(word));
    if (called) return called[1] || word;
  }
}

const heldName = (elements: Element[]) =>
  HOLDING.find(([pattern]) => elements.every((element) => pattern.test(cellText(element))))?.[1];

/** "Due date" as `dueDate`, which an expression can name after a dot. */
export function camelCase(text: string): string {
  const plain =
    text.trim() === '#'
      ? 'number'
      : text
          .normalize('NFD')
          .replace(/(?<=[a-z])\p{M}+/giu, '')
          .normalize();
  const words = (
    plain
      .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? []
  ).slice(0, 4);
  const name = words.map((word, index) => (index ? word.charAt(0).toUpperCase() + word.slice(1) : word)).join('');
  return /^\d/.test(name) ? `column${name}` : name;
}
