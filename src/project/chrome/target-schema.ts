import { z } from 'zod';
import type { Target } from '../../plan/browser-actions.ts';

const text = z.string().min(1);
const exact = z.boolean().optional();

const oneTarget = z.union([
  text,
  z.strictObject({ role: text, name: z.string().optional(), exact }),
  z.strictObject({ label: text, exact }),
  z.strictObject({ text, exact }),
  z.strictObject({ testId: text }),
]);

export const targetSchema: z.ZodType<Target> = z.union([oneTarget, z.array(oneTarget).min(1)], {
  error: 'Expected a selector, {role, name}, {label}, {text}, {testId}, or a list of these',
});
