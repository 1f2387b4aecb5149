import { z } from 'zod';
import { guardedPathSchema } from '../../formats/native/schema/evaluated.ts';
import { isMap, type ValueMap } from '../../protocol/value.ts';
import { parseInput, type StepRunner } from '../step-runner.ts';
import { asText, valueSchema } from '../value-text.ts';
import { appendOnce } from './append-once.ts';
import { fileFailure, resolveFile } from './file-failure.ts';
import { replaceFile } from './replace-file.ts';

const writeSchema = z
  .object({
    path: guardedPathSchema.refine(({ path }) => !path.endsWith('/'), 'The path names a folder, not a file'),
    text: valueSchema.refine((text) => text !== null, 'The text is null; write "" for an empty file').optional(),
    json: valueSchema.optional(),
    rows: z
      .array(z.custom<ValueMap>(isMap, 'Each row must be a map of column names to cells'), 'Expected a list of maps')
      .optional(),
    append: z.boolean().nullish(),
  })
  .refine(
    ({ text, json, rows }) => [text, json, rows].filter((content) => content !== undefined).length === 1,
    'Give one of "text", "json" and "rows"',
  );

export const runWrite: StepRunner = async (input, context) => {
  const { path: guarded, text, json, rows, append } = parseInput(writeSchema, input);
  // Appended JSON takes one line, which makes the file JSON Lines.
  const content = () => (text === undefined ? `${JSON.stringify(json, null, append ? 0 : 2)}\n` : asText(text));
  const path = resolveFile('write', guarded, context.cwd);
  context.signal.throwIfAborted();
  try {
    if (rows) await (await import('./write-rows.ts')).writeRows(path, rows, append === true, context);
    else await (append ? appendOnce(path, async () => ({ text: content() }), context) : replaceFile(path, content()));
  } catch (error) {
    throw fileFailure('write', path, error);
  }
  return { value: { path } };
};
