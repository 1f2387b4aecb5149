import { z } from 'zod';
import { isLoggedOutUrl } from '../../project/chrome/login-state.ts';
import { credentialsFor, httpSchema } from '../http/request.ts';
import { fetchPage } from '../http/run-http.ts';
import { asksForPassword, isLoginUrl } from '../login-page.ts';
import { type StepContext, StepError } from '../step-runner.ts';
import { isHtml, type LoadedPage, type Page, shownWords } from './shown-words.ts';

/** A page with a password field and fewer words than this shows nothing else. */
const LOGIN_PAGE_WORDS = 100;

export const proofPageSchema = z.object({
  url: z.url({ protocol: /^https?$/, error: 'A proof needs a whole URL, such as https://example.com/my-posts' }),
  within: z.string().optional(),
  sender: httpSchema.optional(),
});
export type ProofPage = z.output<typeof proofPageSchema>;

/**
 * Loads a proof's page: in the step's browser if it has one, and else with the step's own credentials.
 * @throws StepError unless the answer is that page, or a 404.
 */
export async function look({ url, sender }: ProofPage, render: boolean, context: StepContext): Promise<LoadedPage> {
  const { target } = context;
  const answer: LoadedPage = target
    ? await (await import('./look-in-browser.ts')).lookInBrowser(url, render, target, context)
    : await fetchPage({ url, ...(sender && credentialsFor(url, sender)) }, context);
  const page = answer.rendered ?? answer.served;
  const isKnownLogin = target?.login !== undefined && isLoggedOutUrl(target.login, page.url);
  if (isKnownLogin || isLoginPage(page, url)) {
    throw new StepError(`${url} led to a login page.`, { code: isKnownLogin ? 'login' : 'error' });
  }
  if (answer.status === 404) return { status: 404, served: { ...answer.served, text: '' } };
  if (answer.status >= 300)
    throw new StepError(`${url} answered with HTTP ${answer.status}.`, { status: answer.status });
  return answer;
}

function isLoginPage(page: Page, asked: string): boolean {
  const wasSentOn =
    new URL(page.url).pathname !== new URL(asked).pathname || isLoginUrl(page.url) !== isLoginUrl(asked);
  if (wasSentOn && isLoginUrl(page.url)) return true;
  return isHtml(page) && asksForPassword(page.text) && (wasSentOn || shownWords(page).length < LOGIN_PAGE_WORDS);
}
