import type { ChatCompletionChunk } from 'openai/resources/chat/completions';
import { jsonOrNull } from '../value-text.ts';
import type { Gatherer, Piece } from './watch-stream.ts';

const TEXTS = ['content', 'refusal', 'reasoning_content', 'reasoning'] as const;

type Detail = { type?: string; text?: string; summary?: string; signature?: string };
type Texts = Partial<Record<(typeof TEXTS)[number], string | null>>;
type Delta = ChatCompletionChunk.Choice.Delta & Texts & { reasoning_details?: Detail[] };
type CallPiece = ChatCompletionChunk.Choice.Delta.ToolCall;
type Call = { index?: number; id?: string; function: { name: string; arguments: string } };

/** Puts a chat completion's chunks together. */
export class ChatGatherer implements Gatherer<ChatCompletionChunk> {
  readonly #texts: Texts = {};
  readonly #calls: Call[] = [];
  readonly #details: Detail[] = [];
  #about: Pick<Partial<ChatCompletionChunk>, 'model' | 'usage'> = {};
  #finish?: string | null;

  add({ model, usage, choices }: ChatCompletionChunk): Piece {
    const [choice] = choices ?? [];
    const delta: Delta = choice?.delta ?? {};
    this.#about = { model: model || this.#about.model, usage: usage ?? this.#about.usage };
    this.#finish = choice?.finish_reason ?? this.#finish;
    for (const name of TEXTS) {
      if (typeof delta[name] === 'string') this.#texts[name] = (this.#texts[name] ?? '') + delta[name];
    }
    for (const piece of delta.tool_calls ?? []) this.#addToCall(piece);
    for (const piece of delta.reasoning_details ?? []) this.#addToDetail(piece);
    const thinking = delta.reasoning_content || delta.reasoning || '';
    return { text: delta.content ?? '', thinking, calls: this.#calls.length > 0 };
  }

  whole(): unknown {
    const details = this.#details.length > 0 ? this.#details : undefined;
    const message = { ...this.#texts, tool_calls: this.#calls, reasoning_details: details };
    return this.#finish && { ...this.#about, choices: [{ message, finish_reason: this.#finish }] };
  }

  /** Gemini gives each of its parallel calls the index 0, or none, and at times no id either. */
  #addToCall({ function: piece, ...rest }: CallPiece): void {
    const open = this.#calls.findLast(({ index }) => index === rest.index);
    const [name, args] = [piece?.name ?? '', piece?.arguments ?? ''];
    const beginsAnother =
      name && (rest.id && open?.id ? rest.id !== open.id : /^\s*\{/.test(args) && isWhole(open?.function.arguments));
    if (!open || beginsAnother) {
      this.#calls.push({ ...rest, function: { name, arguments: args } });
      return;
    }
    const joined = { name: name || open.function.name, arguments: open.function.arguments + args };
    Object.assign(open, { ...rest, ...open, id: open.id || rest.id, function: joined });
  }

  /** OpenRouter sends a block in pieces and its signature last. Its index may be 0 for every block. */
  #addToDetail(piece: Detail): void {
    const open = this.#details.at(-1);
    const field = piece.type === 'reasoning.text' ? 'text' : piece.type === 'reasoning.summary' ? 'summary' : undefined;
    if (!field || !open || open.type !== piece.type || (open.signature && piece[field])) {
      this.#details.push({ ...piece });
      return;
    }
    const given = Object.fromEntries(Object.entries(piece).filter(([, value]) => value));
    Object.assign(open, given, { [field]: (open[field] ?? '') + (piece[field] ?? '') });
  }
}

const isWhole = (args = '') => jsonOrNull(args) !== null;
