import { z } from 'zod';
import { parseKind } from './parse.ts';

// The values that a runner gets, once their expressions have been evaluated. values.ts has them as they are written.

const text = z.string().min(1);
const exact = z.boolean().optional();

const oneTarget = z.union([
  text,
  z.strictObject({ role: text, name: z.string().optional(), exact }),
  z.strictObject({ label: text, exact }),
  z.strictObject({ text, exact }),
  z.strictObject({ testId: text }),
]);

export const targetSchema = z.union([oneTarget, z.array(oneTarget).min(1)], {
  error: 'Expected a selector, {role, name}, {label}, {text}, {testId}, or a list of these',
});
/** A Playwright selector, a description of an element, or a list of these in order of preference. */
export type Target = z.output<typeof targetSchema>;

export const guardedPathSchema = z.object({ path: text, within: z.string().optional() });

/** The URL parser silently drops tabs and line breaks, so the request would go to another address than was meant. */
export const urlText = z
  .string()
  .refine(
    (url) => url.startsWith('data:') || !/[\t\r\n]/.test(url.trim()),
    'The URL holds a line break or a tab. Put text into it with urlEncode()',
  );

/** How a `read` or an `http` step is to parse what it gets. */
export const parsingKeys = { parse: parseKind.optional(), sheet: z.coerce.string().nullish() };
