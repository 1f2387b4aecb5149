import { statSync } from 'node:fs';
import { z } from 'zod';
import { guardedPathSchema } from '../../formats/native/schema/evaluated.ts';
import { readAnyText } from '../../project/system/read-text.ts';
import { LIMITS, megabytes } from '../../protocol/limits.ts';
import { parseInput, type StepRunner } from '../step-runner.ts';
import { jsonOrNull } from '../value-text.ts';
import { fileFailure, resolveFile } from './file-failure.ts';

const readSchema = z.object({ path: guardedPathSchema });

export const runRead: StepRunner = async (input, context) => {
  const path = resolveFile('read', parseInput(readSchema, input).path, context.cwd);
  try {
    const stats = statSync(path);
    // Reading a pipe or a device might never end, and would hold up the whole worker.
    if (!stats.isFile() && !stats.isDirectory()) throw new Error('it is not a regular file. Read it with "exec".');
    if (stats.size > LIMITS.valueBytes)
      throw new Error(`it is over ${megabytes(LIMITS.valueBytes)}. Give its path to a script.`);
    const text = readAnyText(path);
    const warning = `${path} holds U+FFFD, or bytes that are not UTF-8 and were read as that. Save it as UTF-8.`;
    return { value: { text, json: jsonOrNull(text) }, ...(text.includes('\ufffd') && { warnings: [warning] }) };
  } catch (error) {
    throw fileFailure('read', path, error);
  }
};
