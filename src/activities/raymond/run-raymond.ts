import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { type Agent, MAIN_AGENT, type Move, newAgent, type StateContext } from '../../formats/raymond/agent.ts';
import { compileState, type Operations } from '../../formats/raymond/compile.ts';
import { Fault, orFault } from '../../formats/raymond/fault.ts';
import { checkInput, manifestOf } from '../../formats/raymond/manifest.ts';
import { afterFailure, afterReply, dollars, overBudget, promptFor } from '../../formats/raymond/prompt-state.ts';
import { afterScript } from '../../formats/raymond/script-state.ts';
import { parseChoices, type Settings, settingsOf } from '../../formats/raymond/settings.ts';
import { afterQuestion } from '../../formats/raymond/transitions.ts';
import { asksPeople, locateWorkflow } from '../../project/catalog/raymond/locate-workflow.ts';
import { openScope } from '../../project/catalog/raymond/open-scope.ts';
import { readConfig } from '../../project/catalog/raymond/read-config.ts';
import { statOf } from '../../project/system/stat-of.ts';
import { LATEST_CLAUDE_SESSION } from '../../protocol/agent.ts';
import { type StepContext, StepError, type StepRunner } from '../step-runner.ts';
import { asText } from '../value-text.ts';
import { runScript } from './run-script.ts';

type Handlers = { [Name in keyof Operations]: (input: Operations[Name], context: StepContext) => unknown };

const HANDLERS: Handlers = {
  settings: readSettings,
  begin,
  load: ({ agent }) => compileState(openScope(agent.scope), agent.state),

  async script({ agent, settings }, context) {
    const around = arrive(agent, settings, context);
    const stdout = await runScript(agent, around, context);
    // The workflow's files are read afresh, as the script may have written the state that it goes to.
    return afterScript(stdout, agent, stateContextOf(agent, settings, context));
  },

  prompt({ agent, settings }, context) {
    const prompt = orFault(() => promptFor(agent, arrive(agent, settings, context)));
    return prompt instanceof Fault ? { failure: { message: prompt.message } } : prompt;
  },

  reply({ agent, settings, policy, reply, failure, spent }, context) {
    if (reply && policy) return afterReply({ reply, policy, spent }, agent, stateContextOf(agent, settings, context));
    return afterFailure(failure ?? { message: 'No reply came.' }, agent, { settings, say: sayer(context) });
  },

  answer: ({ question, answer, agent }) => afterQuestion(question, answer, agent),

  finish({ settings, spent }, context) {
    sayer(context)(`Workflow completed. Total cost: ${dollars(spent.usd)}`);
    return overBudget(spent.usd, settings) ?? null;
  },
};

/** Carries out one operation of a Raymond plan. Its input is pawl's own: what users wrote is parsed where it is read. */
export const runRaymond: StepRunner = async (input, context) => {
  const { operation } = input as { operation: keyof Operations };
  try {
    const value = await HANDLERS[operation](input as never, context);
    // The round trip drops the keys that are undefined.
    return { value: JSON.parse(JSON.stringify(value)) };
  } catch (error) {
    throw error instanceof Fault ? new StepError(error.message, { code: 'permanent' }) : error;
  }
};

const sayer = (context: StepContext) => (line: string) => context.log(line, 'print');

function arrive(agent: Agent, settings: Settings, context: StepContext): StateContext {
  sayer(context)(`[${agent.id}] ${agent.state}`);
  mkdirSync(agent.taskFolder, { recursive: true });
  return stateContextOf(agent, settings, context);
}

function stateContextOf(agent: Agent, settings: Settings, context: StepContext): StateContext {
  const scope = openScope(agent.scope);
  const locate = (target: string) => locateWorkflow(context.project, scope, target);
  return { scope, settings, locate, realPath, say: sayer(context) };
}

const realPath = (path: string): string =>
  statOf(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));

const TASK_PATTERN = '.raymond/tasks/{{workflow_id}}/{{agent_id}}';
const RUN_CONFIG = "The run's config";

function readSettings(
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

function begin({ scope, state, input: given, config }: Operations['begin'], context: StepContext): Move {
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
