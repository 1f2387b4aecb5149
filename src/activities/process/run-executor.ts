import { resolve } from 'node:path';
import { z } from 'zod';
import type { BrowserTarget } from '../../project/chrome/browser-targets.ts';
import type { ValueMap } from '../../protocol/value.ts';
import { readyChrome } from '../browser/ready-chrome.ts';
import { parseInput, StepError, type StepRunner } from '../step-runner.ts';
import { valueSchema } from '../value-text.ts';
import { readSummary } from './executor-summary.ts';
import { runProgram } from './run-program.ts';
import { scriptCommand } from './script-command.ts';

const executorSchema = z.object({ script: z.string().min(1), config: z.record(z.string(), valueSchema) });

/** Runs a script under LocoAgent's executor contract. */
export const runExecutor: StepRunner = async (input, context) => {
  const { script, config } = parseInput(executorSchema, input);
  const { project, env, target } = context;
  if (target) await readyChrome(target, context);
  const { program, args } = await scriptCommand(resolve(project.root, 'workflows', script), env);
  const { stdout, exitCode, problem, doubt } = await runProgram(
    {
      name: `the executor ${script}`,
      program,
      args: [...args, '--config', JSON.stringify(target ? withTarget(config, target) : config)],
      cwd: project.root,
      env,
      tooLargeHint: 'The config is one argument: put large values in a file, and its path in the config.',
    },
    context,
  );

  const summary = readSummary(stdout, context.mask);
  if (problem === undefined) return summary;
  const { value, counts } = summary;
  throw new StepError(problem, { value, output: value, counts, doubt, status: exitCode || undefined });
};

function withTarget(config: ValueMap, { platform, cdpPort, profile, device, proxy }: BrowserTarget): ValueMap {
  return { ...config, platform, cdpPort, profile, device, ...(proxy ? { proxy } : {}) };
}
