import { randomBytes } from 'node:crypto';
import { type EnvRefs, envMark } from '../plan/env-refs.ts';

const REFERENCE = /\$\$\{|\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

/** Puts marks in the place of `${NAME}` references. One reference has one mark throughout a plan. */
export class EnvMarks {
  readonly refs: EnvRefs = {};
  readonly #marks = new Map<string, string>();

  mark(text: string): string {
    return text.replace(REFERENCE, (written, name?: string, fallback?: string) => {
      if (name === undefined) return '${';
      const mark = this.#marks.get(written) ?? envMark(name, randomBytes(6).toString('hex'));
      this.#marks.set(written, mark);
      this.refs[mark] = fallback === undefined ? { name } : { name, fallback };
      return mark;
    });
  }
}

export const readsEnv = (text: string) => [...text.matchAll(REFERENCE)].some(([, name]) => name !== undefined);
