import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { MAIN_AGENT, type Move, newAgent } from '../../formats/raymond/agent.ts';
import type { Operations } from '../../formats/raymond/compile.ts';
import { Fault } from '../../formats/raymond/fault.ts';
import { checkInput, manifestOf } from '../../formats/raymond/manifest.ts';
import { parseChoices, type Settings, settingsOf } from '../../formats/raymond/settings.ts';
import { asksPeople } from '../../project/catalog/raymond/locate-workflow.ts';
import { openScope } from '../../project/catalog/raymond/open-scope.ts';
import { readConfig } from '../../project/catalog/raymond/read-config.ts';
import { LATEST_CLAUDE_SESSION } from '../../protocol/agent.ts';
import type { StepContext } from '../step-runner.ts';
import { asText } from '../value-text.ts';

const TASK_PATTERN = '.raymond/tasks/{{workflow_id}}/{{agent_id}}';
const RUN_CONFIG = "The run's config";

export function readSettings(
  { scope: location, runId, config, flags }: Operations['settings'],
  { cwd }: StepContext,
): Settings {
  const scope = openScope(location);
  const chosen = parseChoices(config, RUN_CONFIG);
  if (chosen.continue_session && flags.backend !== 'claude')
    throw new Fault('--continue-session needs --backend claude.');
  const settings = settingsOf(runId, flags.backend, [
    { model: flags.model, effort: flags.effort, dangerously_skip_permissions: flags.skipPermissions || null },
    chosen,
    { budget: manifestOf(scope).default_budget },
    readConfig(cwd).choices,
  ]);
  if (!settings.mayAsk && asksPeople(scope)) {
    throw new Fault('This workflow asks a person, which --on-ask reject forbids. Leave that flag out.');
  }
  return settings;
}

export function begin({ scope, state, input: given, config }: Operations['begin'], context: StepContext): Move {
  const input = given === null ? null : asText(given);
  checkInput(manifestOf(openScope(scope)), input);
  const { home, choices: configured } = readConfig(context.cwd);
  const chosen = parseChoices(config, RUN_CONFIG);
  const pattern = chosen.task_folder_pattern ?? configured.task_folder_pattern ?? TASK_PATTERN;
  const workflowId = chosen.workflow_id ?? newWorkflowId();
  const run = { workflowId, launchFolder: context.cwd, taskPattern: resolve(home, pattern) };
  const latest = { conversation: LATEST_CLAUDE_SESSION, borrowed: true };
  const agent = newAgent(MAIN_AGENT, run, { scope, state, input, ...(chosen.continue_session && latest) });
  if (pattern.includes('{{workflow_id}}') && existsSync(agent.taskFolder)) {
    throw new Fault(`The workflow id "${workflowId}" has been used: ${agent.taskFolder} exists. Choose another.`);
  }
  context.log(`[${new Date().toTimeString().slice(0, 8)}] Workflow: ${workflowId}`, 'print');
  return { kind: 'enter', agent };
}

function newWorkflowId(): string {
  const time = new Date().toISOString().slice(0, 19).replace('T', '_').replaceAll(':', '-');
  return `workflow_${time}-${randomBytes(3).toString('hex')}`;
}
