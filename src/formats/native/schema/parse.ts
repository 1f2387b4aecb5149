import { z } from 'zod';
import { filledText } from './values.ts';

export const parseKind = z.enum(['table', 'feed', 'json', 'yaml'], '"table", "feed", "json" or "yaml"');
export type ParseKind = z.infer<typeof parseKind>;

/** The keys that `read` and `http` share. */
export const parseKeys = {
  parse: parseKind
    .optional()
    .describe('How to read it: table (CSV, TSV or xlsx) gives `rows`, feed gives `items`, json and yaml give `json`.'),
  sheet: filledText.optional().describe("The name of the workbook's sheet, if it has several."),
};

export const parseKeysFit = z.superRefine((map: Record<string, unknown>, context) => {
  const add = (message: string, hint: string) => context.addIssue({ code: 'custom', message, params: { hint } });
  if (map.sheet !== undefined && map.parse !== 'table') add('has "sheet" but reads no table', 'Add "parse": "table".');
  if (map.parse !== undefined && map.saveTo !== undefined)
    add('has "parse" and "saveTo"', 'Save the reply, and parse the file in a "read" step.');
});
