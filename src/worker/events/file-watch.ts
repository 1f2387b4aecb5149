import { realpath, stat } from 'node:fs/promises';
import { basename, join, resolve, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { glob } from 'tinyglobby';
import { fingerprint } from '../../activities/value-text.ts';
import { splitPattern } from '../../formats/events/on.ts';
import { digestFile } from '../../project/system/digest-file.ts';
import { statOf } from '../../project/system/stat-of.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { FilesSetting } from '../../protocol/events.ts';
import { filesBeingWritten } from './open-files.ts';
import { type EventHost, idPartOf, startEvent } from './start-event.ts';

const LOOK_EVERY_MS = 1000;
/** A large folder is looked at less often, so that looking takes at most this share of the time. */
const BUSY_SHARE = 0.05;
/** What browsers, editors and office programs write on the way to a file. Hidden files match no wildcard. */
const SCRATCH = /^~\$|~$|\.(part|partial|filepart|crdownload|download|tmp|swp)$/i;

interface Sighting {
  /** Changes whenever the file does. */
  stamp: string;
  /** Since when it has had that stamp, by a clock that stands still while the machine sleeps. */
  since: number;
  modifiedMs: number;
  digest?: string;
  isDealtWith?: boolean;
}

/**
 * Starts a run for each file of one pattern. It looks at the folder again and again, which also works on a network
 * drive, after a sleep, and for a folder that is made or replaced later. It stores nothing: the ledger knows the rest.
 */
export class FileWatch {
  readonly setting: FilesSetting;
  readonly #host: EventHost;
  readonly #id: string;
  readonly #folder: string;
  readonly #glob: string;
  readonly #ended = new AbortController();
  /** By path, as a run gets it. */
  #seen = new Map<string, Sighting>();
  #trouble?: string;

  constructor(host: EventHost, id: string, setting: FilesSetting) {
    this.#host = host;
    this.#id = id;
    this.setting = setting;
    ({ folder: this.#folder, glob: this.#glob } = splitPattern(setting.pattern));
    void this.#watch(this.#ended.signal);
  }

  get problem(): string | undefined {
    const folder = this.#absolute(this.#folder);
    if (!statOf(folder)?.isDirectory()) return `There is no folder ${folder} yet. Its files are found once there is.`;
    const named = join(folder, this.#glob);
    if (statOf(named)?.isDirectory()) return `${named} is a folder. For its files, end the pattern with "/*".`;
    return this.#trouble;
  }

  close(): void {
    this.#ended.abort();
  }

  async #watch(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      let lookedMs = 0;
      try {
        const start = performance.now();
        await this.#look();
        lookedMs = performance.now() - start;
        this.#trouble = await this.#startSettled(signal);
      } catch (error) {
        this.#trouble = `Its files cannot be started for now: ${messageOf(error)}`;
      }
      await sleep(Math.max(LOOK_EVERY_MS, lookedMs / BUSY_SHARE), undefined, { signal }).catch(() => {});
    }
  }

  async #look(): Promise<void> {
    const cwd = this.#absolute(this.#folder);
    const options = { cwd, caseSensitiveMatch: false, expandDirectories: false, ignore: ['**/node_modules/**'] };
    // Parentheses are far more often part of a name, as in "report (1).csv", than a group.
    const names = await glob(this.#glob.replace(/[()]/g, '\\$&'), options);
    const isWanted = (name: string) => !SCRATCH.test(basename(name)) || SCRATCH.test(this.#glob);
    const seen = new Map<string, Sighting>();
    for (const name of names.filter(isWanted)) {
      const path = join(this.#folder, name);
      if (this.#absolute(path).startsWith(this.#host.project.stateDir + sep)) continue;
      const [now, before] = [await this.#sight(path), this.#seen.get(path)];
      if (now) seen.set(path, before?.stamp === now.stamp ? before : now);
    }
    this.#seen = seen;
  }

  /** Undefined for a file that is gone, or empty, as one is that a program has made and will fill later. */
  async #sight(path: string): Promise<Sighting | undefined> {
    const stats = await stat(this.#absolute(path)).catch(() => undefined);
    if (!stats?.isFile() || stats.size === 0) return undefined;
    const { ino, size, mtimeMs, ctimeMs } = stats;
    return { stamp: [ino, size, mtimeMs, ctimeMs].join(), since: performance.now(), modifiedMs: mtimeMs };
  }

  /** Goes from the oldest file to the newest, and yields what was wrong with one, if anything. */
  async #startSettled(signal: AbortSignal): Promise<string | undefined> {
    const settled = [...this.#seen]
      .filter(([, { since, isDealtWith }]) => !isDealtWith && performance.now() - since >= this.setting.settleMs)
      .sort(([a, first], [b, second]) => first.modifiedMs - second.modifiedMs || a.localeCompare(b));
    if (settled.length === 0) return undefined;
    const realPaths = await Promise.all(settled.map(([path]) => realpath(this.#absolute(path)).catch(() => path)));
    const unfinished = await filesBeingWritten(new Set(realPaths));
    let trouble: string | undefined;
    for (const [index, [path, sighting]] of settled.entries()) {
      if (signal.aborted || unfinished.has(realPaths[index] ?? path)) continue;
      sighting.digest ??= await digestFile(this.#absolute(path)).catch((error: unknown) => {
        trouble = `Cannot read ${path}: ${messageOf(error)}`;
        return undefined;
      });
      if (!sighting.digest || (await this.#sight(path))?.stamp !== sighting.stamp) continue;
      sighting.isDealtWith = await this.#start(path, sighting.digest);
      // The workflow takes no event for now, so the files wait where they are.
      if (!sighting.isDealtWith) break;
    }
    return trouble;
  }

  async #start(path: string, digest: string): Promise<boolean> {
    const id = this.#id;
    const key = `${path}@${digest}`.normalize();
    const name = idPartOf(basename(path).normalize()).replace(/=.*/, '');
    const runId = `${id}/file-${name}-${fingerprint(key, 12)}`;
    const event = { kind: 'files', key, file: { path, digest } } as const;
    return 'runId' in (await startEvent(this.#host, { id, runId, event, input: { path } }));
  }

  #absolute(path: string): string {
    return resolve(this.#host.project.root, path);
  }
}
