import { createHmac, randomUUID } from 'node:crypto';
import { isSameSecret } from '../protocol/is-same-secret.ts';

/**
 * Who may use one `pawl ui`. A browser shares a page's storage and requests with whatever serves that port next, so the
 * page keeps no token. It keeps a key that cannot be read out, and shows a pass: the challenge, signed with that key.
 */
export class Access {
  /** It is new for each `pawl ui`, which voids all earlier passes. */
  readonly challenge = randomUUID();
  /** It holds for one port, so another program on that port cannot use it on a console that had to take the next. */
  readonly browserKey: string;
  readonly #token: string;
  readonly #pass: string;

  constructor(token: string, port: number) {
    this.#token = token;
    this.browserKey = sign(token, `port ${port}`);
    this.#pass = sign(this.browserKey, this.challenge);
  }

  hasToken(url: URL): boolean {
    return carriesSecret(url, this.#token);
  }

  hasPass(url: URL): boolean {
    return isSameSecret(url.searchParams.get('pass') ?? '', this.#pass);
  }

  /** Whether the page made this very address. */
  isSigned({ pathname, search }: URL): boolean {
    const [, query = '', signature = ''] = /^(.*)&signature=(\w+)$/.exec(search) ?? [];
    return isSameSecret(signature, sign(this.#pass, `${pathname}${query}`));
  }
}

export const carriesSecret = (url: URL, secret: string) => isSameSecret(url.searchParams.get('token') ?? '', secret);

const sign = (key: string, text: string) => createHmac('sha256', key).update(text).digest('hex');
