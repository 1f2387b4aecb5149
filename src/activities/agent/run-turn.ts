import { resolve } from 'node:path';
import type { TurnInput, TurnOutput } from '../../plan/agent-turn.ts';
import { loadPlugins } from '../../project/catalog/plugins.ts';
import type { Value } from '../../protocol/value.ts';
import { parseInput, StepError, type StepRunner } from '../step-runner.ts';
import { askModel } from './ask-model.ts';
import { compactIfDue } from './compaction/compact.ts';
import { endTurn, type LoopEnd } from './end-turn.ts';
import { handleOf } from './handle.ts';
import { requestSchema } from './request.ts';
import { openToolbox } from './toolbox.ts';
import { closeMcpServers } from './tools/mcp.ts';
import { openTurn, type Turn, usageOf } from './turn.ts';

const RESUMED =
  'Your work was interrupted, and now goes on. What your tools have done still stands, so do not do it again.';

/**
 * One activity of the built-in loop: it takes in the last turn's results, and asks the model at most once. It changes
 * nothing that it was given, so after a crash it can simply run again.
 */
export const runTurn: StepRunner = async (raw, given) => {
  const input = raw as unknown as TurnInput;
  const request = parseInput(requestSchema, input.request as Value);
  const context = { ...given, cwd: resolve(given.cwd, request.cwd ?? '.') };
  const turn = await openTurn(request, input, context);
  let goesOn = false;
  try {
    return await turn.chat.reporting(async () => {
      if (input.cancelled) {
        await turn.observers.notify((observer, view) => observer.onLoopCancelled?.(view));
        return null;
      }
      const ending = await advance(turn, input);
      const output = await (ending ? finish(turn, ending) : checkpoint(turn));
      goesOn = !ending;
      return output as unknown as Value;
    });
  } finally {
    if (!goesOn) await closeMcpServers(input.loopId, context);
  }
};

async function advance(turn: Turn, input: TurnInput): Promise<LoopEnd | undefined> {
  const { checkpoint, results = [], loopId, resumed } = input;
  const { request, context, transcript, state, observers } = turn;
  if (!checkpoint) await observers.notify((observer, view) => observer.onLoopStart?.(view));
  const ending = results.length > 0 ? await endTurn(turn, results) : undefined;
  if (ending) return ending;
  if (resumed) transcript.say(RESUMED);
  if (state.turn >= request.maxTurns && !state.redo) return { stoppedBy: 'max_turns' };
  if ((await compactIfDue(turn)) === 'asked-model') return undefined;
  return askModel(turn, await openToolbox(request, loadPlugins(context.project), loopId, context));
}

async function checkpoint(turn: Turn): Promise<TurnOutput> {
  const { state, transcript } = turn;
  const calls = state.reply.calls.filter(({ settled }) => !settled);
  return { checkpoint: await transcript.save({ ...state, usage: usageOf(turn) }), calls };
}

async function finish(turn: Turn, { stoppedBy, answer, cause }: LoopEnd): Promise<TurnOutput> {
  const { request, state, transcript, observers, chat } = turn;
  await observers.notify((observer, view) => observer.onLoopEnd?.(view, stoppedBy));
  if (!answer && request.ifIncomplete === 'fail') {
    const advice = stoppedBy === 'max_turns' ? 'Raise "maxTurns", or set' : 'Set';
    throw (
      cause ??
      new StepError(
        `The agent stopped without an answer in turn ${state.turn} (${stoppedBy}). ` +
          `${advice} "ifIncomplete": "return" to go on with what it has.`,
      )
    );
  }
  if (cause) chat.warnings.add(cause.message);
  return {
    result: {
      ...(answer ?? { text: state.lastText, json: null }),
      conversation: handleOf('builtin', await transcript.save()),
      complete: answer !== undefined,
      stoppedBy,
      turns: state.turn,
      toolCalls: state.toolCalls,
    },
  };
}
