import { join } from 'node:path';
import { z } from 'zod';
import type { BrowserTarget } from '../../project/chrome/browser-targets.ts';
import { memoryFile } from '../../project/chrome/memory-file.ts';
import { tabFileName } from '../../project/chrome/tab-memory.ts';
import { bestEffort } from '../../project/system/poll.ts';
import { messageOf } from '../../protocol/errors.ts';
import { shellCommand } from '../../protocol/shell-command.ts';
import { type StepContext, StepError } from '../step-runner.ts';
import { type Action, givesInput } from './action.ts';
import type { OwnTab } from './own-tab.ts';

const ANSWER_MS = 5000;
const FORMS_KEPT = 200;

/** `load` is Chrome's id for one loading of a page. */
const formSchema = z.object({ runId: z.string(), step: z.string(), load: z.string(), url: z.string() });
type Form = z.output<typeof formSchema>;

/**
 * What a step has entered into a page and left for a later step to send. Going back to the URL does not bring it
 * back, so the later step would send a blank form, or one that another run has filled in.
 */
export class UnsentForm {
  readonly #tab: OwnTab;
  readonly #context: StepContext;
  readonly #memory;
  readonly #all: Form[];
  readonly #form?: Form;

  constructor(tab: OwnTab, target: BrowserTarget, context: StepContext) {
    const { project, runId, resumeAt } = context;
    this.#tab = tab;
    this.#context = context;
    const file = join(project.stateDir, 'browser', `forms-${tabFileName(target)}`);
    this.#memory = memoryFile(file, z.array(formSchema));
    this.#all = this.#memory.read() ?? [];
    const own = this.#all.find((form) => form.runId === runId);
    // A retry knows only the URL at which the earlier run left off, and not which run's text the tab has there.
    const earlier = this.#all.findLast(({ url }) => url === resumeAt);
    this.#form = own ?? (earlier && { ...earlier, load: '' });
  }

  /** @throws StepError if these actions would give input to a page that has lost what was entered. */
  async check(actions: Action[]): Promise<void> {
    const first = actions.find((action) => action.verb === 'open' || givesInput(action));
    if (!this.#form || !first || first.verb === 'open') return;
    const { step, url, load } = this.#form;
    // The step that entered it, come round again in a loop, enters it anew.
    if (step === this.#context.step || (await this.#load()) === load) return;
    throw new StepError(
      `The tab no longer has what step "${step}" entered at ${url}, so this step did nothing. ` +
        `\`${shellCommand('pawl', 'retry', this.#context.runId, '--from', step)}\` enters it again.`,
      { code: 'permanent' },
    );
  }

  /**
   * Remembers or forgets the run's unsent form, after a step has succeeded.
   * @param enteredAt The URL at which it last entered something that no write has taken since.
   * @param movedOn It has opened a page or sent a write.
   */
  async note({ enteredAt, movedOn }: { enteredAt?: string; movedOn: boolean }): Promise<void> {
    const { runId, step, mask, log } = this.#context;
    const url = mask(this.#tab.page.url());
    const load = enteredAt === this.#tab.page.url() ? await this.#load() : undefined;
    const earlier = this.#form;
    const left = load
      ? [{ runId, step: earlier?.load === load ? earlier.step : step, load, url }]
      : earlier?.url === url && !movedOn
        ? [{ ...earlier, runId }]
        : [];
    if (!earlier && left.length === 0) return;
    try {
      this.#memory.write([...this.#all.filter((form) => form.runId !== runId), ...left].slice(-FORMS_KEPT));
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
