import { z } from 'zod';
import { parseInput, type StepRunner } from '../step-runner.ts';
import { callPlugin, requireRegistered, toolContextOf } from './call-plugin.ts';

const useInput = z.strictObject({ name: z.string(), with: z.json().default(null) });

export const runUse: StepRunner = async (input, context) => {
  const { name, with: given } = parseInput(useInput, input);
  const step = requireRegistered(context.project, 'steps', name);
  await context.aboutToAct?.();
  await context.once?.intend();
  const stepContext = { ...toolContextOf(context), onceKey: context.once?.key };
  return { value: await callPlugin(`The plugin step "${name}"`, context.signal, () => step(given, stepContext)) };
};
