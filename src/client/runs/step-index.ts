import { open } from 'node:fs/promises';
import { z } from 'zod';
import { orUndefined } from '../../protocol/errors.ts';
import type { StepVisit } from '../../protocol/step-visit.ts';
import { followingFiles, type LineReader } from './growing-file.ts';

/** The kinds of step that only steer a run, or hold other steps. */
const BOOKKEEPING = ['set', 'return', 'switch', 'jump', 'route', 'call', 'each', 'parallel', 'detach', 'gather'];

const headSchema = z.object({
  index: z.number().int().nonnegative(),
  step: z.string(),
  node: z.string(),
  state: z.string(),
  kind: z.string().default(''),
  error: z.string().optional(),
  mayRepeat: z.literal(true).optional(),
});

/** Where a visit's latest entry lies, with enough of it to filter by. */
export interface Head extends Pick<StepVisit, 'index' | 'step' | 'node' | 'state' | 'mayRepeat'> {
  /** It did nothing that a person would look for. */
  isBookkeeping: boolean;
  offset: number;
  length: number;
}

class StepIndex implements LineReader {
  /** The visits by their index, with holes for those that another machine noted. */
  readonly heads: Head[] = [];

  take(line: string, offset: number, length: number): void {
    // A crash or a full disk may have torn the line.
    const parsed = orUndefined(() => headSchema.parse(JSON.parse(line)));
    if (!parsed) return;
    const { kind, error, ...head } = parsed;
    const isIdle = BOOKKEEPING.includes(kind) ? head.state !== 'failed' : head.state === 'skipped' && !error;
    this.heads[head.index] = { ...head, isBookkeeping: isIdle || kind === 'item', offset, length } as Head;
  }
}

const indexOf = followingFiles(() => new StepIndex());

export const readHeads = async (journal: string) => (await indexOf(journal)).heads.filter(Boolean);

export async function readVisits(journal: string, heads: Head[]): Promise<StepVisit[]> {
  if (heads.length === 0) return [];
  const file = await open(journal);
  const read = async ({ offset, length }: Head): Promise<StepVisit> =>
    JSON.parse((await file.read(Buffer.alloc(length), 0, length, offset)).buffer.toString());
  return Promise.all(heads.map(read)).finally(() => file.close());
}
