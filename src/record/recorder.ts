import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { BorrowedTab } from '../client/browser/visit.ts';
import { poll } from '../project/system/poll.ts';
import { PawlError } from '../protocol/errors.ts';
import type { World } from './frames.ts';
import { describeGesture, type Gesture, isFill, isPress, ownWrites } from './gesture.ts';
import { type Button, type Message, type PageGesture, type Sign, signSchema, type View } from './messages.ts';
import { withoutNoise } from './outline.ts';
import { Recording } from './recording.ts';
import { TabWatcher } from './watch-tabs.ts';

/** A page may save this long after the last click, and its tab must stay open for that. */
const LATE_SAVE_MS = 2000;
const ANSWER_MS = 15_000;
/** How long a page is watched for a sign of success, and how long one must stay. */
const SIGN_WATCH_MS = 2500;
const SIGN_STAY_MS = 300;

export interface RecorderOptions {
  /** The cells of the user's table. */
  knownTexts: string[];
  /** Called often, whenever the recording may have changed. */
  onChange(): void;
  say(text: string): void;
}

/** Runs one recording in a visit's tab: it hears the page, works the toolbar, and watches what each save leads to. */
export class Recorder {
  readonly recording = new Recording();
  readonly #options: RecorderOptions;
  readonly #visit: BorrowedTab;
  readonly #watcher: TabWatcher;
  readonly #ended = new AbortController();
  readonly #signWatches = new Map<Gesture, Promise<void>>();
  #picking: View['picking'];
  #notice?: string;
  #shown = '';
  #isTabOpen = true;

