import type { Page, Request } from 'playwright-core';
import { isSameSite } from '../../project/chrome/same-site.ts';
import { bestEffort } from '../../project/system/poll.ts';
import { addressOf } from './gate/requests.ts';

const ANSWER_MS = 1000;

/** Tells whether a page is still working on a commit: going to another page, fetching, or showing a spinner. */
export class PageWork {
  /** Counts the tab's navigations, so that a caller can tell whether one came in between. */
  navigations = 0;
  /** An action has seen the sign of success that it waited for, so whatever else the page fetches is no matter. */
  showsOutcome = false;

  readonly #page: Page;
  readonly #pending = new Set<Request>();
  /** The addresses that were waiting at the commit, as that of a long poll is. */
  #polls = new Set<string>();
  #committedAt = 0;

  constructor(page: Page) {
    this.#page = page;
    page.on('request', this.#started).on('requestfinished', this.#ended).on('requestfailed', this.#ended);
  }

  stop(): void {
    this.#page.off('request', this.#started).off('requestfinished', this.#ended).off('requestfailed', this.#ended);
  }

  noteCommit(): void {
    this.#polls = new Set([...this.#pending].map((request) => addressOf({ url: request.url() })));
    this.#pending.clear();
    this.#committedAt = performance.now();
    this.showsOutcome = false;
  }

  /** @param front The page, or the popup that the step has followed, whose requests are not seen. */
  async isBusy(front: Page): Promise<boolean> {
    if (this.#isLeaving()) return true;
    const wasFetching = this.#pending.size > 0;
    const seen = await bestEffort(front.evaluate(inspect, performance.now() - this.#committedAt), ANSWER_MS);
    if (!seen || seen.isLoading || this.#isLeaving()) return true;
    if (this.showsOutcome) return false;
    const isFetching = wasFetching || this.#pending.size > 0;
    // A new page may well have a long poll or a moving ornament, so there it takes both signs.
    return seen.isNew ? isFetching && seen.spins : isFetching || seen.spins;
  }

  #isLeaving = () => [...this.#pending].some((request) => request.isNavigationRequest());

  #started = (request: Request) => {
    const url = request.url();
    if (request.isNavigationRequest() && request.frame() === this.#page.mainFrame()) {
      this.navigations++;
      // Chrome may never report the end of what the old page had asked for.
      this.#pending.clear();
      this.#pending.add(request);
    } else if (['xhr', 'fetch'].includes(request.resourceType())) {
      if (isSameSite(url, this.#page.url()) && !this.#polls.has(addressOf({ url }))) this.#pending.add(request);
    }
  };

  #ended = (request: Request) => void this.#pending.delete(request);
}

/** Runs in the page. A spinner is an endless animation that has begun since the commit. */
function inspect(sinceCommitMs: number) {
  const spinners = document
    .getAnimations()
    .filter(({ playState, currentTime }) => playState === 'running' && Number(currentTime) <= sinceCommitMs)
    .filter(({ effect }) => effect?.getTiming().iterations === Number.POSITIVE_INFINITY)
    .map(({ effect }) => (effect as KeyframeEffect).target);
  return {
    isLoading: document.readyState === 'loading',
    isNew: performance.now() < sinceCommitMs,
    spins: [...spinners, ...document.querySelectorAll('[aria-busy=true]')].some((element) =>
      element?.checkVisibility({ opacityProperty: true, visibilityProperty: true }),
    ),
  };
}
