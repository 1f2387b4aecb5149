import { open } from 'node:fs/promises';
import { z } from 'zod';
import { type Line, partFile } from '../../project/folder/line-parts.ts';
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
export interface Head extends Pick<StepVisit, 'index' | 'step' | 'node' | 'state' | 'mayRepeat'>, Omit<Line, 'text'> {
  /** It did nothing that a person would look for. */
  isBookkeeping: boolean;
}

class StepIndex implements LineReader {
  /** The visits by their index. Those that another machine noted are missing. */
  readonly heads = new Map<number, Head>();
  isAbridged = false;

  skip(): void {
    this.isAbridged = true;
    for (const { index, state } of this.heads.values()) {
      if (state === 'running' || state === 'waiting') this.heads.delete(index);
    }
  }

  take({ text, ...where }: Line): void {
    // A crash or a full disk may have torn the line.
    const parsed = orUndefined(() => headSchema.parse(JSON.parse(text)));
    if (!parsed) return;
    const { kind, error, ...head } = parsed;
    const isIdle = BOOKKEEPING.includes(kind) ? head.state !== 'failed' : head.state === 'skipped' && !error;
    this.heads.set(head.index, { ...head, ...where, isBookkeeping: isIdle || kind === 'item' } as Head);
  }
}

const indexOf = followingFiles(() => new StepIndex());

export async function readHeads(journal: string): Promise<{ heads: Head[]; isAbridged: boolean }> {
  const { heads, isAbridged } = await indexOf(journal);
  return { heads: [...heads.values()].sort((a, b) => a.index - b.index), isAbridged };
}

export async function readVisits(journal: string, heads: Head[]): Promise<StepVisit[]> {
  const visits: StepVisit[] = [];
  for (const part of new Set(heads.map(({ part }) => part))) {
    // A busy run may have dropped the part since its heads were read.
    const file = await open(partFile(journal, part)).catch(() => undefined);
    if (!file) continue;
    const read = async ({ offset, length }: Head): Promise<StepVisit> =>
      JSON.parse((await file.read(Buffer.alloc(length), 0, length, offset)).buffer.toString());
    const own = await Promise.all(heads.filter((head) => head.part === part).map(read)).finally(() => file.close());
    for (const visit of own) visits.push(visit);
  }
  return visits.sort((a, b) => a.index - b.index);
}
