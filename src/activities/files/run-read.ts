import { readFileSync, statSync } from 'node:fs';
import { z } from 'zod';
import { guardedPathSchema, parsingKeys } from '../../formats/native/schema/evaluated.ts';
import { decodeAnyText } from '../../formats/source/decode-text.ts';
import type { StepResult } from '../../plan/step-outcome.ts';
import { LIMITS, megabytes } from '../../protocol/limits.ts';
import { decode } from '../data/decode.ts';
import { parseContent } from '../data/parse-content.ts';
import { Intake } from '../intake.ts';
import { parseInput, type StepRunner } from '../step-runner.ts';
import { jsonOrNull } from '../value-text.ts';
import { fileFailure, resolveFile } from './file-failure.ts';

const readSchema = z.object({
  path: guardedPathSchema,
  ...parsingKeys,
  /** For a reader that can do with most of a text. A definition cannot set it. */
  loosely: z.boolean().optional(),
});

export const runRead: StepRunner = async (input, context) => {
  const { path: guarded, parse, sheet, loosely } = parseInput(readSchema, input);
  const path = resolveFile('read', guarded, context.cwd);
  try {
    const stats = statSync(path);
    // Reading a pipe or a device might never end, and would hold up the whole worker.
    if (!stats.isFile() && !stats.isDirectory()) throw new Error('it is not a regular file. Read it with "exec".');
    if (stats.size > LIMITS.valueBytes)
      throw new Error(`it is over ${megabytes(LIMITS.valueBytes)}. Give its path to a script.`);
    return await Intake.during(context.signal, async (intake) => {
      await intake.add(stats.size);
      const bytes = readFileSync(path);
      if (parse) {
        const { value, warnings } = await parseContent({ bytes }, { parse, sheet }, context.signal);
        return { value, ...(warnings && { warnings: warnings.map((warning) => `${path}: ${warning}`) }) };
      }
      if (loosely || context.planVersion === 1) return readLoosely(path, bytes);
      const text = decode({ bytes });
      return { value: { text, json: jsonOrNull(text) } };
    });
  } catch (error) {
    throw fileFailure('read', path, error);
  }
};

function readLoosely(path: string, bytes: Buffer): StepResult {
  const text = decodeAnyText(bytes);
  const warning = `${path} holds U+FFFD, or bytes that are not UTF-8 and were read as that. Save it as UTF-8.`;
  return { value: { text, json: jsonOrNull(text) }, ...(text.includes('\ufffd') && { warnings: [warning] }) };
}
