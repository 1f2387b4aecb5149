import type { TurnInput } from '../../plan/agent-turn.ts';
import { loadPlugins } from '../../project/catalog/plugins.ts';
import type { Role } from '../../protocol/agent.ts';
import type { TurnContext } from '../../protocol/agent-plugins.ts';
import { addUsage } from '../../protocol/usage.ts';
import { Chat } from '../llm/chat.ts';
import { chooseModel } from '../llm/endpoint.ts';
import { type AnswerCheck, compileAnswerCheck, schemaInstruction } from '../llm/structured-answer.ts';
import { notRegistered } from '../plugins/call-plugin.ts';
import type { StepContext } from '../step-runner.ts';
import { estimateTokens } from './compaction/strategies.ts';
import { earlierConversation } from './handle.ts';
import { type LoopState, newLoopState, withNewAllowance } from './loop-state.ts';
import { Observers } from './observers/observers.ts';
import { shippedObservers } from './observers/shipped.ts';
import type { Request } from './request.ts';
import { roleOf } from './toolbox.ts';
import { Transcript } from './transcript.ts';

/** What one activity of the loop works with. */
export interface Turn {
  request: Request;
  context: StepContext;
  role?: Role;
  transcript: Transcript;
  state: LoopState;
  chat: Chat;
  observers: Observers;
  check?: AnswerCheck;
}

/** Takes the loop up at its checkpoint, or begins it. */
export async function openTurn(
  request: Request,
  { checkpoint, resumed }: TurnInput,
  context: StepContext,
): Promise<Turn> {
  const registry = loadPlugins(context.project);
  const role = roleOf(request, registry);
  const chat = chatFor(request, role, context);
  const check = request.schema && (await compileAnswerCheck(request.schema));
  const opened = await Transcript.open(context, checkpoint ?? earlierConversation('builtin', request));
  const { transcript } = opened;
  const saved = (checkpoint && opened.state) || newLoopState();
  const state = resumed ? withNewAllowance(saved) : saved;

  const known = new Map([...registry.observers, ...shippedObservers(context).map((one) => [one.name, one] as const)]);
  const watchers = request.observers.map((choice, index) => {
    const { name, options = {} } = typeof choice === 'string' ? { name: choice } : choice;
    state.observers[index] ??= {};
    return {
      observer: known.get(name) ?? notRegistered(registry, 'observers', name),
      options,
      state: state.observers[index],
    };
  });
  const warn = (text: string) => chat.warnings.add(text);
  const observers = new Observers(watchers, { view: () => viewOf(turn), signal: context.signal, warn });
  const turn: Turn = { request, context, role, transcript, state, chat, observers, check };
  if (!checkpoint || resumed) setInstructions(turn);
  if (!checkpoint) setTask(turn);
  return turn;
}

/** A conversation that goes on keeps its instructions, unless the request brings others. */
function setInstructions({ request: { system }, role, transcript, context }: Turn): void {
  transcript.system = context.mask([role?.system, system].filter(Boolean).join('\n\n')) || transcript.system;
}

function setTask({ request: { prompt, schema }, transcript }: Turn): void {
  const content = [prompt, schema && schemaInstruction(schema)].filter(Boolean).join('\n\n');
  transcript.add({ role: 'user', content, keep: 'task' });
}

export function estimateOf({ transcript: { system, messages } }: Turn): number {
  return estimateTokens([{ role: 'user', content: system }, ...messages]);
}

export const contextTokens = (turn: Turn) => estimateOf(turn) + turn.state.undercount;
export const usageOf = ({ state, chat }: Turn) => addUsage(state.usage, chat.usage);

function viewOf(turn: Turn): Omit<TurnContext, 'options' | 'state'> {
  const { request, context, role, transcript, state } = turn;
  return {
    runId: context.runId,
    role: role?.name ?? null,
    turn: state.turn,
    maxTurns: request.maxTurns,
    startedAt: state.startedAt,
    text: state.reply.text,
    thinking: state.reply.thinking,
    toolCalls: state.reply.calls.map(({ id, name, args }) => ({ id, name, args: structuredClone(args) })),
    messages: [...transcript.messages],
    contextTokens: contextTokens(turn),
    usage: usageOf(turn),
    metadata: state.metadata,
    log: context.log,
  };
}

/** @throws StepError if the settings cannot work. */
function chatFor({ model, endpoint, loop }: Request, role: Role | undefined, context: StepContext): Chat {
  const env = { ...context.env };
  if (endpoint?.baseUrl && endpoint.baseUrl !== env.OPENAI_BASE_URL) {
    // The project's key is not for another host to see.
    for (const name of ['OPENAI_API_KEY', 'OPENAI_ORG_ID', 'OPENAI_PROJECT_ID']) delete env[name];
    env.OPENAI_BASE_URL = endpoint.baseUrl;
  }
  if (endpoint?.apiKey) env.OPENAI_API_KEY = endpoint.apiKey;
  const patience = { tries: loop.maxLlmRetries + 1, waitMs: loop.retryWaitMs, requestMs: loop.llmTimeoutMs };
  const chosen = chooseModel(model || role?.model, env, 'start the run with --model NAME');
  return new Chat(chosen, { ...context, env }, patience);
}
