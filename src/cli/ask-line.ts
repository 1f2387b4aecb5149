import { createInterface } from 'node:readline/promises';
import { setTimeout as sleep } from 'node:timers/promises';

const DRAIN_MS = 30;

interface Question {
  /** Printed above the prompt. */
  intro?: string;
  prompt: string;
  /** Put on the line, to be edited. */
  draft?: string;
  signal: AbortSignal;
}

/** Ctrl-C at a prompt, where the terminal sends no signal by itself. */
export class Interrupted extends Error {}

/** One line from the terminal; undefined after Ctrl-D or `signal`. @throws Interrupted */
export async function askLine({ intro, prompt, draft, signal }: Question): Promise<string | undefined> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr, prompt: '' });
  const closed = new Promise<undefined>((resolve, reject) => {
    terminal.once('close', () => resolve(undefined));
    terminal.once('SIGINT', () => reject(new Interrupted()));
  });
  try {
    // Keys that were typed ahead must not approve a text that nobody has seen.
    if (!(await Promise.race([sleep(DRAIN_MS, true), closed])) || signal.aborted) return undefined;
    terminal.write(null, { ctrl: true, name: 'u' });
    if (intro) process.stderr.write(`${intro}\n`);
    const answer = terminal.question(prompt, { signal }).catch(() => undefined);
    if (draft) terminal.write(draft);
    const line = await Promise.race([answer, closed]);
    if (line === undefined && !signal.aborted) process.stderr.write('\n');
    return line;
  } finally {
    terminal.close();
  }
}
