import type { CdpLink } from '../../../project/chrome/cdp-link.ts';
import { isSameSite } from '../../../project/chrome/same-site.ts';
import { poll } from '../../../project/system/poll.ts';
import { IdleSockets } from './idle-sockets.ts';
import { isWaiting, type Outgoing, originOf, type Requests } from './requests.ts';
import type { Senders } from './senders.ts';

/** A write waits this long for other requests to end. One that lasts longer is taken for a stream. */
const LULL_MS = 500;
const CONNECT_MS = 2000;
/**
 * As a page load begins, Chrome opens spare connections, and it resends on one that has lain idle too. One closing can
 * come just ahead of them. Rounds outlast them where a pause would not, since rounds slow down as Chrome does.
 */
const PAGE_CLOSINGS = 4;

/**
 * Chrome sends a request again, unasked, if a connection that it had used before closes without an answer. So a write
 * waits until its origin's connections are idle, has them closed, and gets a new one. Busy ones are left alone.
 */
export class Connections {
  readonly #idle: IdleSockets;
  readonly #requests: Requests;
  readonly #senders: Senders;
  /** By origin, the last write in line. */
  readonly #lines = new Map<string, Promise<void>>();
  /** For each write, the other requests to its origin that were still under way when it was sent. */
  readonly #company = new WeakMap<Outgoing, Outgoing[]>();
  #closing = Promise.resolve(true);
  /** This Chrome did not let pawl close its idle connections. */
  refused = false;

  constructor(link: CdpLink, requests: Requests, senders: Senders) {
    this.#senders = senders;
    this.#idle = new IdleSockets(link);
    this.#requests = requests;
  }

  async closeIdle(): Promise<void> {
    this.#closing = this.#closing.then(async () => (await this.#idle.close()) || this.#idle.close());
    this.refused = !(await this.#closing);
  }

  /** Calls `send` at the moment when the write would get a new connection, or else tells it that a busy one is in the way. */
  sendAfresh(write: Outgoing, send: (isBusy: boolean) => void): void {
    const origin = originOf(write.url);
    const ahead = this.#lines.get(origin);
    const isYoung = ({ startedAt }: Outgoing) => performance.now() - startedAt < LULL_MS;
    const turn = (async () => {
      await ahead;
      await poll(() => !isYoung(write) || !this.#requests.underWay(origin).some(isYoung), LULL_MS);
      const isTheirs = this.#requests.mayShare(origin) && (await this.#isOpenElsewhere(origin));
      for (let round = write.kind === 'page' ? PAGE_CLOSINGS : 1; round > 0; round--) await this.closeIdle();
      const company = this.#requests.underWay(origin);
      this.#company.set(write, company);
      send(this.#requests.mayShare(origin) && (company.length > 0 || isTheirs));
      await poll(() => write.sent || !isWaiting(write), CONNECT_MS);
    })().finally(() => {
      if (this.#lines.get(origin) === turn) this.#lines.delete(origin);
    });
    this.#lines.set(origin, turn);
  }

  /** Delays a read until waiting writes have gone. It could take their connection, or cancel them by a page load. */
  async sendBehindWrites(read: Outgoing, send: () => void): Promise<void> {
    await Promise.all(read.kind === 'page' ? this.#lines.values() : [this.#lines.get(originOf(read.url))]);
    send();
  }

  /**
   * A write that can take no detour joins a stream on its HTTP/2 connection. If that stream broke or began anew, and
   * the write was answered on a new connection, then Chrome has sent it on both.
   */
  wasResent(write: Outgoing): boolean {
    const company = this.#company.get(write) ?? [];
    return write.openedShared === true && company.some((other) => other.error !== undefined || isWaiting(other));
  }

  /** Whether the user has a tab on this site. pawl cannot see which connections such a tab keeps busy. */
  async #isOpenElsewhere(origin: string): Promise<boolean> {
    return (await this.#senders.otherTabs()).some(({ url }) => isSameSite(url, origin));
  }
}
