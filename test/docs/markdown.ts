import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../../src/project/folder/build.ts';
import { readText } from '../../src/project/system/read-text.ts';

/** A fenced block, or one line of a block of shell commands. */
export interface Example {
  /** Such as `docs/reference/cli.md:57`. */
  place: string;
  language: string;
  text: string;
}

const FENCE = /^ *(?<fence>```+|~~~+)(?<language>.*)\n(?<text>[\s\S]*?)^ *\k<fence>$/gm;

export const PAGES = [
  'README.md',
  ...readdirSync(join(packageRoot, 'docs'), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

const textOf = (page: string) => readText(join(packageRoot, page));

/** The page without its fenced blocks. */
export const proseOf = (page: string) => textOf(page).replace(FENCE, '');

export function examplesOf(page: string): Example[] {
  const whole = textOf(page);
  return [...whole.matchAll(FENCE)].flatMap(({ groups, index }) => {
    const { language, text } = groups!;
    const start = whole.slice(0, index).split('\n').length + 1;
    const parts = language === 'sh' ? text.trimEnd().split('\n') : [text];
    return parts.map((text, offset) => ({ place: `${page}:${start + offset}`, language, text }));
  });
}

/** The words of a command line, without their quotes, up to its first comment, pipe, redirection or `[OPTION]`. */
export function wordsOf(line: string): string[] {
  const words = line.match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g)!;
  const end = words.findIndex((word) => /^[#|>[]/.test(word));
  return words.slice(0, end < 0 ? undefined : end).map((word) => word.replace(/^(["'])(.*)\1$/, '$2'));
}

/** The file that an example names in a comment on its first line. */
export const fileOf = (text: string) => /^(?:#|\/\/) (\S*\.\w+)\n/.exec(text)?.[1];
