import { rmSync } from 'node:fs';
import { relative } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { createDefinitionFile } from '../client/definitions/create-definition.ts';
import { importLedger } from '../client/ledger/ledger-file.ts';
import type { Session } from '../client/session.ts';
import { type Brief, type Composition, compose } from './compose.ts';
import { isPress } from './gesture.ts';
import type { Effect, TaskOutline } from './outline.ts';
import { rememberTargets } from './remember-targets.ts';
import { matchRow, type Table } from './table.ts';

export interface Saved extends Composition {
  /** The keys of the rows that are marked done. */
  doneRows: string[];
  /** Why the definition does not loop over the table. */
  problem?: string;
}

/** The definition's file, and the ledger's mark on the user's row. Both keep up with the recording, so a kill loses nothing. */
export class RecordedFile {
  readonly #session: Session;
  readonly path: string;
  readonly #brief: Pick<Brief, 'id' | 'platform'>;
  readonly #table?: Table;
  #text?: string;
  readonly doneRows: string[] = [];

  constructor(session: Session, path: string, brief: Pick<Brief, 'id' | 'platform'>, table?: Table) {
    this.#session = session;
    this.path = path;
    this.#brief = brief;
    this.#table = table;
  }

  /**
   * Await each call before the next.
   * @param isFinal The user has finished, so a last click counts as the save even if no effect was seen.
   * @returns Undefined, with no file left, if the user has only opened a page.
   */
  async save(
    outline: TaskOutline,
    known: Pick<Brief, 'secrets' | 'proofs'>,
    isFinal: boolean,
  ): Promise<Saved | undefined> {
    const task = outline.parts.flatMap(({ gestures }) => gestures);
    if (!outline.login && task.every(({ verb }) => verb === 'open' || verb === 'unrecorded')) {
      this.remove();
      return undefined;
    }
    const table = this.#table;
    const { row, problem } = table ? matchRow(table, task) : { row: undefined, problem: undefined };
    const loop = table && row && { table, row };
    const composition = compose(outline, { ...this.#brief, ...known, root: this.#session.project.root, loop });
    const effects = outline.parts.flatMap(({ effect }) => effect ?? []);
    const isSaved =
      effects.length > 0 ? effects.some((effect) => wasTaken(effect, isFinal)) : isFinal && isPress(task.at(-1));
    // The mark comes first: a file without it would do the row again.
    if (loop && composition.hasDedup && isSaved) await this.#mark(loop.row[loop.table.key] ?? '');
    if (this.#text === undefined) createDefinitionFile(this.path, composition.text);
    else if (this.#text !== composition.text) writeFileAtomic.sync(this.path, composition.text);
    this.#text = composition.text;
    const { project } = this.#session;
    if (isFinal)
      rememberTargets(project, this.#brief.platform, relative(project.root, this.path), composition, known.secrets);
    return { ...composition, problem, doneRows: this.doneRows };
  }

  /** Deletes the file, if this recording has written it. */
  remove(): void {
    if (this.#text !== undefined) rmSync(this.path, { force: true });
    this.#text = undefined;
  }

  /** No mark is taken back, since the site keeps what it was sent. */
  async #mark(key: string): Promise<void> {
    if (this.doneRows.includes(key)) return;
    const keys = [{ kind: 'dedup', store: this.#brief.id, key, state: 'done', changedAt: new Date().toISOString() }];
    await importLedger(this.#session, { version: 1, keys });
    this.doneRows.push(key);
  }
}

/** A save without an answer may have been stored. Text that a page saves as it is typed is no save until the end. */
function wasTaken({ commit, write }: Effect, isFinal: boolean): boolean {
  if (!isFinal && !isPress(commit)) return false;
  const status = write?.status;
  return status === undefined ? isFinal || commit.ledTo !== undefined : status < 400 || status >= 500;
}
