import { type Command, InvalidArgumentError, Option } from 'commander';
import type { QuickClient } from '../client/errands/quick-client.ts';
import type { Pawl, StartedRun, StartOptions } from '../client/index.ts';
import { BACKENDS, type Backend } from '../protocol/agent.ts';
import { misfitOf } from '../protocol/config-form.ts';
import { PawlError } from '../protocol/errors.ts';
import { traitsOf } from '../protocol/format-traits.ts';
import { jsonOrText } from '../protocol/typed-values.ts';
import { workflowCommand, workflowOf } from './context.ts';
import { note, noteProblem } from './output.ts';
import { parseConfig } from './parse-values.ts';
import { raymondConfig, withRaymondOptions } from './raymond-options.ts';
import { plain, stderrColors } from './text.ts';

const SLOW_START_MS = 2000;

interface StartFlags {
  config?: string;
  set?: string[];
  input?: string;
  key?: string;
  dryRun?: true;
  practice?: true;
  fresh?: true;
  budget?: number;
  backend?: Backend;
  model?: string;
  effort?: string;
  dangerouslySkipPermissions?: true;
}

/** A command that gives a workflow its config and input. */
export function configurableCommand(program: Command, name: string): Command {
  const collect = (setting: string, earlier: string[] = []) => [...earlier, setting];
  return workflowCommand(program, name)
    .option('--config <json>', "an object to merge over the definition's config")
    .option('--set <name=value>', 'one config value, such as site.max=2; repeatable', collect)
    .option('-i, --input <value>', "the run's input: JSON, or else text");
}

/** A command that starts a run. */
export function startCommand(program: Command, name: string): Command {
  const command = configurableCommand(program, name)
    .option('--key <key>', 'start at most once: the same key joins the same run')
    .option('--dry-run', 'change nothing, and print what would have been done')
    .option('--practice', 'run against local stand-ins for the sites and the model')
    .option('--fresh', 'with --practice: empty the stand-ins and forget what was posted there')
    .option('--budget <dollars>', 'end as partial once models have cost this much', parseDollars)
    .addOption(new Option('--backend <name>', 'what carries out agent steps that name none').choices(BACKENDS))
    .option('--model <name>', 'the model of agent steps that name none')
    .option('--effort <level>', 'how hard that model thinks, such as low or high')
    .option('--dangerously-skip-permissions', 'let the claude back end do anything without asking');
  return withRaymondOptions(command);
}

function parseDollars(text: string): number {
  if (!/^\$?(\d+\.?\d*|\.\d+)$/.test(text)) throw new InvalidArgumentError('Give dollars, such as 0.50.');
  return Number(text.replace('$', ''));
}

export async function valuesFromFlags(
  pawl: Pick<Pawl, 'definition'>,
  command: Command,
  workflow = workflowOf(command),
): Promise<Pick<StartOptions, 'config' | 'input'>> {
  const flags = command.opts<StartFlags>();
  const configured = flags.config !== undefined || flags.set !== undefined;
  const defaults = configured ? (await pawl.definition(workflow)).config : null;
  const config = configured ? parseConfig(flags.config, flags.set ?? [], defaults ?? {}) : undefined;
  if (config && defaults) warnOfUnknownNames(Object.keys(config), Object.keys(defaults));
  const misfit = config && defaults && misfitOf(config, defaults);
  if (misfit) note(`${stderrColors.yellow('warning:')} ${plain(`To be like its default, ${misfit}`)}`);
  const parsed = flags.input === undefined ? undefined : jsonOrText(flags.input);
  const raymond = raymondConfig(command);
  const format = parsed !== flags.input || raymond ? (await pawl.definition(workflow)).format : undefined;
  const { takesRaymondFlags, inputIsText } = traitsOf(format);
  if (raymond && !takesRaymondFlags) {
    const flag = `--${Object.keys(raymond)[0]?.replaceAll('_', '-')}`;
    throw new PawlError('usage', `${flag} is for Raymond workflows, and "${workflow}" is not one.`);
  }
  return { config: raymond ? { ...config, ...raymond } : config, input: inputIsText ? flags.input : parsed };
}

export async function startFromFlags(
  pawl: QuickClient,
  command: Command,
  named = workflowOf(command),
): Promise<StartedRun> {
  const workflow = await pawl.localName(named);
  const flags = command.opts<StartFlags>();
  const starting = pawl.start(workflow, {
    ...(await valuesFromFlags(pawl, command, workflow)),
    key: flags.key,
    dryRun: flags.dryRun,
    practice: flags.practice,
    fresh: flags.fresh,
    budget: flags.budget === undefined ? undefined : { usd: flags.budget },
    agent: {
      backend: flags.backend,
      model: flags.model,
      effort: flags.effort,
      skipPermissions: flags.dangerouslySkipPermissions,
    },
    onWarning: noteProblem,
  });
  const explainDelay = () => process.stderr.isTTY && note(stderrColors.dim('Waiting for Temporal and a worker…'));
  const timer = setTimeout(explainDelay, SLOW_START_MS);
  const started = await starting.finally(() => clearTimeout(timer));
  if (started.practiceSites) note(`Practice run. See what it posts at ${started.practiceSites}`);
  return started;
}

/** A misspelt name leaves the default in force, which may post more than was meant. */
function warnOfUnknownNames(given: string[], known: string[]): void {
  for (const name of known.length > 0 ? given.filter((name) => !known.includes(name)) : []) {
    const warning = `"${name}" has no default in this definition's config, which has: ${known.join(', ')}.`;
    note(`${stderrColors.yellow('warning:')} ${plain(warning)}`);
  }
}
