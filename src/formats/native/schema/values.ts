import { z } from 'zod';
import { parseDuration } from '../../../plan/duration.ts';
import type { Value } from '../../../protocol/value.ts';
import { listed, quote } from '../../wording.ts';

// The `error` of a schema completes the sentence "… must be". Its description serves editors, and as the hint.

export const anyValue = z.unknown() as z.ZodType<Value>;
export const text = z.string();
export const filledText = z.string().regex(/\S/, 'text that is not blank');
export const valueMap = z.record(z.string(), anyValue);
export const positiveInteger = z.int('a whole number from 1').min(1, 'a whole number from 1');

export function orExpression<T extends z.ZodType>(schema: T, what: string) {
  const error = `${what}, or one "{{ expression }}"`;
  return z.union([schema, z.string().regex(/^\s*\{\{[\s\S]*\}\}\s*$/, error)], error);
}

export const flag = orExpression(z.boolean(), 'true or false');
export const count = orExpression(z.int().min(0), 'a whole number');
export const positiveCount = orExpression(positiveInteger, 'a whole number from 1');
export const mapOrExpression = orExpression(valueMap, 'a map');

const DURATION = 'a duration such as "500ms", "30s", "2h" or "7d"';
const isDuration = (written: string) => parseDuration(written) !== undefined;
const durationText = (accept: (written: string) => boolean) =>
  z
    .string()
    .refine(accept, DURATION)
    .meta({ examples: ['500ms', '30s', '5m', '2h', '7d'] });

export const fixedDuration = durationText(isDuration);
export const duration = z.union(
  [durationText((written) => isDuration(written) || written.includes('{{')), z.number().min(0)],
  DURATION,
);

export const platformName = z.string().regex(/^(?![\s\S]*[{$]\{)\s*\S/, 'the name of a target, as plain text');

const NAME_PATTERN = /^[A-Za-z_]\w*$/;
export const name = z.string().regex(NAME_PATTERN, 'a name of letters, digits and _ that does not start with a digit');

/**
 * A list of steps or of browser actions. Each entry is checked apart, by the schema of its own kind, so that a fault
 * is told in that kind's terms and hides no other.
 */
export const listOf = (entry: 'step' | 'action') => z.array(anyValue.meta({ $ref: `#/definitions/${entry}` }));

/** A check that a map has one of these keys and no second. */
export function oneKeyOf(keys: string[], need: 'required' | 'optional') {
  return z.superRefine((map: Record<string, unknown>, context) => {
    const present = keys.filter((key) => map[key] !== undefined);
    const choices = listed(keys.map(quote), 'or');
    const add = (message: string, hint: string) => context.addIssue({ code: 'custom', message, params: { hint } });
    if (present.length > 1) add(`has ${listed(present.map(quote), 'and')}`, `Keep only one of ${choices}.`);
    if (present.length === 0 && need === 'required') add('is incomplete', `Add ${choices}.`);
  });
}
