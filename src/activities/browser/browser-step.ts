import { formatDuration } from '../../plan/duration.ts';
import { isMap, type ValueMap } from '../../protocol/value.ts';
import type { StepContext } from '../step-runner.ts';
import { type Action, describeAction } from './action-schema.ts';
import { ActionScope } from './action-scope.ts';
import { allowOneClick, Draft, waitUntilActionable } from './commit.ts';
import { LoginGuard } from './login-guard.ts';
import type { OwnTab } from './own-tab.ts';
import { perform } from './perform.ts';
import { Responses } from './response.ts';
import { noteRefusals } from './traffic.ts';

const DEFAULT_TIMEOUT_MS = 15_000;
/** For the actions that wait for a whole page or file. */
const TRANSFER_TIMEOUT_MS = 30_000;

/** Takes one step through its actions, and keeps what is needed to tell how far it got. */
export class BrowserStep {
  readonly values: ValueMap = {};
  readonly calls: string[] = [];
  readonly warnings: string[] = [];
  readonly login: LoginGuard;
  current?: Action;
  /** Whether the point of no return has been reached. */
  committed = false;
  /** The last picture that an action saved. */
  screenshot?: string;

  readonly #tab: OwnTab;
  readonly #context: StepContext;
  readonly #responses: Responses;
  readonly #draft = new Draft();

  constructor(tab: OwnTab, context: StepContext) {
    this.#tab = tab;
    this.#context = context;
    this.#responses = new Responses(tab);
    this.login = new LoginGuard(tab, context);
  }

  async run(actions: Action[]): Promise<void> {
    const stopNoting = noteRefusals(this.#tab.page, (text) => this.calls.push(text));
    try {
      for (const [index, action] of actions.entries()) {
        this.current = action;
        if (action.commit && !(await this.#passCommit(action))) {
          const rest = actions.slice(index);
          this.#context.log(`Dry run: would ${rest.map(describeAction).join(', then ')}.`);
          for (const { as } of rest) if (as) this.values[as] = null;
          return;
        }
        for (const next of actions.slice(index + 1)) {
          if (next.verb !== 'response') break;
          await this.#within(action, () => this.#responses.listenFor(next));
        }
        await this.#act(action);
      }
      // An `extract` that found nothing on a login page must not pass for "nothing new".
      if (!this.committed) this.login.checkUrl();
    } finally {
      stopNoting();
      this.#responses.stop();
    }
  }

  /** Takes out of the page what a dry run has put there. */
  discardDraft(): Promise<void> {
    return ActionScope.run(this.#tab, this.#context, TRANSFER_TIMEOUT_MS, (scope) => this.#draft.discard(scope));
  }

  /** False in a dry run, which ends here. */
  async #passCommit(action: Action): Promise<boolean> {
    if (action.verb !== 'open') await this.login.check();
    await this.#within(action, (scope) => waitUntilActionable(scope, action));
    if (this.#context.rehearse) return false;
    await this.#context.once?.intend();
    this.committed = true;
    return true;
  }

  async #act(action: Action): Promise<void> {
    const startedAt = performance.now();
    if (action.verb === 'open') this.login.opening(action.open);
    this.#tab.dialogs.accepting = action.dialog === 'accept';
    const value = await this.#within(action, async (scope) => {
      if (this.#context.rehearse) await this.#draft.noteBefore(scope, action);
      if (action.commit) allowOneClick(scope);
      const result = await (action.verb === 'response'
        ? this.#responses.waitFor(scope, action)
        : perform(scope, action));
      this.warnings.push(...scope.warnings);
      return result;
    });
    if (action.as) this.values[action.as] = value;
    if (action.verb === 'screenshot' && isMap(value)) this.screenshot = String(value.path);
    this.calls.push(`${describeAction(action)} (${formatDuration(performance.now() - startedAt)})`);
    if (action.verb === 'open') await this.login.check();
  }

  #within<T>(action: Action, work: (scope: ActionScope) => Promise<T>): Promise<T> {
    const usual = action.verb === 'open' || action.verb === 'download' ? TRANSFER_TIMEOUT_MS : DEFAULT_TIMEOUT_MS;
    return ActionScope.run(this.#tab, this.#context, action.timeout ?? usual, work);
  }
}
