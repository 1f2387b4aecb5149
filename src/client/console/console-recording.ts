import { existsSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { memoryFile } from '../../project/chrome/memory-file.ts';
import type { Project } from '../../project/folder/project.ts';
import { shownPath } from '../../project/folder/project.ts';
import { isAlive } from '../../project/system/is-alive.ts';
import { messageOf, PawlError } from '../../protocol/errors.ts';
import type { LiveRecordOptions, Recorded, RecordingProgress } from '../../protocol/recording.ts';
import { adviceWithoutWindow } from '../browser/no-window.ts';
import { newDefinitionFile } from '../definitions/create-definition.ts';

/** `record` of `src/record`, which builds on the client and is loaded only when it is wanted. */
type RecordFunction = (project: Project, id: string, url: string, options: LiveRecordOptions) => Promise<Recorded>;

export interface RecordingRequest {
  id: string;
  url: string;
  platform: string;
  /** A table's path, from the project's root. Empty for a single task. */
  each: string;
}

export interface LiveRecording {
  phase: 'opening' | 'recording' | 'ending';
  request: RecordingRequest;
  /** The file that it writes, from the project's root. */
  file: string;
  /** The run that had the browser when it began. */
  waitsFor?: string;
  lines: string[];
  /** All that the recorder has said, such as what it cannot record. */
  messages: string[];
  /** What cancelling would do. */
  ifCancelled: string[];
}

/** A recording that has ended without a file. */
export interface UnsavedRecording {
  phase: 'failed' | 'cancelled';
  request: RecordingRequest;
  messages: string[];
}

export type RecordingState = LiveRecording | UnsavedRecording | { phase: 'saved'; file: string; advice: string[] };

/** `recorderPid` is set until the recording has ended. */
const noteSchema = z.object({ file: z.string(), advice: z.array(z.string()), recorderPid: z.number().optional() });

const CUT_OFF =
  '`pawl ui` ended during this recording, so its window records no more. The file has what you did until then, and no `proof`.';

/**
 * The console's one recording, which belongs to `pawl ui` and not to a page. Its advice is kept in the project's state
 * as it goes, and until it is dismissed, so that it outlasts `pawl ui` as the recorded file does.
 */
export class ConsoleRecording {
  readonly #project: Project;
  readonly #note;
  #live?: { state: LiveRecording; finish: AbortController; cancel: AbortController; ended: Promise<void> };
  #withoutFile?: UnsavedRecording;

  constructor(project: Project) {
    this.#project = project;
    this.#note = memoryFile(join(project.stateDir, 'console-recording.json'), noteSchema);
  }

  get isLive(): boolean {
    return this.#live !== undefined;
  }

  state(): RecordingState | null {
    const own = this.#live?.state ?? this.#withoutFile;
    if (own) return own;
    const { file, advice = [], recorderPid } = this.#note.read() ?? {};
    const isAnothers = recorderPid !== undefined && recorderPid !== process.pid && isAlive(recorderPid);
    if (!file || isAnothers || !existsSync(resolve(this.#project.root, file))) return null;
    return { phase: 'saved', file, advice: recorderPid === undefined ? advice : [CUT_OFF, ...advice] };
  }

  /** Returns at once. `state` tells how it goes on. */
  start(record: RecordFunction, request: RecordingRequest): void {
    if (this.#live) {
      throw new PawlError('busy', `"${this.#live.state.request.id}" is being recorded. Finish or cancel that first.`);
    }
    const file = shownPath(this.#project, newDefinitionFile(this.#project, request.id, 'yaml'));
    const state: LiveRecording = { phase: 'opening', request, file, lines: [], messages: [], ifCancelled: [] };
    const [finish, cancel] = [new AbortController(), new AbortController()];
    const ended = this.#follow(record, state, { signal: finish.signal, cancel: cancel.signal });
    this.#live = { state, finish, cancel, ended: ended.finally(() => (this.#live = undefined)) };
    this.#withoutFile = undefined;
  }

  /** Resolves once the recording has ended, if there is one. */
  async end(how: 'finish' | 'cancel'): Promise<void> {
    this.#live?.[how].abort();
    await this.#live?.ended;
  }

  /** Forgets how the last recording ended. */
  dismiss(): void {
    if (this.#live) return;
    this.#withoutFile = undefined;
    rmSync(this.#note.file, { force: true });
  }

  async #follow(record: RecordFunction, state: LiveRecording, signals: { signal: AbortSignal; cancel: AbortSignal }) {
    const { request, file, messages } = state;
    const { id, url, platform, each } = request;
    const say = (text: string) => void (messages.includes(text) || messages.push(text));
    let last: RecordingProgress = { lines: [], advice: [], marks: [] };
    const hasFile = () => existsSync(resolve(this.#project.root, file));
    const show = (progress: RecordingProgress) => {
      if (hasFile()) this.#note.write({ file, advice: progress.advice, recorderPid: process.pid });
      last = progress;
      state.lines = progress.lines;
      state.ifCancelled = [`${file} is not kept. The site keeps what you have sent to it.`, ...progress.marks];
    };
    show(last);
    try {
      const { advice } = await record(this.#project, id, url, {
        ...signals,
        platform,
        each: each ? resolve(this.#project.root, each.replace(/^~(?=\/)/, homedir)) : undefined,
        say,
        onBusy: (runId) => Object.assign(state, { waitsFor: runId }),
        onListening({ headless, cdpPort }) {
          Object.assign(state, { phase: 'recording' });
          if (headless) say(adviceWithoutWindow(cdpPort));
        },
        onProgress: show,
        onEnding: () => Object.assign(state, { phase: 'ending' }),
      });
      this.#note.write({ file, advice });
    } catch (error) {
      const wasCalledOff = signals.cancel.aborted || error === signals.signal.reason;
      if (hasFile()) return this.#note.write({ file, advice: [`It broke off: ${messageOf(error)}`, ...last.advice] });
      rmSync(this.#note.file, { force: true });
      this.#withoutFile = wasCalledOff
        ? { phase: 'cancelled', request, messages: last.marks }
        : { phase: 'failed', request, messages: [messageOf(error), ...last.marks] };
    }
  }
}
