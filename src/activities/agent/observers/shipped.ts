import { appendFile, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { runFolder } from '../../../project/folder/run-files.ts';
import type { Intervention, Observer, ToolCall, TurnContext } from '../../../protocol/agent-plugins.ts';
import { mapStrings, type Value } from '../../../protocol/value.ts';
import { parseInput, type StepContext } from '../../step-runner.ts';
import { fingerprint } from '../../value-text.ts';
import { duration } from '../request.ts';

const SEARCHES_KEPT = 100;
const ROLLBACKS_IN_A_ROW = 2;

const optionsOf = <Shape extends z.ZodRawShape>({ options }: TurnContext, shape: Shape) =>
  parseInput(z.strictObject(shape), options);

/** The hash is short, since an observer's memory is saved with every turn. */
const hashOf = (value: Value) => fingerprint(value, 10);

const essence = ({ name, args }: ToolCall) => [name, args];

/** Hints, and then stops, when turns in a row have the same `subject`. */
function repetition(name: string, reason: string, hint: string, subject: (context: TurnContext) => Value): Observer {
  return {
    name,
    onLlmResponse(context): Intervention {
      const limits = optionsOf(context, { hintAt: z.int().default(3), stopAt: z.int().default(5) });
      const { state, toolCalls } = context;
      const seen = toolCalls.length > 0 && subject(context) ? hashOf(subject(context)) : null;
      state.count = seen && seen === state.last ? Number(state.count) + 1 : 1;
      state.last = seen;
      if (!seen) return {};
      if (state.count >= limits.stopAt) return { stop: reason };
      return state.count === limits.hintAt ? { inject: [hint] } : {};
    },
  };
}

const repeatedCalls = repetition(
  'repeated-calls',
  'repeated_tool_calls',
  'You keep making the same tool calls. Try another way, or give your answer.',
  ({ toolCalls }) => toolCalls.map(essence),
);

const repeatedText = repetition(
  'repeated-text',
  'cross_turn_repetition',
  'You keep saying the same thing. Take a new step, or give your answer.',
  ({ text }) => text.toLowerCase().replace(/\s+/g, ' '),
);

const duplicateSearch: Observer = {
  name: 'duplicate-search',
  onLlmResponse(context): Intervention {
    const { tools } = optionsOf(context, { tools: z.array(z.string()).default(['search', 'fetch']) });
    const { state, toolCalls } = context;
    const seen = Array.isArray(state.seen) ? state.seen : [];
    const asked = toolCalls.filter(({ name }) => tools.includes(name)).map((call) => hashOf(essence(call)));
    const onlyOld = asked.length > 0 && asked.length === toolCalls.length && asked.every((one) => seen.includes(one));
    state.rollbacks = onlyOld ? Number(state.rollbacks ?? 0) + 1 : 0;
    state.seen = [...new Set([...seen, ...asked])].slice(-SEARCHES_KEPT);
    if (!onlyOld || state.rollbacks > ROLLBACKS_IN_A_ROW) return {};
    const calls = toolCalls.map(({ name, args }) => `${name} ${JSON.stringify(args)}`).join(', ');
    return { dropReply: true, redoTurn: true, inject: [`You have already tried ${calls}. Use that, or try another.`] };
  },
};

const budget: Observer = {
  name: 'budget',
  onBeforeLlm(context): Intervention {
    const { tokens, usd } = optionsOf(context, { tokens: z.number().optional(), usd: z.number().optional() });
    const { inputTokens, outputTokens, usd: spent } = context.usage;
    if (usd !== undefined && spent === null) throw new Error('the price of the model is not in config/models.json.');
    const over = inputTokens + outputTokens >= (tokens ?? Infinity) || (spent ?? 0) >= (usd ?? Infinity);
    return over ? { stop: 'budget_exhausted' } : {};
  },
};

const wallClock: Observer = {
  name: 'wall-clock',
  onBeforeLlm: (context) =>
    Date.now() - context.startedAt >= optionsOf(context, { limit: duration }).limit ? { stop: 'wall_deadline' } : {},
};

const answerNow = (why: string): Intervention => ({
  skipTools: true,
  inject: [`${why} Call no more tools. Give your best answer now, and say what is still uncertain.`],
});

const contextSize: Observer = {
  name: 'context-size',
  onBeforeLlm(context) {
    const { tokens } = optionsOf(context, { tokens: z.number().default(120_000) });
    return context.contextTokens > tokens ? answerNow('This conversation is nearly too long to go on.') : {};
  },
};

const lastTurn: Observer = {
  name: 'last-turn',
  onBeforeLlm: ({ turn, maxTurns }) => (turn === maxTurns ? answerNow('This is your last turn.') : {}),
};

/** This observer records every turn, so that what compaction later removes can still be read. */
function trajectory({ project, runId, step, mask }: StepContext): Observer {
  const append = async ({ turn }: TurnContext, entry: object) => {
    const folder = runFolder(project, runId);
    await mkdir(folder, { recursive: true, mode: 0o700 });
    const line = JSON.stringify(mapStrings({ step, turn, ...entry }, mask));
    await appendFile(join(folder, 'trajectory.jsonl'), `${line}\n`);
  };
  return {
    name: 'trajectory',
    onLlmResponse: (context) =>
      append(context, { event: 'reply', text: context.text, thinking: context.thinking, calls: context.toolCalls }),
    onToolResult: (context, result) => append(context, { event: 'result', ...result }),
    onCompaction: (context, report) => append(context, { event: 'compaction', ...report }),
    onLoopEnd: (context, stoppedBy) => append(context, { event: 'end', stoppedBy }),
    onLoopCancelled: (context) => append(context, { event: 'cancelled' }),
  };
}

export const shippedObservers = (context: StepContext): Observer[] => [
  repeatedCalls,
  repeatedText,
  duplicateSearch,
  budget,
  wallClock,
  contextSize,
  lastTurn,
  trajectory(context),
];
