import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { InboxItem, Pawl } from '../client/index.ts';
import { messageOf, PawlError } from '../protocol/errors.ts';
import { INBOX_KINDS, takesAnswer } from '../protocol/inbox-kinds.ts';
import { answerValue } from '../protocol/typed-values.ts';
import { note } from './output.ts';
import type { ProgressDisplay } from './progress-display.ts';
import { stderrColors as c, plain } from './text.ts';
import { itemView } from './views/inbox.ts';

export type Settler = Pick<Pawl, 'approve' | 'reject' | 'answer'>;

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
class Interrupted extends Error {}

/** One line from the terminal; undefined after Ctrl-D or `signal`. @throws Interrupted */
async function askLine({ intro, prompt, draft, signal }: Question): Promise<string | undefined> {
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

const choicesFor = ({ kind }: InboxItem) =>
  `[a]pprove, ${INBOX_KINDS[kind].takesEdit ? '[e]dit, ' : ''}[r]eject, [l]ater? `;

const canBeTyped = (item: InboxItem) => takesAnswer(item, 'approve') || takesAnswer(item, 'answer');

/** Puts a run's approvals and questions to the person at the terminal, one at a time and each once. */
export class InlinePrompts {
  readonly #pawl: Settler;
  readonly #display: ProgressDisplay;
  readonly #seen = new Set<string>();
  #interrupted = false;
  #current?: { id: string; drop: AbortController; done: Promise<void> };

  constructor(pawl: Settler, display: ProgressDisplay) {
    this.#pawl = pawl;
    this.#display = display;
  }

  /** Takes what waits now. A prompt for an item that no longer does is dropped. */
  offer(inbox: InboxItem[]): void {
    const current = this.#current;
    if (current) {
      if (!inbox.some(({ id }) => id === current.id)) current.drop.abort();
      return;
    }
    const item = inbox.find((each) => canBeTyped(each) && !this.#seen.has(each.id));
    if (!item || this.#interrupted) return;
    this.#seen.add(item.id);
    const drop = new AbortController();
    const done = this.#display.pauseFor(() => this.#prompt(item, drop.signal));
    this.#current = { id: item.id, drop, done };
    void done.then(() => {
      this.#current = undefined;
    });
  }

  async close(): Promise<void> {
    this.#current?.drop.abort();
    await this.#current?.done;
  }

  async #prompt(item: InboxItem, signal: AbortSignal): Promise<void> {
    try {
      const settled = await (takesAnswer(item, 'approve') ? this.#review(item, signal) : this.#ask(item, signal));
      if (settled) return;
      note(c.dim(signal.aborted ? 'This no longer waits for an answer.' : `Left for later: ${plain(item.command)}`));
    } catch (error) {
      if (!(error instanceof Interrupted)) return note(c.red(plain(messageOf(error))));
      this.#interrupted = true;
      note('');
      process.kill(process.pid, 'SIGINT');
    }
  }

  async #review(item: InboxItem, signal: AbortSignal): Promise<InboxItem | undefined> {
    let edited: string | undefined;
    for (let showText = true; ; ) {
      const text = edited ?? item.text;
      const intro = showText ? `\n${itemView({ ...item, text }, c)}` : undefined;
      const choice = (await askLine({ intro, prompt: choicesFor(item), signal }))?.trim().toLowerCase() ?? 'later';
      if (['a', 'approve', 'y', 'yes'].includes(choice)) {
        const approved = await this.#pawl.approve(item, { text: edited }).catch(tellIfUnfit);
        if (approved) return approved;
      }
      if (['r', 'reject', 'n', 'no'].includes(choice)) return this.#pawl.reject(item);
      if (['l', 'later'].includes(choice)) return undefined;
      showText = (INBOX_KINDS[item.kind].takesEdit ? ['e', 'edit'] : []).includes(choice);
      if (showText) edited = (await editText(text, signal)) ?? edited;
    }
  }

  async #ask(item: InboxItem, signal: AbortSignal): Promise<InboxItem | undefined> {
    for (let intro: string | undefined = `\n${itemView(item, c)}`; ; intro = undefined) {
      const line = await askLine({ intro, prompt: 'Answer (empty for later): ', signal });
      if (!line?.trim()) return undefined;
      const answered = await this.#pawl.answer(item, answerValue(line, item)).catch(tellIfUnfit);
      if (answered) return answered;
    }
  }
}

/** The item still waits after a text or an answer that does not fit, so the person can try another. */
function tellIfUnfit(error: unknown): undefined {
  if (!(error instanceof PawlError && error.code === 'usage')) throw error;
  note(c.red(plain(error.message)));
}

/** Lets the person change a text: one line in place, more in their editor. Undefined if they gave up. */
async function editText(text: string, signal: AbortSignal): Promise<string | undefined> {
  const edited = text.includes('\n') ? inEditor(text) : await askLine({ prompt: '> ', draft: plain(text), signal });
  return edited?.trim() ? edited : undefined;
}

function inEditor(text: string): string | undefined {
  const editor = process.env.VISUAL || process.env.EDITOR || 'vi';
  const folder = mkdtempSync(join(tmpdir(), 'pawl-'));
  const file = join(folder, 'draft.txt');
  try {
    // Editors end a file with a newline, so one is added here and taken away below.
    writeFileSync(file, `${text}\n`);
    // Through a shell, as git does, since the setting may hold options. Stdout may be a pipe, so it gets stderr's terminal.
    const { status } = spawnSync('sh', ['-c', `${editor} "$1"`, 'sh', file], { stdio: [0, 2, 2] });
    if (status === 0) return readFileSync(file, 'utf8').replace(/\n$/, '');
    note(`The editor "${editor}" failed, so the text is unchanged. Set EDITOR to choose another.`);
    return undefined;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
