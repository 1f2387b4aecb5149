import { PawlError } from '../../../protocol/errors.ts';

/** A place for large values: a folder or a bucket. */
export interface Shelf {
  /** The folder or bucket, as messages name it. */
  place: string;
  /** Stores a value. If it is there already, its age is reset, so that it is not pruned. */
  put(name: string, bytes: Buffer): Promise<void>;
  /** @throws `lostValue` if it is not there. */
  get(name: string): Promise<Buffer>;
  /** Every value that workflows of these namespaces may have stored. */
  list(namespaces: string[]): AsyncIterable<Shelved>;
  /** Notes that this namespace, by its unique id, keeps values here, and yields all that have said so. */
  enrol(namespaceId: string): Promise<string[]>;
}

export interface Shelved {
  /** The SHA-256 by which histories and other values refer to it. */
  name: string;
  storedAt: number;
  read(): Promise<Buffer>;
  /** Removes the value, unless it has been stored again since it was listed. */
  remove(): Promise<void>;
}

export const VALUE_NAME = /^[0-9a-f]{64}$/;

/** The error for a value that is missing or damaged, so that asking again is of no use. */
export function lostValue(message: string, cause?: unknown): PawlError {
  return Object.assign(new PawlError('environment', message, { cause }), { lostValue: true });
}

/** Finds a `lostValue` among an error's causes, since the SDK wraps what a driver throws. */
export function lostValueIn(error: unknown): Error | undefined {
  if (!(error instanceof Error)) return undefined;
  return 'lostValue' in error ? error : lostValueIn(error.cause);
}
