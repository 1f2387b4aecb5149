import type { Page, Request, Response } from 'playwright-core';
import { StepError } from '../step-runner.ts';
import type { RunningAction } from './running-action.ts';

/** The page's requests for data from now until the action ends. They tell "still loading" from "nothing more". */
export function watchTraffic({ page, signal }: RunningAction) {
  const pending = new Set<Request>();
  let lastActivity = performance.now();
  let document: Response | undefined;

  const started = (request: Request) => {
    if (['document', 'xhr', 'fetch'].includes(request.resourceType())) pending.add(request);
  };
  const ended = (request: Request) => {
    if (pending.delete(request)) lastActivity = performance.now();
  };
  const answered = (response: Response) => {
    if (response.request().isNavigationRequest() && response.frame() === page.mainFrame()) document = response;
  };
  page.on('request', started).on('requestfinished', ended).on('requestfailed', ended).on('response', answered);
  signal.addEventListener('abort', () => {
    page.off('request', started).off('requestfinished', ended).off('requestfailed', ended).off('response', answered);
  });

  return {
    /** Forgets what is under way, such as a long poll, and counts quiet from now. */
    restart() {
      pending.clear();
      lastActivity = performance.now();
    },
    quietFor: (ms: number) => pending.size === 0 && performance.now() - lastActivity >= ms,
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
