import type { FailureCode } from '../../plan/step-outcome.ts';
import { tabMemory } from '../../project/browser/tab-memory.ts';
import type { BrowserTarget } from '../../project/browser-targets.ts';
import { messageOf } from '../../protocol/errors.ts';
import { MASK } from '../step/secrets.ts';
import { type StepContext, StepError, type StepRunner } from '../step-runner.ts';
import { type Action, describeAction, parseActions } from './action-schema.ts';
import { BrowserStep } from './browser-step.ts';
import { keepDrawing } from './keep-drawing.ts';
import { closeTab, type OwnTab, ownTab } from './own-tab.ts';
import { placeMemory } from './place-memory.ts';
import { watchPopups } from './popups.ts';
import { describeFailure, gatherEvidence } from './report-failure.ts';

export { closeTab, disconnectBrowsers } from './own-tab.ts';

type BrowserContext = StepContext & { target: BrowserTarget };

export const runBrowser: StepRunner = async (input, given) => {
  const { target, signal } = given;
  if (!target) {
    const advice = 'Give the step or its definition a platform from config/browser-targets.json.';
    throw new StepError(`A browser step needs a browser. ${advice}`, { code: 'permanent' });
  }
  const actions = parseActions(input);
  if (given.rehearse && !actions.some((action) => action.commit)) {
    given.log(
      `Dry run: its commit is skipped, so nothing marks what is safe. Would ${actions.map(describeAction).join(', then ')}.`,
    );
    return { value: { url: null } };
  }
  const tab = await ownTab(target, given);
  const log = (text: string) => {
    step.calls.push(text);
    given.log(text);
  };
  const context = { ...given, target, log };
  const step = new BrowserStep(tab, context);
  let running = true;
  tab.transport.admitInput = () => running && !signal.aborted;
  tab.dialogs.logTo(log);
  const closePopups = watchPopups(tab, log);
  const stopDrawing = keepDrawing(tab);
  try {
    await step.run([...takeUpPlace(tab, context, actions), ...actions]);
    if (context.rehearse) await step.discardDraft();
    rememberPlace(tab, context);
    return { value: { url: tab.page.url(), ...step.values }, screenshot: step.screenshot, warnings: step.warnings };
  } catch (error) {
    // Before the link goes, as it may with a failure.
    await closePopups();
    throw await fail(tab, context, step, error);
  } finally {
    running = false;
    stopDrawing();
    tab.dialogs.logTo(undefined);
    await closePopups();
  }
};

/** A step without `open` goes on where its run left off. If the tab is no longer there, this is the way back. */
function takeUpPlace(tab: OwnTab, context: BrowserContext, actions: Action[]): Action[] {
  const { project, runId, target, log, mask, resumeAt } = context;
  const memory = tabMemory(project, target);
  const left = memory.read();
  memory.write({ targetId: tab.targetId, url: left?.url });
  if (actions[0]?.verb === 'open' || (left?.settledBy === runId && !resumeAt)) return [];
  const url = resumeAt ?? placeMemory(context, target).read() ?? (left?.settledBy ? undefined : left?.url);
  if (!url || url === tab.page.url() || url === mask(tab.page.url())) return [];
  if (url.includes(MASK)) {
    const advice = 'Its secret was not stored, so begin this step with an "open".';
    throw new StepError(`The tab is no longer at ${url}, where the last step left off. ${advice}`, {
      code: 'permanent',
    });
  }
  log(`Going back to ${url}, where the last step left off.`);
  return [{ verb: 'open', position: 0, open: url }];
}

function rememberPlace(tab: OwnTab, context: BrowserContext): void {
  const { project, runId, target, log, mask } = context;
  const url = tab.page.url();
  if (url.startsWith('chrome-error:')) return;
  try {
    placeMemory(context, target).write(url);
    tabMemory(project, target).write({ targetId: tab.targetId, url: mask(url), settledBy: runId });
  } catch (error) {
    // What the step did is done, and must not be done again for want of a bookmark.
    log(`Could not note the tab's URL: ${messageOf(error)}`);
  }
}

/** Leaves the tab so that nothing of the step can still happen, and words the failure. */
async function fail(tab: OwnTab, context: BrowserContext, step: BrowserStep, thrown: unknown): Promise<StepError> {
  const { project, target, signal } = context;
  const evidence = await gatherEvidence(tab, context, thrown);
  const lost = tab.link.closed.aborted;
  const error = signal.aborted
    ? signal.reason
    : lost
      ? tab.link.closed.reason
      : (step.login.explain(thrown, step.current) ?? thrown);
  const details = error instanceof StepError ? error.failure : undefined;
  const loggedOut = details?.code === 'login';
  // To wait for a login is to run the step again, which must not follow a commit.
  const code: FailureCode =
    lost && !signal.aborted ? 'interrupted' : loggedOut && step.committed ? 'error' : (details?.code ?? 'error');
  if (!lost && !loggedOut && !signal.aborted) rememberPlace(tab, context);

  const { current } = step;
  const scriptRuns = current?.verb === 'eval' && !lost && !messageOf(thrown).startsWith('page.evaluate');
  const draftLeft =
    context.rehearse &&
    !(await step.discardDraft().then(
      () => true,
      () => false,
    ));
  if ((step.committed && context.once) || tab.transport.inputPending || scriptRuns || draftLeft) {
    await closeTab(project, target);
  } else if (!evidence.screenshot) {
    // The next step attaches afresh, and replaces the tab if it is frozen.
    tab.link.close();
  }

  const needsLogin =
    `The browser profile "${target.platform}" (${target.profile}) needs login: ${messageOf(error)}. ` +
    `Run \`pawl login ${target.platform}${target.practice ? ' --practice' : ''}\`.`;
  const doing = current?.position
    ? `Action ${current.position} (${describeAction(current)})`
    : 'Going back to the last URL';
  const message =
    code === 'login' ? needsLogin : describeFailure(doing, loggedOut ? needsLogin : error, step.calls, evidence);
  if (code === 'login' && evidence.screenshot) context.log(`Screenshot: ${evidence.screenshot}`);
  const value = { url: evidence.url, ...step.values };
  return new StepError(message, { code, status: details?.status, value, screenshot: evidence.screenshot });
}
