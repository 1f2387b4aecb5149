import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { dropPictures, makeRoomForPictures, pictureFile } from '../../project/folder/commit-pictures.ts';
import { bestEffort, poll } from '../../project/system/poll.ts';
import type { Moment } from '../../protocol/step-visit.ts';
import { saveFile } from '../files/replace-file.ts';
import type { StepContext } from '../step-runner.ts';
import { frontOf, type OwnTab } from './own-tab.ts';
import type { PageWork } from './page-work.ts';

const PATIENCE_MS = 2000;
/** How long a busy page gets to show what came of the commit. */
const OUTCOME_MS = 1000;
/** An older shot may show what has since gone, such as a spinner that covered the button. */
const FRESH_MS = 500;
/** Chrome scales a picture by resizing the page, which the page would notice. So only its quality makes it small. */
const SMALL_AND_QUICK = { format: 'jpeg', quality: 50, optimizeForSpeed: true };

/** Keeps a picture of the page before a step's commit and after it. A picture that fails or is late is left out. */
export class CommitCamera {
  readonly #tab: OwnTab;
  readonly #context: StepContext;
  readonly #work: PageWork;
  #early?: { shot: Promise<string | undefined>; at: number };
  #owesAfter = false;

  constructor(tab: OwnTab, context: StepContext, work: PageWork) {
    this.#work = work;
    this.#tab = tab;
    this.#context = context;
  }

  /** Takes the first picture while the step makes its last checks, so that it costs no time of its own. */
  shootEarly(): void {
    this.#early = { shot: this.#shoot(), at: performance.now() };
  }

  /** Await this ahead of the intent: the picture then outlasts a crash, and delays nothing that has been promised. */
  async keepBefore({ hasChanged }: { hasChanged: boolean }): Promise<void> {
    const early = this.#early;
    const isFresh = early && !hasChanged && performance.now() - early.at < FRESH_MS;
    const shot = await (isFresh ? early.shot : this.#shoot());
    await bestEffort(this.#save('before', shot), PATIENCE_MS);
    this.#owesAfter = !this.#context.rehearse;
  }

  /** Takes the page as soon as it is at rest, or else as `busy`. Does nothing but the first time after `keepBefore`. */
  async keepAfter(waitMs = OUTCOME_MS): Promise<void> {
    if (!this.#owesAfter) return;
    this.#owesAfter = false;
    const { link } = this.#tab;
    const isCutOff = () => this.#context.signal.aborted || link.closed.aborted;
    const atRest = await poll(async () => (await this.#shootAtRest()) ?? (isCutOff() && null), waitMs);
    const saving = atRest ? this.#save('after', atRest.shot) : this.#save('busy', await this.#shoot());
    await bestEffort(saving, PATIENCE_MS);
  }

  async #shootAtRest(): Promise<{ shot?: string } | undefined> {
    const { navigations } = this.#work;
    if (await this.#work.isBusy(frontOf(this.#tab).page)) return undefined;
    const shot = await this.#shoot();
    // A page looks idle for a moment between the answer to its request and the redirect that it then makes.
    return this.#work.navigations === navigations ? { shot } : undefined;
  }

  async #shoot(): Promise<string | undefined> {
    if (this.#tab.showsSecret) return undefined;
    const shot = await bestEffort(frontOf(this.#tab).call('Page.captureScreenshot', SMALL_AND_QUICK), PATIENCE_MS);
    return (shot as { data: string } | undefined)?.data;
  }

  async #save(moment: Moment, base64: string | undefined): Promise<void> {
    const { project, runId, step } = this.#context;
    if (moment === 'before') {
      // An earlier attempt's pictures must not pass for this one's.
      dropPictures(project, runId, step);
      makeRoomForPictures(project, runId);
    }
    if (base64 === undefined) return;
    const path = pictureFile(project, runId, step, moment);
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await saveFile(path, (draft) => writeFile(draft, base64, 'base64'));
  }
}
