import { answerOf, isCutOff } from '../llm/answer.ts';
import { RequestTooLong } from '../llm/chat.ts';
import { hasReasoning } from '../llm/reasoning-echo.ts';
import type { ModelReply } from '../llm/reply.ts';
import type { StreamWatch } from '../llm/watch-stream.ts';
import { printTagged } from '../printed-tags.ts';
import { StepError } from '../step-runner.ts';
import { endTurn, type LoopEnd, stoppedBy } from './end-turn.ts';
import type { Merged } from './observers/observers.ts';
import { readCalls, refused, vetCalls } from './tool-calls.ts';
import type { Toolbox } from './toolbox.ts';
import { contextTokens, estimateOf, type Turn } from './turn.ts';
import { wireMessages, wireTools } from './wire.ts';

/** How many requests a loop may make on top of its turns. */
const REDONE_TURNS = 200;
const CONTINUE = 'Your reply was cut off at the token limit. Go on exactly where it ends, and repeat nothing.';

/** Makes a turn's request, and deals with the reply as far as can be done without running a tool. */
export async function askModel(turn: Turn, toolbox: Toolbox): Promise<LoopEnd | undefined> {
  const { request, transcript, state, observers } = turn;
  const spent = state.turn;
  if (state.attempts++ >= request.maxTurns + REDONE_TURNS) return { stoppedBy: 'max_attempts' };
  if (!state.redo) state.turn++;
  Object.assign(state, { redo: false, summarised: false });

  const before = await observers.consult('onBeforeLlm');
  const room = (request.loop.maxContextTokens ?? Infinity) - (request.maxTokens ?? turn.role?.maxTokens ?? 0);
  if (before.stop || contextTokens(turn) > room) {
    state.turn = spent;
    return before.stop ? stoppedBy(turn, before.stop, before.answer) : { stoppedBy: 'context_limit_reached' };
  }
  transcript.say(...before.inject);
  let reply: ModelReply;
  try {
    reply = await complete(turn, toolbox, before);
  } catch (error) {
    if (!(error instanceof StepError)) throw error;
    return { stoppedBy: error instanceof RequestTooLong ? 'context_limit_reached' : 'llm_error', cause: error };
  }
  state.undercount = Math.max(0, (reply.usage?.inputTokens ?? 0) - estimateOf(turn));
  return takeReply(turn, reply, toolbox, before);
}

async function complete(turn: Turn, toolbox: Toolbox, { skipTools }: Merged): Promise<ModelReply> {
  const { request, role, transcript, state, chat, observers } = turn;
  const tools = wireTools(toolbox, turn.context.mask);
  const messages = wireMessages(transcript.system, transcript.messages);
  // An endpoint may leave out tools that cannot be called, and the reasoning from before the user's last words.
  const onlyAdds = !skipTools && !(messages.at(-1)?.role === 'user' && messages.some(hasReasoning));
  const reply = await chat.complete({
    messages,
    tools,
    // Some endpoints call no tool once they are given a format.
    schema: tools ? undefined : request.schema,
    temperature: request.temperature ?? role?.temperature,
    maxTokens: request.maxTokens ?? role?.maxTokens,
    topP: request.endpoint?.topP,
    effort: request.effort || undefined,
    extra: { ...(tools && skipTools && { tool_choice: 'none' }), ...request.endpoint?.extraBody },
    earlier: onlyAdds && state.lastRequest?.tools === toolbox.size ? state.lastRequest : undefined,
    onAttempt: (attempt) => observers.notify((observer, view) => observer.onLlmAttempt?.(view, attempt)),
    watch: watchOf(turn),
  });
  state.lastRequest = { ...reply.count, tools: toolbox.size };
  return reply;
}

/** A loop streams replies only if it has a use for that, since endpoints differ most in how they stream. */
function watchOf({ request: { loop }, observers }: Turn): StreamWatch | undefined {
  const { firstChunkTimeoutMs, reasoningOnlyTimeoutMs, reasoningOnlyMaxTokens } = loop;
  const limits = { firstChunkTimeoutMs, reasoningOnlyTimeoutMs, reasoningOnlyMaxTokens };
  if (observers.have('onLlmDelta')) {
    return { ...limits, onDelta: (delta) => observers.notify((observer, view) => observer.onLlmDelta?.(view, delta)) };
  }
  return Object.values(limits).some(Boolean) ? limits : undefined;
}

async function takeReply(
  turn: Turn,
  reply: ModelReply,
  toolbox: Toolbox,
  before: Merged,
): Promise<LoopEnd | undefined> {
  const { request, context, transcript, state, observers } = turn;
  const { message, calls } = readCalls(reply, transcript.messages);
  state.reply = { text: reply.text, thinking: reply.thinking, calls };
  if (reply.text) context.log(reply.text);
  if (request.printTag) printTagged(request.printTag, context)(reply.text);
  const after = await observers.consult('onLlmResponse');
  if (after.dropReply) state.reply = { text: '', thinking: '', calls: [] };
  else if (reply.text || calls.length > 0) transcript.add(message);
  state.lastText = state.reply.text || state.lastText;
  state.held = after.inject;
  state.redo = Boolean(after.redoTurn);

  const overruled = after.stop || after.redoTurn || after.dropReply;
  if (!overruled && calls.length === 0) return takeWords(turn, reply, Boolean(before.skipTools));
  Object.assign(state, { idle: 0, begun: [] });
  state.reply.calls =
    overruled || after.skipTools || before.skipTools
      ? state.reply.calls.map((call) => refused(call, 'This call was not run.'))
      : await vetCalls(calls, request.loop.maxToolCallsPerTurn, toolbox, observers);
  return state.reply.calls.some(({ settled }) => !settled) ? undefined : endTurn(turn, [], { earlier: after });
}

/** A reply that calls no tool is the agent's answer, unless it is cut off or empty, or the loop is set to nudge. */
async function takeWords(turn: Turn, reply: ModelReply, isForced: boolean): Promise<LoopEnd | undefined> {
  const { request, state } = turn;
  const { noTool, nudge, noToolLimit, terminalTools, maxContinuations } = request.loop;
  const isEmpty = !reply.text && !reply.refusal && reply.finishReason === 'stop';
  if (isCutOff(reply) && state.begun.length < maxContinuations) {
    state.begun.push(reply.untrimmed);
    state.held.push(CONTINUE);
    state.redo = true;
    return endTurn(turn, []);
  }
  if ((isEmpty || (noTool === 'nudge' && !isForced && !isCutOff(reply))) && ++state.idle < noToolLimit) {
    const ask = `Go on with a tool, or call ${terminalTools.join(' or ')} if you are done.`;
    state.held.push(noTool === 'nudge' ? (nudge ?? ask) : 'Your reply was empty. Go on, or give your answer.');
    return endTurn(turn, []);
  }
  state.lastText = [...state.begun.splice(0), reply.untrimmed].join('').trim() || state.lastText;
  try {
    answerOf(reply, request.maxTokens);
  } catch (error) {
    if (!(error instanceof StepError)) throw error;
    return { stoppedBy: isCutOff(reply) ? 'response_truncated' : 'llm_error', cause: error };
  }
  return endTurn(turn, [], { answer: state.lastText });
}
