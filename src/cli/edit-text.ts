import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { askLine } from './ask-line.ts';
import { note } from './output.ts';
import { plain } from './text.ts';

/** Lets the person change a text: one line in place, more in their editor. Undefined if they gave up. */
export async function editText(text: string, signal: AbortSignal): Promise<string | undefined> {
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
