import { writeFile } from 'node:fs/promises';
import { stripVTControlCharacters } from 'node:util';
import type { AttachedTab } from '../../project/chrome/attach-tab.ts';
import { screenshotFile, thinScreenshots } from '../../project/folder/screenshots.ts';
import { bestEffort } from '../../project/system/poll.ts';
import { messageOf } from '../../protocol/errors.ts';
import { saveFile } from '../files/replace-file.ts';
import { isLoginUrl } from '../login-page.ts';
import type { StepContext } from '../step-runner.ts';
import { nearestCandidates } from './candidates.ts';
import { NoMatchError } from './find-element.ts';
import { frontOf, type OwnTab } from './own-tab.ts';

const EVIDENCE_MS = 10_000;
const EVIDENCE_ON_ABORT_MS = 1000;
const CALL_LOG_LINES = 20;
const LOGGED_OUT =
  'The tab shows a login page, so the session may have ended. Log in again, or give the browser target a "login".';

export interface FailedPage {
  url: string;
  screenshot?: string;
  candidates?: string[];
  /** The step's writes, and what became of them. */
  sent?: string[];
}

/** Takes a screenshot of a failure and looks for near matches, as far as the page allows in a short time. */
export async function gatherEvidence(own: OwnTab, context: StepContext, error: unknown): Promise<FailedPage> {
  const tab = frontOf(own);
  const url = tab.page.url();
  if (tab.link.closed.aborted) return { url };
  const patienceMs = context.signal.aborted ? EVIDENCE_ON_ABORT_MS : EVIDENCE_MS;
  const [screenshot, candidates] = await Promise.all([
    bestEffort(saveScreenshot(tab, context), patienceMs),
    error instanceof NoMatchError ? bestEffort(nearestCandidates(tab.page, error.target), patienceMs) : undefined,
  ]);
  return { url, screenshot, candidates };
}

/** @param doing What failed, such as `Action 3 (click #post)`. @param calls What the step did before that. */
export function describeFailure(doing: string, error: unknown, calls: string[], evidence: FailedPage): string {
  const [cause = '', playwrightLog = ''] = stripVTControlCharacters(messageOf(error)).split(/\nCall log:\n/);
  const waits = playwrightLog
    .split('\n')
    .map((line) => line.replace(/^\s*(- |\d+ × )?/, ''))
    // What was typed may be a secret, and Playwright abridges it past masking. Nor do cookies belong here.
    .map((line) => line.replace(/ value="[^"]*"?/g, '').replace(/(<textarea[^>]*>).*/, '$1'))
    .filter((line) =>
      /^(waiting for (element|scheduled)|element |<|locator resolved|navigating|did not find)/.test(line),
    );
  const list = (title: string, lines: string[] = []) =>
    lines.length ? [title, ...lines.map((line) => `  - ${line}`)] : [];
  return [
    `${doing} failed: ${cause
      .replace(/^\w+\.\w+: (Error: )?/, '')
      .replace(/\n\s+at .*/g, '')
      .trim()}`,
    ...(error instanceof NoMatchError && isLoginUrl(evidence.url) ? [LOGGED_OUT] : []),
    ...adviceFor(`${cause}\n${playwrightLog}`),
    ...list('Nearest on the page:', evidence.candidates),
    ...list('The page had sent:', evidence.sent?.slice(-CALL_LOG_LINES)),
    ...list('Call log:', [...calls, ...new Set(waits)].slice(-CALL_LOG_LINES)),
    `URL: ${evidence.url}`,
    `Screenshot: ${evidence.screenshot ?? 'none, as the tab did not answer'}`,
  ].join('\n');
}

export async function saveScreenshot(tab: AttachedTab, { project, runId, step }: StepContext): Promise<string> {
  // A navigation that the site never answers would hold up the picture.
  await tab.call('Page.stopLoading').catch(() => {});
  const { data } = (await tab.call('Page.captureScreenshot')) as { data: string };
  const path = screenshotFile(project, runId, step, Date.now());
  await saveFile(path, (draft) => writeFile(draft, data, 'base64'));
  thinScreenshots(project, runId);
  return path;
}

/** The next step, for those failures whose words are Playwright's or Chrome's and give none. */
const ADVICE: [failure: RegExp, advice: string][] = [
  [
    /Unknown key:/,
    'A press takes one key, spelled as in Enter, ArrowDown or Control+a. For text, use "fill" or "type".',
  ],
  [/Download is starting/, 'That address is a file. Use "download" with "saveTo".'],
  [/did not find some options/, 'The list has no option with that value or label. A "snapshot" of it shows them.'],
  [/Element is not an <input>/, 'Target the field itself. For a <select>, use "select".'],
  [/Element is not a <select>/, 'For a list that the page draws itself, click it and then click the option.'],
  [
    /is not a valid selector|while parsing css selector/,
    'To find an element by its words, use {text} or {role, name}. A URL must be whole, with its https://.',
  ],
  [
    /intercepts pointer events(?![\s\S]*(performing|action done))/,
    "Another element covers it: see the call log. Close that first, or click it if it is the control's label.",
  ],
];

const adviceFor = (failure: string): string[] =>
  ADVICE.filter(([pattern]) => pattern.test(failure)).map(([, advice]) => advice);