  constructor(visit: BorrowedTab, options: RecorderOptions) {
    this.#visit = visit;
    this.#options = options;
    this.#watcher = new TabWatcher(visit.link, this.recording, {
      onMessage: (message, world) => this.#hear(message, world),
      onWorld: (world) => void this.#watcher.frames.call(world, 'show', this.#view()),
      onChange: () => this.#changed(),
      onTabClosed: () => {
        this.#isTabOpen = false;
        this.#ended.abort();
      },
      say: (text) => this.#say(text),
    });
  }

  /** @throws PawlError if the page cannot be loaded. */
  async open(url: string): Promise<void> {
    const failure = await this.#watcher.open(this.#visit.targetId, url);
    // The site asks for a login of the browser's own, which the user is about to give.
    if (failure && !/AUTH|HTTP_RESPONSE/.test(failure)) {
      throw new PawlError(
        'environment',
        `${url} could not be opened (${failure}). Check the address, and record again.`,
      );
    }
  }

  /** Resolves after Finish, when the tab or Chrome is closed, or on `signal`. */
  async untilEnded(signal?: AbortSignal): Promise<void> {
    const ended = AbortSignal.any([this.#ended.signal, this.#visit.link.closed, ...(signal ? [signal] : [])]);
    await poll(() => ended.aborted, Number.POSITIVE_INFINITY);
  }

  /** Gives the page time to save, and then hears it no more. */
  async untilQuiet(): Promise<void> {
    const { link } = this.#visit;
    const isQuiet = async () => {
      await this.#watcher.caughtUp;
      const { last } = this.recording;
      const maySave = last !== undefined && last.verb !== 'open' && !last.ledTo && Date.now() - last.at < LATE_SAVE_MS;
      return !this.#isTabOpen || link.closed.aborted || (!maySave && this.#watcher.waiting.size === 0);
    };
    await poll(isQuiet, ANSWER_MS);
    await Promise.all(this.#signWatches.values());
    link.removeAllListeners('message');
  }

  /** The actions so far. They hold no typed text. */
  lines(): string[] {
    return withoutNoise(this.recording.gestures).map(describeGesture);
  }

  async #hear(message: Message, world: World): Promise<void> {
    const { recording } = this;
    if (message.kind === 'hindsight') return recording.reconsider(message.was);
    if (this.#ended.signal.aborted) return;
    if (message.kind === 'button') return this.#press(message.button);
    const wasPicking = this.#picking;
    this.#picking = undefined;
    if (message.kind === 'say') return this.#say(message.text);
    if (message.kind === 'next-control')
      return recording.setNextControl(await this.#watcher.frames.qualify(message.target, world));
    this.#notice = undefined;
    recording.add({ ...(await this.#complete(message.gesture, world)), element: message.element }, world.tab);
    if (wasPicking === 'list') this.#picking = 'next';
  }

  /** Adds what only Chrome knows: the names of the frames around a target, and the paths of files. */
  async #complete(gesture: PageGesture, world: World): Promise<PageGesture> {
    const { frames } = this.#watcher;
    if ('target' in gesture) gesture.target = await frames.qualify(gesture.target, world);
    if (gesture.verb === 'fill' && gesture.target === 'body' && world.frameId !== world.tab)
      return { verb: 'unrecorded', what: 'typing in a frame that has no name' };
    if (gesture.verb === 'drag') gesture.to = await frames.qualify(gesture.to, world);
    if (gesture.verb === 'extract' && gesture.more) gesture.more = await frames.qualify(gesture.more, world);
    if (gesture.verb !== 'upload') return gesture;
    const paths = await Promise.all(gesture.files.map((_, index) => frames.pathOfChosenFile(world, index)));
    if (paths.includes(undefined))
      this.#say("The chosen file's folder is not known. Write its whole path into the definition.");
    return { ...gesture, files: gesture.files.map((name, index) => paths[index] ?? name) };
  }

  #press(button: Button): void {
    this.#notice = undefined;
    this.#picking = button === 'extract' ? 'list' : undefined;
    if (button === 'finish') {
      this.#notice = 'Finishing…';
      this.#ended.abort();
    }
    if (button !== 'undo') return;
    // The toolbar lists no noise, so Undo takes that along.
    const listed = withoutNoise(this.recording.gestures).length;
    let undone: Gesture | undefined;
    do undone = this.recording.undo();
    while (undone && withoutNoise(this.recording.gestures).length >= listed);
    if (undone && ownWrites(undone).length > 0)
      this.#say('That is out of the recording, but the site keeps what it was sent.');
  }

  #say(text: string): void {
    this.#notice = text;
    this.#options.say(text);
  }

  #view(): View {
    return { lines: this.lines(), picking: this.#picking, notice: this.#notice, knownTexts: this.#options.knownTexts };
  }

  readonly #said = new WeakSet<Gesture>();

  #changed(): void {
    const { last } = this.recording;
    if (last?.verb === 'unrecorded' && !this.#said.has(last)) {
      this.#said.add(last);
      this.#say(`pawl cannot record ${last.what}.`);
    }
    if (isPress(last) && ownWrites(last).length > 0 && !this.#signWatches.has(last))
      this.#signWatches.set(last, this.#watchForSign(last));
    const view = this.#view();
    const shown = JSON.stringify({ ...view, knownTexts: undefined });
    if (shown !== this.#shown)
      for (const world of this.#watcher.frames.worlds) void this.#watcher.frames.call(world, 'show', view);
    this.#shown = shown;
    this.#options.onChange();
  }

  /** Notes the surest sign that the page shows, and keeps showing, once the site has answered a click. */
  async #watchForSign(press: Gesture & { verb: 'click' | 'press' }): Promise<void> {
    const { frames, waiting } = this.#watcher;
    const typed = this.recording.gestures
      .filter(isFill)
      .flatMap((fill) => (fill.purpose === 'line' ? fill.text.trim() : []));
    const isOver = () => this.recording.last !== press || !this.#isTabOpen || this.#visit.link.closed.aborted;
    await poll(() => isOver() || waiting.size === 0, ANSWER_MS);
    let earlier: Sign[] = [];
    for (
      const end = Date.now() + SIGN_WATCH_MS;
      Date.now() < end && press.sign?.rank !== 1;
      await sleep(SIGN_STAY_MS)
    ) {
      const world = frames.worldOf(press.tab);
      const answer = world && press.scene && (await frames.call(world, 'newSigns', press.scene.pageText, typed));
      if (isOver()) break;
      const signs = z.array(signSchema).catch([]).parse(answer);
      // The latest look counts, since what stood between a click and its outcome is gone by then.
      press.sign = signs.find(({ text }) => earlier.some((sign) => sign.text === text));
      earlier = signs;
    }
    this.#options.onChange();
  }
}
