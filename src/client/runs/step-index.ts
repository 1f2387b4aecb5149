import { createReadStream, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { z } from 'zod';
import { orUndefined } from '../../protocol/errors.ts';
import type { StepVisit } from '../../protocol/step-visit.ts';

const NEWLINE = 0x0a;
const FILES_KEPT = 20;

const headSchema = z.object({
  index: z.number().int().nonnegative(),
  step: z.string(),
  node: z.string(),
  state: z.string(),
});

/** Where a visit's latest entry lies, with enough of it to filter by. */
export type Head = Pick<StepVisit, 'index' | 'step' | 'node' | 'state'> & { offset: number; length: number };

/** An index into a run's journal. It reads only what was added, so a page of a long run costs no more than of a short. */
export class StepIndex {
  static readonly #recent = new Map<string, StepIndex>();
  readonly #file: string;
  /** The visits by their index, with holes for those that another machine noted. */
  #heads: Head[] = [];
  #read = 0;
  #reading: Promise<unknown> = Promise.resolve();

  private constructor(file: string) {
    this.#file = file;
  }

  static of(file: string): StepIndex {
    const recent = StepIndex.#recent;
    const index = recent.get(file) ?? new StepIndex(file);
    recent.delete(file);
    recent.set(file, index);
    for (const oldest of [...recent.keys()].slice(0, -FILES_KEPT)) recent.delete(oldest);
    return index;
  }

  async heads(): Promise<Head[]> {
    const catchUp = () => this.#catchUp();
    this.#reading = this.#reading.then(catchUp, catchUp);
    await this.#reading;
    return this.#heads.filter(Boolean);
  }

  async visits(heads: Head[]): Promise<StepVisit[]> {
    if (heads.length === 0) return [];
    const file = await open(this.#file);
    const read = async ({ offset, length }: Head): Promise<StepVisit> =>
      JSON.parse((await file.read(Buffer.alloc(length), 0, length, offset)).buffer.toString());
    return Promise.all(heads.map(read)).finally(() => file.close());
  }

  async #catchUp(): Promise<void> {
    const size = statSync(this.#file, { throwIfNoEntry: false })?.size ?? 0;
    if (size < this.#read) [this.#heads, this.#read] = [[], 0];
    if (size === this.#read) return;
    let bytes = Buffer.alloc(0);
    for await (const chunk of createReadStream(this.#file, { start: this.#read })) {
      bytes = Buffer.concat([bytes, chunk]);
      for (let end = bytes.indexOf(NEWLINE); end >= 0; end = bytes.indexOf(NEWLINE)) {
        const head = parseHead(bytes.toString('utf8', 0, end));
        if (head) this.#heads[head.index] = { ...head, offset: this.#read, length: end };
        this.#read += end + 1;
        bytes = bytes.subarray(end + 1);
      }
    }
  }
}

/** Yields undefined for a line that a crash or a full disk has torn. */
const parseHead = (line: string) =>
  orUndefined(() => headSchema.parse(JSON.parse(line)) as Omit<Head, 'offset' | 'length'>);
