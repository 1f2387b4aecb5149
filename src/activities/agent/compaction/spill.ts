import { createHash } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { runFolder } from '../../../project/folder/run-files.ts';
import type { StepContext } from '../../step-runner.ts';

export const spillFolder = ({ project, runId }: StepContext) => join(runFolder(project, runId), 'spill');

/** Names files for text that compaction cuts. Only those that the chosen messages mention are written. */
export class Spill {
  readonly #folder: string;
  readonly #texts = new Map<string, string>();

  constructor(context: StepContext) {
    this.#folder = spillFolder(context);
  }

  fileFor = (text: string): string => {
    const file = join(this.#folder, `${createHash('sha256').update(text).digest('hex').slice(0, 16)}.txt`);
    this.#texts.set(file, text);
    return file;
  };

  async write(messages: readonly { content: string }[]): Promise<string[]> {
    const mentioned = [...this.#texts].filter(([file]) => messages.some(({ content }) => content.includes(file)));
    await mkdir(this.#folder, { recursive: true, mode: 0o700 });
    await Promise.all(mentioned.map(([file, text]) => writeFile(file, text)));
    return mentioned.map(([file]) => file);
  }
}
