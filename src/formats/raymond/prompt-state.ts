import { formatDuration } from '../../plan/duration.ts';
import type { AgentRequest, AgentResult, UsageLimit } from '../../protocol/agent.ts';
import { clip } from '../../protocol/clip.ts';
import type { Usage } from '../../protocol/usage.ts';
import { type Agent, expand, type Move, pause, type StateContext } from './agent.ts';
import { Fault } from './fault.ts';
import { type Policy, policyOf, reminder } from './frontmatter.ts';
import { readOutput } from './read-output.ts';
import type { Settings } from './settings.ts';
import { PRINT_TAG } from './tags.ts';
import { follow, giveResult } from './transitions.ts';

export const CLAUDE_MODELS = ['opus', 'sonnet', 'haiku'];
/** How often a state is tried, both after failures and after bad outputs. */
const MOST_TRIES = 3;
const AFTER_LIMIT_MS = 5 * 60_000;
const FILE_TOOLS = ['read', 'write', 'list', 'search'];
const MOST_TURNS = 200;

export interface Prompt {
  request: AgentRequest;
  policy: Policy;
}

export type ModelOutput = Pick<AgentResult, 'text' | 'conversation' | 'usage'>;
export type Failure = { message: string } & Partial<UsageLimit>;

/** What to send for the agent's state. @throws Fault */
export function promptFor(agent: Agent, { scope, settings }: Pick<StateContext, 'scope' | 'settings'>): Prompt {
  const state = scope.read(agent.state);
  const policy = policyOf(agent.state, state);
  const { conversation, complaint } = agent;
  const body = expand(state.text, agent);
  const request: AgentRequest = {
    prompt: complaint === null ? body : `${body.trimEnd()}\n\n${reminder(policy, complaint)}`,
    cwd: agent.cwd,
    printTag: PRINT_TAG,
    conversation: conversation === null ? undefined : { [agent.borrowed ? 'branch' : 'continue']: conversation },
    ...backendChoices(policy, settings, (state.timeout ?? settings.timeout) * 1000),
  };
  return { request, policy };
}

function backendChoices(policy: Policy, settings: Settings, silenceMs: number): Partial<AgentRequest> {
  const { backend, skipPermissions } = settings;
  if (backend !== 'builtin') {
    const model = policy.model || settings.model || 'sonnet';
    return { model, effort: policy.effort || settings.effort || undefined, skipPermissions, silenceMs };
  }
  // Another endpoint knows neither Claude's names for models nor, as a rule, an effort.
  const model = [policy.model, settings.model].find((name) => name && !CLAUDE_MODELS.includes(name)) ?? undefined;
  // As with claude, edits are accepted and commands are not.
  const tools = skipPermissions ? [...FILE_TOOLS, 'shell'] : FILE_TOOLS;
  const loop = silenceMs > 0 ? { llmTimeoutMs: silenceMs, toolTimeoutMs: silenceMs } : undefined;
  return { model, tools, maxTurns: MOST_TURNS, loop };
}

/** The agent's next move after the model failed, or its prompt could not be read. */
export function afterFailure(failure: Failure, agent: Agent, around: Pick<StateContext, 'settings' | 'say'>): Move {
  const { message, usageLimit, resetsInMs } = failure;
  if (usageLimit) {
    if (resetsInMs == null || !around.settings.waitsForLimits) return pause(agent, `usage limit: ${message}`, around);
    const ms = resetsInMs + AFTER_LIMIT_MS;
    around.say(`[${agent.id}] Agent paused (usage limit), and goes on in ${formatDuration(ms)}`);
    return { kind: 'sleep', agent, runId: around.settings.runId, ms };
  }
  const failures = agent.failures + 1;
  if (failures >= MOST_TRIES) return pause(agent, `${agent.state} failed ${failures} times: ${message}`, around);
  around.say(retrying(message, failures));
  return { kind: 'enter', agent: { ...agent, failures } };
}

/** @param spent By the whole run, with this reply. @throws Fault */
export async function afterReply(
  { reply, policy, spent }: { reply: ModelOutput; policy: Policy; spent: Usage },
  before: Agent,
  around: StateContext,
): Promise<Move> {
  const { scope, settings, say } = around;
  const agent = { ...before, conversation: reply.conversation, borrowed: false, failures: 0 };
  const tokens = `${(reply.usage.inputTokens / 1000).toFixed(1)}k tokens`;
  say(`  \\- Done (${dollars(reply.usage.usd)}, total: ${dollars(spent.usd)}, ${tokens})`);
  if (settings.budget > 0 && spent.usd === null) {
    throw new Fault('The price of the model is not known, so the budget cannot be kept. Add it to config/models.json.');
  }
  const excess = overBudget(spent.usd, settings);
  if (excess) return { ...giveResult(excess, agent, around), overBudget: true };

  try {
    const tags = readOutput(reply.text, policy, agent, scope);
    const trimmed = tags.map((tag) => ({ ...tag, body: tag.body.trim() }));
    return await follow(trimmed, agent, around);
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    if (error.consequence === 'pause') return pause(agent, error.message, around);
    if (error.consequence === 'fatal' || policy.allowed_transitions.length === 0) throw error;
    const badOutputs = agent.badOutputs + 1;
    if (badOutputs >= MOST_TRIES)
      throw new Fault(`${error.message} That was bad output ${badOutputs} of ${MOST_TRIES}.`);
    say(retrying(error.message, badOutputs));
    return { kind: 'enter', agent: { ...agent, badOutputs, complaint: error.message } };
  }
}

/** The result that replaces a model's output once the run has spent too much. */
export function overBudget(usd: number | null, { budget }: Settings): string | undefined {
  // A sum of costs is inexact, and must not pass a budget that it only meets.
  if (budget === 0 || usd === null || usd - budget < 1e-9) return undefined;
  return `Workflow terminated: budget exceeded (${dollars(usd)} > ${dollars(budget)})`;
}

export const dollars = (usd: number | null) => (usd === null ? 'price unknown' : `$${usd.toFixed(4)}`);

const retrying = (why: string, tries: number) => `  ! ${clip(why, 300)} - retrying (${tries}/${MOST_TRIES})`;
