export type ErrorCode =
  /** The call itself is wrong: a flag, an argument, an answer that does not fit. */
  | 'usage'
  /** There is no such workflow, run, key, platform or project folder. */
  | 'not-found'
  | 'invalid-definition'
  /** The workflow is stopped, and starts no run until it is reset. */
  | 'stopped'
  /** An open run is in the way, so the same call may work later. */
  | 'busy'
  /** The item waits no longer, or the effect is not unknown. */
  | 'already-settled'
  /** The call is right, but the state of things forbids it in some other way. */
  | 'refused'
  /** A program, a server or a file that pawl needs is missing or does not work. */
  | 'environment'
  /** What the command line calls any error that is not a `PawlError`. */
  | 'internal';

/** An error for users to read: its message names the cause and the next step. Branch on `code`. */
export class PawlError extends Error {
  override readonly name = 'PawlError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }

  /** Compares by name, as the bundled command line and the worker that it loads each have their own copy of this class. */
  static override [Symbol.hasInstance](value: unknown): value is PawlError {
    return value instanceof Error && value.name === 'PawlError';
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The result of `work`, or undefined if it throws. It is for work whose failure needs no explanation. */
export function orUndefined<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** A handler for `catch` that turns an error of this class into undefined, and throws any other again. */
export const ignoring =
  (expected: new (...args: never[]) => Error) =>
  (error: unknown): undefined => {
    if (!(error instanceof expected)) throw error;
  };

/** Runs `work`, such as writing a file. A failure becomes an `environment` error, such as "Cannot write x: EACCES…". */
export function explaining<T>(failure: string, work: () => T, advice?: string): T {
  try {
    return work();
  } catch (cause) {
    throw new PawlError('environment', `${failure}: ${messageOf(cause)}${advice ? `. ${advice}` : ''}`, { cause });
  }
}
