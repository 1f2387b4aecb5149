import type { Secrets } from './secrets.ts';

/** What the user should check in a recorded file, each thing once. */
export class Notes {
  readonly all: string[] = [];
  readonly #secrets: Secrets;

  constructor(secrets: Secrets) {
    this.#secrets = secrets;
  }

  /** Yields the note without secrets, for a comment in the file. */
  add(text: string): string {
    const note = this.#secrets.remark(text);
    if (!this.all.includes(note)) this.all.push(note);
    return note;
  }
}
