import { join } from 'node:path';
import { z } from 'zod';
import { memoryFile } from '../../project/browser/memory-file.ts';
import { bestEffort } from '../../project/browser/poll.ts';
import { tabFileName } from '../../project/browser/tab-memory.ts';
import type { BrowserTarget } from '../../project/browser-targets.ts';
import { runFolder } from '../../project/run-files.ts';
import { messageOf } from '../../protocol/errors.ts';
import { type StepContext, StepError } from '../step-runner.ts';
import { type Action, givesInput } from './action-schema.ts';
import type { OwnTab } from './own-tab.ts';

const ANSWER_MS = 5000;

/** `load` is Chrome's id for one loading of a page. */
const formSchema = z.object({ step: z.string(), load: z.string(), url: z.string() }).nullable();

/**
 * What a step has entered into a page and left for a later step to send. Going back to the URL does not bring it
 * back, so the later step would send a blank form, or one that another run has filled in.
 */
export class UnsentForm {
  readonly #tab: OwnTab;
  readonly #context: StepContext;
  readonly #memory;
  readonly #form: z.output<typeof formSchema>;

  constructor(tab: OwnTab, target: BrowserTarget, context: StepContext) {
    this.#tab = tab;
    this.#context = context;
    const folder = runFolder(context.project, context.runId);
    this.#memory = memoryFile(join(folder, `form-${tabFileName(target)}`), formSchema);
    this.#form = this.#memory.read() ?? null;
  }

  /** @throws StepError if these actions would give input to a page that has lost what was entered. */
  async check(actions: Action[]): Promise<void> {
    const first = actions.find((action) => action.verb === 'open' || givesInput(action));
    if (!this.#form || !first || first.verb === 'open') return;
    // The step that entered it, come round again in a loop, enters it anew.
    if (this.#form.step === this.#context.step || (await this.#load()) === this.#form.load) return;
    const { step, url } = this.#form;
    throw new StepError(
      `The tab no longer has what step "${step}" entered at ${url}, so this step did nothing. ` +
        'Retry the run from that step. A single step that opens, fills in and sends a form recovers by itself.',
      { code: 'permanent' },
    );
  }

  /**
   * For a step that has succeeded.
   * @param enteredAt The URL at which it last entered something that no write has taken since.
   * @param movedOn It has opened a page or sent a write.
   */
  async note({ enteredAt, movedOn }: { enteredAt?: string; movedOn: boolean }): Promise<void> {
    const { step, mask, log } = this.#context;
    const url = this.#tab.page.url();
    const load = enteredAt === url ? await this.#load() : undefined;
    const earlier = this.#form;
    try {
      if (load) this.#memory.write({ step: earlier?.load === load ? earlier.step : step, load, url: mask(url) });
      else if (earlier && (movedOn || mask(url) !== earlier.url)) this.#memory.write(null);
    } catch (error) {
      // What the step did is done, and must not be done again for want of a note.
      log(`Could not note what the page holds: ${messageOf(error)}`);
    }
  }

  async #load(): Promise<string | undefined> {
    const tree = await bestEffort(this.#tab.call('Page.getFrameTree'), ANSWER_MS);
    return (tree as { frameTree: { frame: { loaderId: string } } } | undefined)?.frameTree.frame.loaderId;
  }
}
