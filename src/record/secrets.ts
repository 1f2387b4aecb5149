import { addressPattern, type StandIn } from './cells.ts';
import type { Fill } from './gesture.ts';
import { unusedName } from './names.ts';

/** One digit of a code, or a password such as "admin", is in many a text that has nothing to do with it. */
const COMMONPLACE = /^(.{0,3}|[a-z]{1,8})$/is;

/** Keeps what was typed into a field for secrets out of all that the recorder writes. */
export class Secrets {
  /** What `.env` must hold, by name. */
  readonly variables: Record<string, string> = {};
  readonly #prefix: string;
  readonly #typed: string[];
  readonly #names = new Map<string, string>();

  constructor(id: string, typed: string[]) {
    this.#prefix = id
      .toUpperCase()
      .replaceAll('-', '_')
      .replace(/^(?=\d)/, '_');
    this.#typed = typed.toSorted((a, b) => b.length - a.length);
  }

  /** The `${NAME}` for a field. A page has no say in the name, or it could ask for any secret of the user's. */
  variableFor({ purpose, text, label }: Fill): string {
    const isCode = purpose === 'code';
    const usual = `${this.#prefix}_${isCode ? 'TOTP_SECRET' : 'PASSWORD'}`;
    const name = this.#names.get(text) ?? unusedName(usual, Object.keys(this.variables), '_');
    if (!isCode) this.#names.set(text, name);
    const what = isCode ? 'the setup key that the site shows beside its QR code' : `what you typed into "${label}"`;
    this.variables[name] ??= this.remark(what);
    return `\${${name}}`;
  }

  /** The passwords that have a variable, for a later text that holds one. */
  get standIns(): StandIn[] {
    return [...this.#names].flatMap(([value, name]) =>
      COMMONPLACE.test(value) ? [] : { value, write: () => `\${${name}}` },
    );
  }

  mask(text: string): string {
    const secrets = this.#typed.filter((secret) => !COMMONPLACE.test(secret));
    return secrets.reduce((rest, secret) => rest.replace(new RegExp(addressPattern(secret), 'gu'), '***'), text);
  }

  /** Leaves out the parameters that hold a secret, as those of a form that is sent by GET do. */
  strip(address: string): string {
    const url = new URL(address);
    const held = [...url.searchParams].filter(([, value]) => this.#typed.includes(value) || this.mask(value) !== value);
    for (const [name, value] of held) if (value.length > 3) url.searchParams.delete(name);
    return url.origin + this.mask(url.href.slice(url.origin.length));
  }

  /** Words for a comment or a message: one line, and no secret. */
  remark(text: string): string {
    return this.mask(text).replace(/[\p{C}\p{Zl}\p{Zp}]+/gu, ' ');
  }
}
