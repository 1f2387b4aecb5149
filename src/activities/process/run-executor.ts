import { resolve } from 'node:path';
import { z } from 'zod';
import type { StepResult } from '../../plan/step-outcome.ts';
import type { BrowserTarget } from '../../project/chrome/browser-targets.ts';
import type { Mask } from '../../project/folder/mask.ts';
import { isMap, type Value, type ValueMap } from '../../protocol/value.ts';
import { readyChrome } from '../browser/ready-chrome.ts';
import { parseInput, StepError, type StepRunner } from '../step-runner.ts';
import { headOf, jsonOrNull, valueSchema } from '../value-text.ts';
import { lastLine, runProgram } from './run-program.ts';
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

const RAW_OUTPUT_LENGTH = 500;
const CONTRACT = 'End stdout with one line such as {"stepsCompleted": 1, "stepsTotal": 1}, and log to stderr.';

/** Reads an executor's stdout as LocoAgent does, and warns where that would hide a broken summary. */
function readSummary(stdout: string, mask: Mask): StepResult {
  const line = lastLine(stdout).trim();
  const summary = jsonOrNull(line);
  if (!isMap(summary)) {
    const counts = { completed: 0, total: 0 };
    if (line === '') return { value: {}, counts, warnings: [`The executor printed no summary. ${CONTRACT}`] };
    const warning = `The executor's last line is not a JSON object: ${headOf(line, 200, mask)}\n${CONTRACT}`;
    return { value: { rawOutput: mask(stdout).trim().slice(-RAW_OUTPUT_LENGTH) }, counts, warnings: [warning] };
  }

  const warnings = ['stepsCompleted', 'stepsTotal']
    .filter((name) => toCount(summary[name]) === undefined)
    .map((name) => `"${name}" in the executor's summary is not a number, so it counts as 0.`);
  const counts = { completed: toCount(summary.stepsCompleted) ?? 0, total: toCount(summary.stepsTotal) ?? 0 };
  return { value: summary, counts, ...(warnings.length > 0 && { warnings }) };
}

function toCount(value: Value | undefined): number | undefined {
  const count = typeof value === 'object' && value !== null ? Number.NaN : Number(value ?? 0);
  return Number.isFinite(count) ? count : undefined;
}
