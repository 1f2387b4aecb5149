import { mapStrings, type Value } from '../protocol/value.ts';

/**
 * The `${NAME}` references in a definition's own text, by the mark that the compiler put in their place. A mark such
 * as `${NAME#5f0c9a1e77b2}` travels through the run as plain text and is replaced only inside an activity. Its random
 * part keeps text from outside from forging one.
 */
export type EnvRefs = Record<string, EnvRef>;

export interface EnvRef {
  name: string;
  fallback?: string;
}

const MARK = /\$\{\w+#[0-9a-f]{12}\}/g;

/** @param random Twelve hex digits. */
export const envMark = (name: string, random: string) => `\${${name}#${random}}`;

/** The name in the first mark that the text holds. */
export function markedName(text: string): string | undefined {
  const start = text.includes('${') ? text.search(MARK) : -1;
  return start < 0 ? undefined : text.slice(start + 2, text.indexOf('#', start));
}

/** Rewrites the text between the marks, and leaves those whole. */
export function aroundEnvMarks(text: string, rewrite: (plain: string) => string): string {
  const marks = text.match(MARK) ?? [];
  return text
    .split(MARK)
    .map((plain, at) => rewrite(plain) + (marks[at] ?? ''))
    .join('');
}

export const withoutEnvMarks = (text: string) => text.replace(MARK, '');

/** Like `showEnvMarks`, for text whose plan is not at hand. */
export const withBareEnvMarks = (text: string) => text.replace(MARK, (mark) => mark.replace(/#\w+/, ''));

export function replaceEnvMarks(value: Value, refs: EnvRefs, resolve: (ref: EnvRef) => string): Value {
  if (Object.keys(refs).length === 0) return value;
  return mapStrings(value, (text) =>
    text.replace(MARK, (mark) => {
      const ref = refs[mark];
      return ref ? resolve(ref) : mark;
    }),
  );
}

/** Prepares a value for people to read: each mark goes back to `${NAME}`. */
export function showEnvMarks(value: Value, refs: EnvRefs): Value {
  return replaceEnvMarks(value, refs, ({ name }) => `\${${name}}`);
}
