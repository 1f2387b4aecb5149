import type { Readable, Writable } from 'node:stream';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { ErrorCode, type JSONRPCMessage, JSONRPCMessageSchema } from '@modelcontextprotocol/sdk/types.js';
import { orUndefined } from '../protocol/errors.ts';
import { parseExactly } from '../protocol/exact-json.ts';
import { isMap } from '../protocol/value.ts';

const MAX_LINE_LENGTH = 10_000_000;

/**
 * JSON-RPC, one message a line. The SDK's own stdio transport leaves a malformed request unanswered, closes at an
 * overlong one, and does not notice the end of its input.
 */
export class LineTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  readonly #input: Readable;
  readonly #output: Writable;
  readonly #unanswered = new Set<unknown>();
  #line = '';
  #ended = false;

  constructor(input: Readable, output: Writable) {
    this.#input = input;
    this.#output = output;
  }

  async start(): Promise<void> {
    this.#input.setEncoding('utf8');
    this.#input.on('data', (text: string) => this.#read(text));
    this.#input.on('end', () => {
      this.#read('\n');
      this.#ended = true;
      this.#closeIfDone();
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#write(message);
    if ('method' in message) return;
    this.#unanswered.delete(message.id);
    this.#closeIfDone();
  }

  async close(): Promise<void> {
    this.#input.destroy();
    this.onclose?.();
  }

  #read(text: string): void {
    for (const [index, part] of text.split('\n').entries()) {
      if (index > 0) {
        this.#receive(this.#line);
        this.#line = '';
      }
      if (this.#line.length <= MAX_LINE_LENGTH) this.#line += part;
    }
  }

  #receive(line: string): void {
    if (line.trim() === '') return;
    const json = line.length > MAX_LINE_LENGTH ? undefined : orUndefined((): unknown => parseExactly(line));
    const { data: message } = JSONRPCMessageSchema.safeParse(json);
    if (!message) {
      this.#write(rejectionOf(json));
      return;
    }
    if ('method' in message && 'id' in message) this.#unanswered.add(message.id);
    if ('method' in message && message.method === 'notifications/cancelled') {
      this.#unanswered.delete(message.params?.requestId);
    }
    this.onmessage?.(message);
  }

  #write(message: object): void {
    this.#output.write(`${JSON.stringify(message)}\n`);
  }

  #closeIfDone(): void {
    if (this.#ended && this.#unanswered.size === 0) void this.close();
  }
}

function rejectionOf(json: unknown): object {
  const id = isMap(json) && ['string', 'number'].includes(typeof json.id) ? json.id : null;
  const error =
    json === undefined
      ? { code: ErrorCode.ParseError, message: 'Send one JSON document a line, of at most 10 MB.' }
      : { code: ErrorCode.InvalidRequest, message: 'Send a JSON-RPC 2.0 request: {jsonrpc, id, method, params}.' };
  return { jsonrpc: '2.0', id, error };
}
