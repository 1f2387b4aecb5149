import { readdir } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { z } from 'zod';
import { MASK } from '../../../plan/settings.ts';
import { clip } from '../../../protocol/clip.ts';
import { isMap } from '../../../protocol/value.ts';
import { fileFailure } from '../../files/file-failure.ts';
import { runRead } from '../../files/run-read.ts';
import { runWrite } from '../../files/run-write.ts';
import { followLinks } from '../../guarded-path.ts';
import { type StepContext, StepError } from '../../step-runner.ts';
import { spillFolder } from '../compaction/spill.ts';
import { confine, confineForWriting, isPrivate } from './confine.ts';
import { defineTool } from './tool.ts';

const MOST_MATCHES = 200;
const LONGEST_MATCH = 300;
const CUT_NOTE = /^\[(\d+ characters left out|Cut to save room).*\]$/m;
const UNSEARCHED = ['.git', 'node_modules'];

async function textOf(path: string, context: StepContext): Promise<string> {
  const { value } = await runRead({ path: { path }, loosely: true }, context);
  const text = isMap(value) ? String(value.text) : '';
  if (text.includes('\0')) throw new StepError(`${path} is not a text file.`);
  return text;
}

const entriesOf = async (folder: string) =>
  (await readdir(folder, { withFileTypes: true })).sort((a, b) => (a.name < b.name ? -1 : 1));

const path = z.string().min(1).describe('Relative to the working folder.');

const read = defineTool({
  name: 'read',
  description: 'Reads a text file, or some of its lines.',
  args: { path, from: z.int().min(1).optional().describe('The first line.'), lines: z.int().min(1).optional() },
  onlyReads: true,
  async run({ path, from = 1, lines = Number.POSITIVE_INFINITY }, context) {
    const isSpill = dirname(resolve(context.cwd, path)) === spillFolder(context);
    const text = await textOf(isSpill ? path : confine(path, context), context);
    return text
      .split('\n')
      .slice(from - 1, from - 1 + lines)
      .join('\n');
  },
});

const write = defineTool({
  name: 'write',
  description: 'Writes a text file whole, making its folders.',
  args: { path, text: z.string() },
  onlyReads: false,
  async run({ path, text }, context) {
    const real = confineForWriting(path, context);
    await refuseErasing(real, text, context);
    await runWrite({ path: { path: real }, text }, context);
    return `Wrote ${path}.`;
  },
});

/** A model sees a file with its secrets masked and a long middle cut, and writes back what it saw. */
async function refuseErasing(file: string, text: string, context: StepContext): Promise<void> {
  const cut = text.match(CUT_NOTE)?.[0];
  if (!cut && !text.includes(MASK)) return;
  const old = await textOf(file, context).catch(() => '');
  if (cut && old !== '' && !old.includes(cut)) {
    throw new StepError(`Not written: "${cut}" would erase a part that you have not seen. Read the file in parts.`);
  }
  if (text.includes(MASK) && context.mask(old) !== old) {
    throw new StepError(`Not written: the file holds a secret, which you see as ${MASK} and would erase.`);
  }
}

const list = defineTool({
  name: 'list',
  description: 'Lists a folder. The name of a folder ends in /.',
  args: { path: path.optional() },
  onlyReads: true,
  async run({ path = '.' }, context) {
    const folder = confine(path, context);
    const entries = await entriesOf(folder).catch((error) => Promise.reject(fileFailure('read', path, error)));
    const open = entries.filter(({ name }) => !isPrivate(join(folder, name), context));
    return open.map((entry) => entry.name + (entry.isDirectory() ? '/' : '')).join('\n') || 'The folder is empty.';
  },
});

const search = defineTool({
  name: 'search',
  description: 'Finds the lines that match a regular expression (RE2), in a file or in all files under a folder.',
  args: { pattern: z.string().min(1), path: path.optional() },
  onlyReads: true,
  async run({ pattern, path = '.' }, context) {
    // RE2 matches in linear time, whatever pattern the model writes.
    const regex = (await import('re2js')).RE2JS.compile(pattern);
    const matches: string[] = [];
    for await (const file of filesUnder(confine(path, context), context)) {
      const name = relative(followLinks(context.cwd), file);
      // Masked first, or patterns could spell a secret out.
      const lines = context.mask(await textOf(file, context).catch(() => '')).split('\n');
      for (const [index, line] of lines.entries()) {
        if (!regex.matcher(line).find()) continue;
        if (matches.length === MOST_MATCHES) return `${matches.join('\n')}\nThere are more. Narrow the search.`;
        matches.push(`${name}:${index + 1}: ${clip(line, LONGEST_MATCH)}`);
      }
    }
    return matches.join('\n') || 'No line matches.';
  },
});

/** Yields the files in a folder, at any depth, without following symbolic links. */
async function* filesUnder(path: string, context: StepContext): AsyncGenerator<string> {
  context.signal.throwIfAborted();
  const entries = await entriesOf(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') throw fileFailure('read', path, error);
  });
  if (!entries) return yield path;
  for (const entry of entries) {
    const inner = join(path, entry.name);
    if (entry.isSymbolicLink() || UNSEARCHED.includes(entry.name) || isPrivate(inner, context)) continue;
    yield* filesUnder(inner, context);
  }
}

export const FILE_TOOLS = [read, write, list, search];
