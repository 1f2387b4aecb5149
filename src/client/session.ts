import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { isGrpcServiceError } from '@temporalio/client';
import type { Project } from '../project/project.ts';
import { connect, connectIfUsed, type Temporal } from '../project/temporal.ts';
import { PawlError } from '../protocol/errors.ts';

type Work<T> = (temporal: Temporal) => Promise<T>;

const GRPC = { cancelled: 1, unknown: 2, deadlineExceeded: 4, unavailable: 14 };
const OUTAGE_CODES = new Set(Object.values(GRPC));
const RECONNECT_DELAY_MS = 500;

/**
 * A client's one connection, opened on first use. It is replaced when the server is lost, since an embedded server
 * may come back on another port. Work given to a session can therefore run twice, and must bear that.
 */
export class Session {
  readonly project: Project;
  #connection?: Promise<Temporal>;
  readonly #closed = new AbortController();

  constructor(project: Project) {
    this.project = project;
  }

  /** Starts the embedded server and the worker if need be. */
  async use<T>(work: Work<T>): Promise<T> {
    return this.#attempt(work).catch((error) => {
      if (!isOutage(error)) throw error;
      return this.#attempt(work);
    });
  }

  /** Like `use`, but in a project where nothing has ever run, starts nothing and gives the work no connection. */
  async useIfUsed<T>(work: (temporal: Temporal | undefined) => Promise<T>): Promise<T> {
    if (!this.#connection) {
      const opened = await connectIfUsed(this.project);
      if (!opened) return work(undefined);
      if (this.#connection || this.#closed.signal.aborted) await opened.close();
      else this.#connection = Promise.resolve(opened);
    }
    return this.use(work);
  }

  /** Repeats a long poll until it yields true. Outlasts any outage, but not `signal` or the session's closing. */
  async pollUntil(poll: Work<boolean>, signal?: AbortSignal): Promise<void> {
    for (;;) {
      // A new signal each time, since Temporal's client never removes its listeners.
      const ended = AbortSignal.any(signal ? [signal, this.#closed.signal] : [this.#closed.signal]);
      ended.throwIfAborted();
      const polled = this.#attempt((temporal) => temporal.client.withAbortSignal(ended, () => poll(temporal)));
      try {
        if (await Promise.race([polled, once(ended, 'abort').then(() => false)])) return;
      } catch (error) {
        ended.throwIfAborted();
        const unreachable = error instanceof PawlError && error.code === 'environment';
        if (!unreachable && !isOutage(error)) throw error;
        await sleep(RECONNECT_DELAY_MS);
      }
    }
  }

  async close(): Promise<void> {
    this.#closed.abort(new PawlError('usage', 'This client has been closed. Create a new one.'));
    await this.#drop(this.#connection);
  }

  async #attempt<T>(work: Work<T>): Promise<T> {
    this.#closed.signal.throwIfAborted();
    this.#connection ??= connect(this.project);
    const connection = this.#connection;
    const temporal = await connection.catch(async (error) => {
      await this.#drop(connection);
      throw error;
    });
    try {
      return await work(temporal);
    } catch (error) {
      if (codesOf(error).includes(GRPC.unavailable)) await this.#drop(connection);
      throw error;
    }
  }

  async #drop(connection: Promise<Temporal> | undefined): Promise<void> {
    if (connection !== this.#connection) return;
    this.#connection = undefined;
    await connection?.then((temporal) => temporal.close()).catch(() => {});
  }
}

/** The errors that led to `error`, itself first. */
function causesOf(error: unknown): Error[] {
  return error instanceof Error ? [error, ...causesOf(error.cause)] : [];
}

function codesOf(error: unknown): number[] {
  return causesOf(error).flatMap((cause) => (isGrpcServiceError(cause) ? [cause.code] : []));
}

function isOutage(error: unknown): boolean {
  if (error instanceof PawlError) return false;
  // A call that was under way when another one dropped the connection.
  const dropped = causesOf(error).some(({ message }) => message === 'Channel has been shut down');
  return dropped || codesOf(error).some((code) => OUTAGE_CODES.has(code));
}
