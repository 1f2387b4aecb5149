import type { CallOutcome } from '../../plan/agent-turn.ts';
import type { Intervention, ToolResult } from '../../protocol/agent-plugins.ts';
import type { Value } from '../../protocol/value.ts';
import { judgeAnswer } from '../llm/structured-answer.ts';
import type { StepError } from '../step-runner.ts';
import { merge } from './observers/observers.ts';
import { shorten } from './shorten.ts';
import type { Turn } from './turn.ts';

/** Why a loop is over. */
export interface LoopEnd {
  stoppedBy: string;
  answer?: { text: string; json: Value };
  cause?: StepError;
}

/**
 * Gives every call of the reply its result, in order, and lets the observers have their say.
 *
 * @param earlier What the observers said of the model's reply, before its calls ran.
 * @param answer The reply, if it reads as the answer. An observer that has something to add keeps the loop going.
 */
export async function endTurn(
  turn: Turn,
  outcomes: CallOutcome[],
  { earlier = {}, answer }: { earlier?: Intervention; answer?: string } = {},
): Promise<LoopEnd | undefined> {
  const { request, transcript, state, observers } = turn;
  const results = await addResults(turn, outcomes);
  const {
    stop,
    answer: given,
    inject,
  } = merge({ ...earlier, inject: state.held }, await observers.consult('onTurnEnd'));
  state.reply = { text: '', thinking: '', calls: [] };
  state.held = [];
  if (stop) return stoppedBy(turn, stop, given);
  transcript.say(...inject);
  const terminal = results.find(({ name, isError }) => !isError && request.loop.terminalTools.includes(name));
  if (terminal) return stoppedBy(turn, terminal.name, terminal.result);
  return answer === undefined || inject.length > 0 ? undefined : stoppedBy(turn, 'no_tool', answer);
}

async function addResults(turn: Turn, outcomes: CallOutcome[]): Promise<ToolResult[]> {
  const { request, context, transcript, state, observers } = turn;
  const results: ToolResult[] = [];
  const remaining = [...outcomes];
  for (const { id, name, args, settled } of state.reply.calls) {
    const outcome = settled ? { ...settled, interrupted: false, durationMs: 0 } : remaining.shift();
    if (!outcome) throw new Error(`The call ${id} has no result.`);
    if (settled?.isError) context.log(`${name}: ${settled.result}`);
    const reviewed = await observers.review({ ...outcome, id, name, args });
    const { result, isError } = reviewed;
    // A tool's own result is cut already, and has a note on top of its share.
    const fits = result.length <= request.loop.toolResultMaxChars + 100;
    const content = fits ? result : shorten(context.mask(result), request.loop.toolResultMaxChars);
    transcript.add({ role: 'tool', callId: id, name, content: isError ? `Error: ${content}` : content });
    results.push(reviewed);
  }
  state.toolCalls += results.length;
  return results;
}

/** Undefined if the answer does not fit the schema, and the model is asked to repair it. */
export function stoppedBy(turn: Turn, reason: string, text: string | undefined): LoopEnd | undefined {
  if (text === undefined) return { stoppedBy: reason };
  const { check, transcript, state, context } = turn;
  const judged = judgeAnswer(text, check, state.repairs, context);
  if ('json' in judged) return { stoppedBy: reason, answer: { text, json: judged.json } };
  transcript.say(judged.repair);
  state.repairs++;
  state.redo = true;
  return undefined;
}
