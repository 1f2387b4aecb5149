import { basename, resolve } from 'node:path';
import { z } from 'zod';
import type { StepResult } from '../../plan/step-outcome.ts';
import { saysNo } from '../says-no.ts';
import { parseInput, type StepContext, StepError, type StepRunner } from '../step-runner.ts';
import { asText, headOf, jsonOrNull, valueSchema } from '../value-text.ts';
import type { Command } from './command.ts';
import { curlDoubt } from './curl-doubt.ts';
import { lastLine, runProgram } from './run-program.ts';
import { parseShebang } from './script-command.ts';

const processInputSchema = z.object({
  env: z.record(z.string().regex(/^[^=\0]+$/), valueSchema).nullish(),
  cwd: z.string().nullish(),
  stdin: valueSchema.optional(),
});

/** What `exec` and `shell` have in common: all but the choice of program. */
async function runProcessStep(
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
  if (problem === undefined) {
    // The program has acted, so its step does not fail for this. No key is made of such text.
    const warning = `The output of ${command.name} is not all UTF-8, and has U+FFFD in those places. Convert it with iconv.`;
    const warnings = context.planVersion !== 1 && output.stdout.includes('\ufffd') && [warning];
    const denial = context.once && saysNo(value.json) && `It printed ${headOf(asText(value.json), 300, context.mask)}`;
    return { value, ...(warnings && { warnings }), ...(denial && { denial }) };
  }
  const status = output.exitCode || undefined;
  throw new StepError(problem, { value, status, doubt: doubt ?? curlDoubt(command, output) });
}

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

const SHELLS = ['sh', 'bash', 'dash', 'ksh', 'zsh'];

const shellSchema = processInputSchema.extend({ script: z.string() });

/** Runs the script with `/bin/sh -e`, or with the shell and the flags that its `#!` line names. */
export const runShell: StepRunner = async (input, context) => {
  const { script, ...rest } = parseInput(shellSchema, input);
  const { program, args } = parseShebang(script) ?? {
    program: '/bin/sh',
    args: context.planVersion === 1 ? [] : ['-e'],
  };
  if (!SHELLS.includes(basename(program))) {
    throw new StepError(
      `The script's first line names ${program}, but "shell" runs only ${SHELLS.join(', ')}. Use "exec" for it.`,
      { code: 'permanent' },
    );
  }
  return runProcessStep({ name: 'the script', program, args: [...args, '-c', script] }, rest, context);
};
