import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import { describe, expect, test } from 'vitest';
import { createProgram } from '../../src/cli/program.ts';
import { MANUAL } from '../../src/client/definitions/schema-parts.ts';
import { packageRoot } from '../../src/project/folder/build.ts';
import { examplesOf, PAGES, proseOf, wordsOf } from './markdown.ts';

const spansIn = (text: string) => [...text.matchAll(/`([^`\n]+)`/g)].map(([, span]) => span!);
const withoutCode = (text: string) => text.replace(/`[^`\n]+`/g, '');
const withDescendants = (command: Command): Command[] => [command, ...command.commands.flatMap(withDescendants)];

/** The code of the error with which the real command line refuses a call, if it does. No command is carried out. */
function refusalOf(line: string): string | undefined {
  const program = createProgram().hook('preAction', () => {
    throw new Error('Parsed.');
  });
  for (const command of withDescendants(program)) command.configureOutput({ writeOut() {}, writeErr() {} });
  try {
    program.parse(wordsOf(line).slice(1), { from: 'user' });
  } catch (error: any) {
    if (error.message !== 'Parsed.') return error.code ?? error.message;
  }
}

/** As GitHub makes them. */
function anchorsOf(page: string): string[] {
  return [...proseOf(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading!
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

const linksOf = (page: string) => [...withoutCode(proseOf(page)).matchAll(/\]\(([^)\s]+)\)/g)].map(([, link]) => link!);

describe.each(PAGES)('%s', (page) => {
  test('has links that lead somewhere', () => {
    const broken = linksOf(page).filter((link) => {
      if (/^https?:/.test(link)) return false;
      const [path, anchor] = link.split('#');
      const target = path ? join(dirname(page), path) : page;
      return !existsSync(join(packageRoot, target)) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
    });
    expect(broken).toEqual([]);
  });

  test('has commands that the command line accepts', () => {
    const lines = examplesOf(page).filter(({ language, text }) => language === 'sh' && /\bpawl /.test(text));
    const calls = lines.flatMap(({ text }) => /(?:^|\$\()(pawl .*)/.exec(text)?.[1] ?? []);
    expect(calls.filter(refusalOf)).toEqual([]);

    // Running text may leave out arguments, and writes placeholders in capitals.
    const mentions = spansIn(proseOf(page)).filter((span) => /^pawl [a-z-]/.test(span));
    expect(mentions.filter((span) => /unknown|excess/.test(refusalOf(span) ?? ''))).toEqual([]);
  });
});

test('a wrong command, flag or value is refused', () => {
  const calls = [
    'pawl rnu a',
    'pawl run a --dry',
    'pawl run a --backend none',
    'pawl ledger forget a',
    'pawl run a # b',
  ];
  expect(calls.map((call) => refusalOf(call) !== undefined)).toEqual([true, true, true, true, false]);
});

test('every page that the source, a skill or the changelog names is there', () => {
  const places = ['src', 'scripts', 'skills', 'definitions', 'CHANGELOG.md', 'docker-compose.yml'];
  const named = execFileSync('grep', ['-rohE', 'docs/[a-z/-]+\\.md', ...places], {
    cwd: packageRoot,
    encoding: 'utf8',
  });
  const pages = [...named.trim().split('\n'), ...MANUAL.map((page) => `docs/${page}.md`)];
  expect(pages.filter((page) => !PAGES.includes(page))).toEqual([]);
});

test('the README lists every page', () => {
  expect(PAGES.filter((page) => !['README.md', ...linksOf('README.md')].includes(page))).toEqual([]);
});

test('docs/reference/cli.md names every command, with its flags', () => {
  const rows = proseOf('docs/reference/cli.md').split('\n').map(spansIn);
  const wordsIn = (spans: string[]) => spans.flatMap((span) => span.split(/[^\w-]+/));
  // Flags that several commands take have rows of their own, which start with the flag.
  const shared = wordsIn(rows.filter(([first]) => first?.startsWith('-')).flat());

  const missing = withDescendants(createProgram()).flatMap((command) => {
    const name = command.name();
    const top = command.parent?.parent ? command.parent.name() : name;
    const own = wordsIn(rows.filter((spans) => spans.some((span) => span.split(' ')[0] === top)).flat());
    const flags = command.options.filter(({ hidden }) => !hidden).map(({ long }) => long!);
    const unnamed = [
      ...[name, ...command.aliases()].filter((word) => !own.includes(word)),
      ...flags.filter((flag) => ![...own, ...shared].includes(flag)),
    ];
    return unnamed.map((word) => `${name}: ${word}`);
  });
  expect(missing).toEqual([]);
});
