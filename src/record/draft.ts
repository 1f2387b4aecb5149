import { rmSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import { createDefinitionFile } from '../client/definitions/create-definition.ts';
import { forgetKey } from '../client/ledger/ledger.ts';
import { importLedger } from '../client/ledger/ledger-file.ts';
import type { Session } from '../client/session.ts';
import { type Composition, compose, type Setting } from './compose.ts';
import type { Outline } from './outline.ts';
import { rememberTargets } from './remember-targets.ts';
import { matchRow, type Table } from './table.ts';

export interface Saved extends Composition {
  /** The key of the row that is marked done. */
  doneRow?: string;
  /** Why the definition does not loop over the table. */
  problem?: string;
}

/** The definition's file, and the ledger's mark on the user's row. Both keep up with the recording, so a kill loses nothing. */
export class Draft {
  readonly #session: Session;
  readonly #file: string;
  readonly #setting: Pick<Setting, 'id' | 'platform'>;
  readonly #table?: Table;
  #text?: string;
  /** `isOurs` is false if the row was done before. */
  #marked?: { key: string; isOurs: boolean };

  constructor(session: Session, file: string, setting: Pick<Setting, 'id' | 'platform'>, table?: Table) {
    this.#session = session;
    this.#file = file;
    this.#setting = setting;
    this.#table = table;
  }

  /**
   * Await each call before the next.
   * @param isFinal The user has finished, so the row is done even if no effect was seen.
   * @returns Undefined, with no file left, if the user has only opened a page.
   */
  async save(
    outline: Outline,
    known: Pick<Setting, 'secrets' | 'proofs'>,
    isFinal: boolean,
  ): Promise<Saved | undefined> {
    const task = outline.parts.flatMap(({ gestures }) => gestures);
    if (!outline.login && task.every(({ verb }) => verb === 'open' || verb === 'unrecorded')) {
      if (this.#text !== undefined) rmSync(this.#file, { force: true });
      this.#text = undefined;
      return undefined;
    }
    const table = this.#table;
    const { row, problem } = table ? matchRow(table, task) : { row: undefined, problem: undefined };
    const loop = table && row && { table, row };
    const composition = compose(outline, { ...this.#setting, ...known, root: this.#session.project.root, loop });
    const isDone = composition.hasDedup && (isFinal || outline.parts.some(({ effect }) => effect));
    // The mark comes first: a file without it would do the row again.
    if (loop && isDone) await this.#mark(loop.row[loop.table.key] ?? '');
    if (this.#text === undefined) createDefinitionFile(this.#file, composition.text);
    else if (this.#text !== composition.text) writeFileAtomic.sync(this.#file, composition.text);
    this.#text = composition.text;
    if (isFinal) rememberTargets(this.#session.project, this.#setting.platform, this.#file, composition, known.secrets);
    return { ...composition, problem, doneRow: loop && isDone ? this.#marked?.key : undefined };
  }

  /** A later text may show that the user meant another row. */
  async #mark(key: string): Promise<void> {
    const [store, former] = [this.#setting.id, this.#marked];
    if (former?.key === key) return;
    const keys = [{ kind: 'dedup', store, key, state: 'done', changedAt: new Date().toISOString() }];
    const { imported } = await importLedger(this.#session, { version: 1, keys });
    this.#marked = { key, isOurs: imported > 0 };
    if (former?.isOurs) await forgetKey(this.#session, store, former.key);
  }
}
