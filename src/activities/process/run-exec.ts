import { z } from 'zod';
import { parseInput, type StepRunner } from '../step-runner.ts';
import { asText, valueSchema } from '../value-text.ts';
import { processInputSchema, runProcessStep } from './process-step.ts';

const NO_PROGRAM = 'The first item must name a program';

const execSchema = processInputSchema.extend({
  argv: z.tuple(
    [z.string(NO_PROGRAM).min(1, NO_PROGRAM)],
    valueSchema.refine((value) => value !== null, 'An argument is null; give it a default with orValue'),
  ),
});

export const runExec: StepRunner = async (input, context) => {
  const { argv, ...rest } = parseInput(execSchema, input);
  const [program, ...args] = argv;
  return runProcessStep({ name: JSON.stringify(program), program, args: args.map(asText) }, rest, context);
};
