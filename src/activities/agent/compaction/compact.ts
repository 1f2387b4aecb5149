import type { CompactionReport, Message } from '../../../protocol/agent-plugins.ts';
import { messageOf } from '../../../protocol/errors.ts';
import { answerOf } from '../../llm/answer.ts';
import type { Request } from '../request.ts';
import { shorten } from '../shorten.ts';
import { contextTokens, estimateOf, type Turn } from '../turn.ts';
import { Spill } from './spill.ts';
import {
  cutResults,
  estimateTokens,
  keepLast,
  lineOf,
  type Parts,
  partsOf,
  snippetsOf,
  withDigest,
} from './strategies.ts';

type Settings = Request['compaction'];
type Messages = readonly Message[];

const TIERED = { firesAt: 0.8, aimsFor: 0.6, cuts: [1200, 600, 300] };
const SUMMARY_REQUEST =
  'Below is the middle of a conversation in which an assistant works on a task. Condense it for that assistant. ' +
  'Keep what was found, decided and done, with exact names, figures, paths and URLs, and what failed.';

interface Compactor {
  settings: Settings;
  /** The size of the messages as they stand, which may be more than their estimate. */
  tokens: number;
  summarise(prompt: string): Promise<string>;
  spill?: Spill;
}

function isDue({ strategy, maxTokens, everyTurns }: Settings, tokens: number, turnsSince: number): boolean {
  return tokens > maxTokens * (strategy === 'tiered' ? TIERED.firesAt : 1) || turnsSince >= (everyTurns ?? Infinity);
}

/** Shortens the messages by the chosen strategy. Undefined if that makes them no smaller. */
export async function compact(
  messages: Messages,
  compactor: Compactor,
): Promise<{ messages: Messages; report: Omit<CompactionReport, 'turn' | 'seq'> } | undefined> {
  const { settings, tokens: tokensBefore, spill } = compactor;
  const aim = settings.maxTokens * (settings.strategy === 'tiered' ? TIERED.aimsFor : 1);
  const scale = tokensBefore / estimateTokens(messages);
  const tried: (Candidate & { tokens: number })[] = [];
  for await (const candidate of candidates(messages, compactor)) {
    const tokens = Math.round(estimateTokens(candidate.messages) * scale);
    tried.push({ ...candidate, tokens });
    if (tokens <= aim) break;
  }
  const [best] = tried.toSorted((a, b) => a.tokens - b.tokens);
  if (!best || best.tokens >= tokensBefore) return undefined;
  const report = {
    selected: best.name,
    attempts: tried.map(({ name, tokens }) => ({ name, tokens })),
    tokensBefore,
    tokensAfter: best.tokens,
    reliefMet: best.tokens <= aim,
    spillFiles: (await spill?.write(best.messages)) ?? [],
    summary: best.summary,
    rollbackReason: tried.at(-1)?.rollbackReason,
  };
  return { messages: best.messages, report };
}

interface Candidate extends Pick<CompactionReport, 'summary' | 'rollbackReason'> {
  name: string;
  messages: Messages;
}

/** Yields shorter forms of the conversation, from the one that loses least to the one that loses most. */
async function* candidates(messages: Messages, compactor: Compactor): AsyncGenerator<Candidate> {
  const { strategy, keepRecent, keepResults } = compactor.settings;
  const fileFor = compactor.spill?.fileFor;
  let recent = partsOf(messages, keepRecent).recent;
  if (strategy === 'keep-last' || strategy === 'tiered') {
    let smallest = keepLast(messages, keepResults, fileFor);
    yield { name: 'keep-last', messages: smallest };
    if (strategy === 'keep-last') return;
    const thinned = smallest;
    for (const chars of TIERED.cuts) {
      smallest = cutResults(thinned, chars, fileFor);
      yield { name: `cut-${chars}`, messages: smallest };
    }
    recent = partsOf(smallest, keepRecent).recent;
  }
  const parts = { ...partsOf(messages, keepRecent), recent };
  if (parts.middle.length > 0) yield strategy === 'slice' ? sliced(parts) : await summarised(parts, compactor);
}

const sliced = (parts: Parts): Candidate => ({ name: 'slice', messages: withDigest(parts, snippetsOf(parts)) });

async function summarised(parts: Parts, { settings, summarise }: Compactor): Promise<Candidate> {
  // Two characters for each token of the limit fill about half of it.
  const share = Math.max(300, (settings.maxTokens * 2) / parts.middle.length);
  const lines = parts.middle.map((message) => shorten(lineOf(message), message.role === 'user' ? share * 10 : share));
  const task = parts.kept.findLast((message) => message.role === 'user' && message.keep === 'task')?.content ?? '';
  try {
    const summary = await summarise([SUMMARY_REQUEST, `The task: ${shorten(task, 2000)}`, ...lines].join('\n\n'));
    return { name: 'summary', messages: withDigest(parts, summary), summary };
  } catch (error) {
    return { ...sliced(parts), rollbackReason: `The summary failed: ${messageOf(error)}` };
  }
}

/** Shortens a conversation that has grown too long. After `asked-model`, the turn's request needs a new activity. */
export async function compactIfDue(turn: Turn): Promise<'asked-model' | undefined> {
  const { request, context, transcript, state, chat, observers } = turn;
  const settings = request.compaction;
  const tokens = contextTokens(turn);
  if (state.summarised || !isDue(settings, tokens, state.turn - state.compactedAt)) return undefined;
  state.compactedAt = state.turn;
  const summarise = async (content: string) => {
    state.summarised = true;
    return answerOf(await chat.complete({ messages: [{ role: 'user', content }] }));
  };
  const spill = settings.spill ? new Spill(context) : undefined;
  const compacted = await compact(transcript.messages, { settings, tokens, summarise, spill });
  context.signal.throwIfAborted();
  if (compacted) {
    const report = { ...compacted.report, turn: state.turn, seq: ++state.compactions };
    transcript.replace(compacted.messages);
    state.lastRequest = undefined;
    state.undercount = Math.max(0, report.tokensAfter - estimateOf(turn));
    context.log(`Compacted from about ${tokens} tokens to ${report.tokensAfter} (${report.selected}).`);
    await observers.notify((observer, view) => observer.onCompaction?.(view, report));
  }
  return state.summarised ? 'asked-model' : undefined;
}
