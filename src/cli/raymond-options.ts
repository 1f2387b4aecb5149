import { type Command, InvalidArgumentError, Option } from 'commander';
import type { ValueMap } from '../protocol/value.ts';

interface RaymondFlags {
  timeout?: number;
  wait?: boolean;
  workflowId?: string;
  onAsk?: string;
  onAwait?: string;
  continueSession?: true;
  keepsPermissions?: true;
}

const ON_ASK = ['pause', 'reject'];

export function withRaymondOptions(command: Command): Command {
  const otherSpellings = [
    new Option('--on-await <what>').choices(ON_ASK),
    new Option('--dangerously-skip-permissions=true').implies({ dangerouslySkipPermissions: true }),
    new Option('--dangerously-skip-permissions=false').implies({ keepsPermissions: true }),
    // pawl never writes Raymond's debug folder.
    new Option('--no-debug'),
  ];
  for (const option of otherSpellings) command.addOption(option.hideHelp());
  return command
    .option('--timeout <seconds>', 'for Raymond: how long a state may be silent; 0 for no limit', parseSeconds)
    .option('--no-wait', 'for Raymond: at a usage limit, pause in the inbox instead of sleeping')
    .option('--workflow-id <id>', "for Raymond: names the run's task folders")
    .addOption(
      new Option('--on-ask <what>', 'for Raymond: wait in the inbox at an <ask>, or refuse it').choices(ON_ASK),
    )
    .option('--continue-session', "for Raymond on claude: branch from this folder's latest conversation");
}

/** These flags are short for keys of a Raymond workflow's config. */
export function raymondConfig(command: Command): ValueMap | undefined {
  const { timeout, wait, workflowId, onAsk, onAwait, continueSession, keepsPermissions } = command.opts<RaymondFlags>();
  const given = Object.entries({
    timeout,
    no_wait: wait === false || undefined,
    workflow_id: workflowId,
    on_ask: onAsk ?? onAwait,
    continue_session: continueSession,
    dangerously_skip_permissions: keepsPermissions && false,
  }).flatMap(([key, value]) => (value === undefined ? [] : [[key, value] as const]));
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}

function parseSeconds(text: string): number {
  if (!/^\d+(\.\d+)?$/.test(text)) throw new InvalidArgumentError('Give seconds, such as 600.');
  return Number(text);
}

/** The commands and flags of Raymond's that pawl does not have, and what to use in their place. */
const INSTEAD = new Map([
  ['convert', 'pawl runs a folder or a zip as it is, so there is nothing to convert'],
  ['--init-config', 'write .raymond/config.toml yourself: a [raymond] table with keys such as budget and model'],
  ['--name', 'use --workflow-id to name the task folders, or --key to name the run'],
  ['--html', 'use `pawl ui`, which draws a graph that you can click'],
  ['--resume', 'use `pawl retry RUNID` for a run that has ended, and `pawl inbox` for one that waits'],
  ['--recover', 'use `pawl history ID` and `pawl retry RUNID`. A killed run goes on by itself after `pawl up`'],
  ['--status', 'use `pawl show RUNID`'],
  ['--list', 'use `pawl status`'],
]);

/** Adds to Commander's complaint about an unknown command or option, if Raymond knows it. */
export function withRaymondAdvice(complaint: string): string {
  const [unknown, name = ''] = /^.*unknown (?:command|option) '([\w-]+).*/.exec(complaint) ?? [];
  const instead = INSTEAD.get(name);
  return instead ? `${unknown}\nIf you mean Raymond's ${name}: ${instead}.` : complaint;
}
