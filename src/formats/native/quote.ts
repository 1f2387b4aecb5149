import { mapStrings, type Value } from '../../protocol/value.ts';

/** What to write under `config` for a text to stay as it is. Only `${NAME}` means something there. */
export const quoteConfig = (text: string) => text.replaceAll('${', () => '$${');

/** What to write in a step for a text to stay as it is, though it holds `{{` or `${`. */
export const quoteText = (text: string) =>
  text.replace(/\$\{(?!\{)|\{(?=\{)/g, (found) => (found === '{' ? "{{ '{' }}" : '$${'));

/** Quotes each text in a value that came from outside, such as a target that a page's words went into. */
export const quoteValue = <Outside extends Value>(value: Outside) => mapStrings(value, quoteText) as Outside;

/** Joins texts that are to stay as they are with the `{{ }}` or `${NAME}` that is written between them. */
export function joinQuoted(parts: (string | { written: string })[]): string {
  const quote = (text: string, isLast: boolean): string =>
    isLast || !/[{$]$/.test(text) ? quoteText(text) : `${quote(text.slice(0, -1), false)}{{ '${text.at(-1)}' }}`;
  return parts
    .map((part, at) => (typeof part === 'string' ? quote(part, at === parts.length - 1) : part.written))
    .join('');
}
