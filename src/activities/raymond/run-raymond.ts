import { mkdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Agent, Surroundings } from '../../formats/raymond/agent.ts';
import { compileState, type Operations } from '../../formats/raymond/compile.ts';
import { Fault, orFault } from '../../formats/raymond/fault.ts';
import { afterFailure, afterReply, dollars, overBudget, promptFor } from '../../formats/raymond/prompt-state.ts';
import { afterQuestion } from '../../formats/raymond/question.ts';
import { afterScript } from '../../formats/raymond/script-state.ts';
import type { Settings } from '../../formats/raymond/settings.ts';
import { locateWorkflow } from '../../project/catalog/raymond/locate-workflow.ts';
import { openScope } from '../../project/catalog/raymond/open-scope.ts';
import { statOf } from '../../project/system/stat-of.ts';
import { type StepContext, StepError, type StepRunner } from '../step-runner.ts';
import { begin, readSettings } from './begin.ts';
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
    return afterScript(stdout, agent, surroundingsOf(agent, settings, context));
  },

  prompt({ agent, settings }, context) {
    const prompt = orFault(() => promptFor(agent, arrive(agent, settings, context)));
    return prompt instanceof Fault ? { failure: { message: prompt.message } } : prompt;
  },

  reply({ agent, settings, policy, reply, failure, spent }, context) {
    if (reply && policy) return afterReply({ reply, policy, spent }, agent, surroundingsOf(agent, settings, context));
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

function arrive(agent: Agent, settings: Settings, context: StepContext): Surroundings {
  sayer(context)(`[${agent.id}] ${agent.state}`);
  mkdirSync(agent.taskFolder, { recursive: true });
  return surroundingsOf(agent, settings, context);
}

function surroundingsOf(agent: Agent, settings: Settings, context: StepContext): Surroundings {
  const scope = openScope(agent.scope);
  const locate = (target: string) => locateWorkflow(context.project, scope, target);
  return { scope, settings, locate, realPath, say: sayer(context) };
}

const realPath = (path: string): string =>
  statOf(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
