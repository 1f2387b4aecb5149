import { resolve } from 'node:path';
import { z } from 'zod';
import type { StepResult } from '../../plan/step-outcome.ts';
import { type StepContext, StepError } from '../step-runner.ts';
import { asText, jsonOrNull, valueSchema } from '../value-text.ts';
import type { Command } from './command.ts';
import { curlDoubt } from './curl-doubt.ts';
import { lastLine, runProgram } from './run-program.ts';

export const processInputSchema = z.object({
  env: z.record(z.string().regex(/^[^=\0]+$/), valueSchema).nullish(),
  cwd: z.string().nullish(),
  stdin: valueSchema.optional(),
});

/** What `exec` and `shell` have in common: all but the choice of program. */
export async function runProcessStep(
  command: Pick<Command, 'name' | 'program' | 'args'>,
  input: z.output<typeof processInputSchema>,
  context: StepContext,
): Promise<StepResult> {
  const env = { ...context.env };
  for (const [name, value] of Object.entries(input.env ?? {})) if (value !== null) env[name] = asText(value);
  const cwd = resolve(context.cwd, input.cwd ?? '.');
  const stdin = asText(input.stdin ?? '');

  const { problem, doubt, ...output } = await runProgram({ ...command, cwd, env, stdin }, context);
  const value = { ...output, json: jsonOrNull(lastLine(output.stdout)) };
  if (problem === undefined) return { value };
  const status = output.exitCode || undefined;
  throw new StepError(problem, { value, status, doubt: doubt ?? curlDoubt(command, output) });
}
