import type { Page, Request, Response } from 'playwright-core';
import { isSameSite } from '../../project/chrome/same-site.ts';
import { StepError } from '../step-runner.ts';
import type { RunningAction } from './running-action.ts';

type Refusal = { message: string; status?: number };

const addressOf = (request: Request) => request.url().replace(/[?#].*/, '');

/** The page's requests for data from now until the action ends. They tell "still loading" from "nothing more". */
export function watchTraffic({ page, signal }: RunningAction) {
  const pending = new Set<Request>();
  let lastActivity = performance.now();
  let document: Response | undefined;
  /** The addresses that have answered well, those whose latest answer was an error, and those that the page does without. */
  const [working, refusals, needless] = [new Set<string>(), new Map<string, Refusal>(), new Set<string>()];

  const started = (request: Request) => {
    if (['document', 'xhr', 'fetch'].includes(request.resourceType())) pending.add(request);
  };
  const ended = (request: Request) => {
    if (pending.delete(request)) lastActivity = performance.now();
  };
  const failed = (request: Request) => {
    const error = request.failure()?.errorText ?? '';
    if (!/ABORTED|BLOCKED/.test(error)) noteOutcome(request, { message: `${addressOf(request)} failed (${error}).` });
    ended(request);
  };
  const noteOutcome = (request: Request, refusal?: Refusal) => {
    if (!['xhr', 'fetch'].includes(request.resourceType())) return;
    const address = addressOf(request);
    if (!refusal) working.add(address);
    if (!refusal) refusals.delete(address);
    else if (working.has(address) || isSameSite(address, page.url())) refusals.set(address, refusal);
  };
  const answered = (response: Response) => {
    const status = response.status();
    // Many a list ends with a 404 for the page after its last.
    const isRefusal = status >= 400 && status !== 404;
    noteOutcome(response.request(), isRefusal ? { message: statusError(response).message, status } : undefined);
    if (response.request().isNavigationRequest() && response.frame() === page.mainFrame()) document = response;
  };
  page.on('request', started).on('requestfinished', ended).on('requestfailed', failed).on('response', answered);
  signal.addEventListener('abort', () => {
    page.off('request', started).off('requestfinished', ended).off('requestfailed', failed).off('response', answered);
  });

  return {
    /** Forgets what is under way, such as a long poll, and counts quiet from now. */
    restart() {
      pending.clear();
      lastActivity = performance.now();
    },
    quietFor: (ms: number) => pending.size === 0 && performance.now() - lastActivity >= ms,
    /** The page has shown more, so it does not depend on an address that has only ever failed. */
    noteProgress() {
      for (const address of refusals.keys()) if (!working.has(address)) needless.add(address);
    },
    /** A request for data that failed, and has not worked since. */
    refusal: () => [...refusals].find(([address]) => !needless.has(address))?.[1],
    /** The answer to the tab's latest navigation. */
    document: () => document,
    throwOnErrorPage() {
      if (document && document.status() >= 400) throw statusError(document);
    },
  };
}

/** Tells of error pages and of failed sends, which would else pass for a wrong selector. Yields what ends it. */
export function noteRefusals(page: Page, note: (text: string) => void): () => void {
  const answered = (response: Response) => {
    const request = response.request();
    if (response.status() < 400 || (request.method() === 'GET' && !request.isNavigationRequest())) return;
    note(`${request.method()} ${statusError(response).message}`);
  };
  page.on('response', answered);
  return () => page.off('response', answered);
}

export function statusError(response: { status(): number; url(): string }): StepError {
  return new StepError(`${response.url()} answered with HTTP ${response.status()}.`, { status: response.status() });
}
