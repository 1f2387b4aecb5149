import { basename } from 'node:path';
import { z } from 'zod';
import { parseInput, StepError, type StepRunner } from '../step-runner.ts';
import { processInputSchema, runProcessStep } from './process-step.ts';
import { parseShebang } from './shebang.ts';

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
