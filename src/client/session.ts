import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Project } from '../project/folder/project.ts';
import { standbyNotice } from '../project/folder/state-identity.ts';
import { isDisconnection, isOutage, isUnreachable } from '../project/temporal/outage.ts';
import { externalServer } from '../project/temporal/server-location.ts';
import { connect, isUsed, type Temporal } from '../project/temporal/temporal.ts';
import { PawlError } from '../protocol/errors.ts';

type TemporalCall<T> = (temporal: Temporal) => Promise<T>;
/** What a connection is for: `act` needs the server and a worker of this build, and `look` only the server. */
export type Access = 'act' | 'look';

const RECONNECT_DELAY_MS = 500;

const isWorthRepeating = (error: unknown) => isOutage(error) || isDisconnection(error);

/**
 * A client's connections, opened on first use. One is replaced when the server is lost, since an embedded server
 * may come back on another port. TemporalCall given to a session can therefore run twice, and must bear that.
 */
export class Session {
  readonly project: Project;
  readonly #connections = new Map<Access, Promise<Temporal>>();
  readonly #closed = new AbortController();
  /** Aborted and renewed at each `pawl down`: a new call may start the server again, but one under way may not. */
  #down = new AbortController();
  readonly #heedsStandby: boolean;
  readonly #borrowed: Temporal | undefined;

  /** With `borrowed`, the session uses that connection, starts nothing, and leaves it open. */
  constructor(
    project: Project,
    { heedsStandby = true, borrowed }: { heedsStandby?: boolean; borrowed?: Temporal } = {},
  ) {
    this.#borrowed = borrowed;
    this.project = project;
    this.#heedsStandby = heedsStandby;
  }

  /** What to tell the user if the project's state is on standby, as a copy's is. Starts nothing. */
  async standby(): Promise<string | undefined> {
    const notice = standbyNotice(this.project);
    return notice && !(await externalServer(this.project)) ? notice : undefined;
  }

  /** Runs `work` even on standby. It must start no step, and need no worker but the ledger's. */
  async despiteStandby<T>(work: (session: Session, isOnStandby: boolean) => Promise<T>): Promise<T> {
    this.#closed.signal.throwIfAborted();
    if (!(await this.standby())) return work(this, false);
    const session = new Session(this.project, { heedsStandby: false });
    return work(session, true).finally(() => session.close());
  }

  /** Starts the embedded server and the worker if need be. Refused while the project's state is on standby. */
  use<T>(work: TemporalCall<T>): Promise<T> {
    return this.#attemptTwice('act', work);
  }

  /** Runs `work` that needs no worker. In a project where nothing has ever run, `work` is given no connection. */
  async look<T>(work: (temporal: Temporal | undefined) => Promise<T>): Promise<T> {
    const used = this.#borrowed || this.#connections.size > 0 || (await isUsed(this.project));
    return used ? this.#attemptTwice('look', work) : work(undefined);
  }

  /**
   * Repeats a long poll until it yields true. Outlasts any outage, but not `signal` or the session's closing.
   * Yields false if `pawl down` stopped the server.
   */
  async pollUntil(purpose: Access, poll: TemporalCall<boolean>, signal?: AbortSignal): Promise<boolean> {
    const down = this.#down.signal;
    const ended = AbortSignal.any([...(signal ? [signal] : []), this.#closed.signal, down]);
    while (!down.aborted) {
      ended.throwIfAborted();
      // Temporal's client never removes its listeners, and Node never frees a signal from `any` that has one.
      const own = new AbortController();
      const end = () => own.abort(ended.reason);
      ended.addEventListener('abort', end);
      const polled = this.#attempt(purpose, (temporal) =>
        temporal.client.withAbortSignal(own.signal, () => poll(temporal)),
      );
      try {
        if (await Promise.race([polled, once(own.signal, 'abort').then(() => false)])) return true;
      } catch (error) {
        if (ended.aborted) continue;
        const unreachable = error instanceof PawlError && error.code === 'environment';
        if (!unreachable && !isWorthRepeating(error)) throw error;
        await sleep(RECONNECT_DELAY_MS);
      } finally {
        ended.removeEventListener('abort', end);
      }
    }
    return false;
  }

  async close(): Promise<void> {
    this.#closed.abort(new PawlError('usage', 'This client has been closed. Create a new one.'));
    await this.#dropAll();
  }

  async #attemptTwice<T>(purpose: Access, work: TemporalCall<T>): Promise<T> {
    const down = this.#down.signal;
    return this.#attempt(purpose, work).catch((error) => {
      if (!isWorthRepeating(error)) throw error;
      down.throwIfAborted();
      return this.#attempt(purpose, work);
    });
  }

  async #attempt<T>(purpose: Access, work: TemporalCall<T>): Promise<T> {
    const standby = purpose === 'act' && this.#heedsStandby && (await this.standby());
    if (standby) throw new PawlError('refused', standby);
    this.#closed.signal.throwIfAborted();
    if (this.#borrowed) return work(this.#borrowed);
    const connection = this.#connections.get(purpose) ?? this.#connections.get('act') ?? this.#open(purpose);
    const temporal = await connection.catch(async (error) => {
      await this.#drop(connection);
      throw error;
    });
    try {
      return await work(temporal);
    } catch (error) {
      if (isUnreachable(error)) await this.#drop(connection);
      throw error;
    }
  }

  #open(purpose: Access): Promise<Temporal> {
    const down = this.#down;
    const connection = connect(this.project, { onlyLooks: purpose === 'look' }).then((temporal) => {
      temporal.takenDown?.addEventListener('abort', () => {
        if (down.signal.aborted) return;
        this.#down = new AbortController();
        down.abort(new PawlError('environment', 'pawl was stopped with `pawl down`. Start it again with `pawl up`.'));
        void this.#dropAll();
      });
      return temporal;
    });
    this.#connections.set(purpose, connection);
    return connection;
  }

  async #dropAll(): Promise<void> {
    await Promise.all([...this.#connections.values()].map((connection) => this.#drop(connection)));
  }

  async #drop(connection: Promise<Temporal>): Promise<void> {
    const [purpose] = [...this.#connections].find(([, open]) => open === connection) ?? [];
    if (!purpose) return;
    this.#connections.delete(purpose);
    await connection.then((temporal) => temporal.close()).catch(() => {});
  }
}
