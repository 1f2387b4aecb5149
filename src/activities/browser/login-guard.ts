import { parseDuration } from '../../plan/duration.ts';
import type { Login } from '../../project/chrome/browser-targets.ts';
import { describeTarget, locateNow } from '../../project/chrome/locate.ts';
import { isLoggedOutUrl, isOnSite, showsLogin } from '../../project/chrome/login-state.ts';
import { refusedPage } from '../../project/chrome/tab-memory.ts';
import { poll } from '../../project/system/poll.ts';
import { type StepContext, StepError } from '../step-runner.ts';
import type { Action } from './action.ts';
import { UnmetWaitError } from './find-element.ts';
import type { OwnTab } from './own-tab.ts';
import { RunningAction } from './running-action.ts';

const DEFAULT_WAIT_MS = 10_000;

/** The step is one of the target's login steps, which may also be run by themselves. */
const isLoggingIn = ({ logsIn, runId, target }: StepContext) =>
  logsIn || (target?.login?.steps !== undefined && runId.startsWith(`${target.login.steps}/`));

/** Watches over one step for signs that its target is logged out. */
export class LoginGuard {
  readonly #tab: OwnTab;
  readonly #context: StepContext;
  #login?: Login;
  #opened = '';

  constructor(tab: OwnTab, context: StepContext) {
    this.#tab = tab;
    this.#context = context;
    this.#login = isLoggingIn(context) ? undefined : context.target?.login;
  }

  /** A step that opens a logged-out page means to be there, as to log in, so it is not watched until its next `open`. */
  opening(url: string): void {
    const login = this.#context.target?.login;
    this.#login = login && !isLoggingIn(this.#context) && !isLoggedOutUrl(login, url) ? login : undefined;
    this.#opened = url;
  }

  /** @throws StepError with code `login`, whose message is the sign of it. */
  async check(): Promise<void> {
    const login = this.#login;
    const { page } = this.#tab;
    if (login?.loggedIn && [this.#opened, page.url()].some((url) => isOnSite(login, url))) {
      const waitMs = parseDuration(login.timeout ?? null) ?? DEFAULT_WAIT_MS;
      const decided = await RunningAction.run(this.#tab, this.#context, waitMs + DEFAULT_WAIT_MS, ({ signal }) =>
        poll(async () => isLoggedOutUrl(login, page.url()) || showsLogin(page, login), waitMs, signal),
      );
      if (!decided) {
        const isHidden = await locateNow(page, login.loggedIn, { visible: false });
        const hint = isHidden
          ? ', which is there but hidden. If it is logged in, choose a "loggedIn" that every page shows'
          : '';
        throw new StepError(`${page.url()} does not show ${describeTarget(login.loggedIn)}${hint}`, { code: 'login' });
      }
    }
    this.checkUrl();
  }

  /** The part of `check` that costs nothing. */
  checkUrl(): void {
    const error = this.explain();
    if (error) throw error;
  }

  /** Leaves word of the page that the step was turned away from, which `pawl login` can try. */
  noteRefusal(): void {
    const { project, target, mask } = this.#context;
    const isPlain = this.#opened !== '' && mask(this.#opened) === this.#opened;
    const wasSentAway = this.#login && isLoggedOutUrl(this.#login, this.#tab.page.url());
    if (target && isPlain && wasSentAway && !this.#tab.gate.touched)
      refusedPage(project, target).write({ url: this.#opened });
  }

  /** The login error behind a failure, if there is one. */
  explain(failure?: unknown, action?: Action): StepError | undefined {
    const login = this.#login;
    const url = this.#tab.page.url();
    if (login && isLoggedOutUrl(login, url)) return new StepError(`the site led to ${url}`, { code: 'login' });
    if (
      login &&
      failure instanceof StepError &&
      failure.failure.status === 401 &&
      isOnSite(login, this.#opened || url)
    ) {
      return new StepError('the site answered with HTTP 401', { code: 'login' });
    }
    if (action?.verb === 'waitFor' && action.login && failure instanceof UnmetWaitError) {
      const advice = 'If another account is logged in, first switch accounts in that Chrome';
      return new StepError(`${url} lacks the sign of the right account. ${failure.message} ${advice}`, {
        code: 'login',
      });
    }
  }
}
