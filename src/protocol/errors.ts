export type ErrorCode =
  /** The call itself is wrong: a flag, an argument, a name that does not exist. */
  | 'usage'
  | 'invalid-definition'
  /** The call is right, but the state of things forbids it: stopped, at its concurrency, already answered. */
  | 'refused'
  /** A program, a server or a file that pawl needs is missing or does not work. */
  | 'environment';

/** An error for users to read: its message names the cause and the next step. Branch on `code`. */
export class PawlError extends Error {
  override readonly name = 'PawlError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
