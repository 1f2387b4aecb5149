import { MASK } from '../../plan/settings.ts';
import type { Doubt, FailureCode, StepResult } from '../../plan/step-outcome.ts';
import type { BrowserTarget } from '../../project/chrome/browser-targets.ts';
import { tabMemory } from '../../project/chrome/tab-memory.ts';
import { bestEffort } from '../../project/system/poll.ts';
import { messageOf } from '../../protocol/errors.ts';
import { type StepContext, StepError, type StepRunner } from '../step-runner.ts';
import { type Action, describeAction, parseActions } from './action.ts';
import { BrowserStep } from './browser-step.ts';
import { ScriptError } from './evaluate.ts';
import { closeTab, frontOf, keepDrawing, type OwnTab, ownTab } from './own-tab.ts';
import { placeMemory } from './place-memory.ts';
import { watchPopups } from './popups.ts';
import { describeFailure, type FailedPage, gatherEvidence } from './report-failure.ts';
import { WriteError } from './step-writes.ts';
import { asOnlyDriver } from './tab-driver.ts';
import { UnsentForm } from './unsent-form.ts';

export { closeTab, disconnectBrowsers } from './own-tab.ts';

const LEAVE_MS = 1000;

type BrowserContext = StepContext & { target: BrowserTarget };

export const runBrowser: StepRunner = async (input, given) => {
  const { project, target } = given;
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
  return asOnlyDriver(project, target, () => drive(actions, { ...given, target }));
};

async function drive(actions: Action[], given: BrowserContext): ReturnType<StepRunner> {
  const { target, signal } = given;
  const tab = await ownTab(target, given);
  const form = new UnsentForm(tab, target, given);
  await form.check(actions);
  const log = (text: string) => {
    step.calls.push(text);
    given.log(text);
  };
  const context = { ...given, log };
  const step = new BrowserStep(tab, context);
  let running = true;
  tab.transport.admitInput = (event) => {
    if (!running || signal.aborted) return false;
    step.noteEvent(event);
    return true;
  };
  tab.dialogs.logTo(log);
  const closePopups = watchPopups(tab, log);
  const stopDrawing = keepDrawing(tab);
  let result: StepResult | undefined;
  try {
    await step.run([...takeUpPlace(tab, context, actions), ...actions]);
    const warnings = [...step.warnings, ...step.writes.warnings()];
    await (context.rehearse ? step.discardDraft() : form.note(step.progress()));
    // A popup closes with the gate, so its picture cannot wait.
    if (frontOf(tab) !== tab) await step.camera?.keepAfter();
    rememberPlace(tab, context);
    const onlyRead = !step.committed && !context.rehearse && step.writes.sent.length === 0;
    const value = { url: tab.page.url(), ...step.values };
    const doubts = {
      denial: step.outcome.denial,
      silence: step.outcome.silence,
      unconfirmed: (context.once && step.outcome.isUnconfirmed) || undefined,
    };
    result = {
      value,
      screenshot: step.screenshot,
      warnings,
      ...doubts,
      ...guessesOf(step),
      ...(onlyRead && { onlyRead }),
    };
    return result;
  } catch (error) {
    // Whatever the page does from here on, the failure must still be true of it.
    if (mustEndPage(tab, context, step)) tab.gate.shut();
    const [evidence] = await Promise.all([
      gatherEvidence(tab, context, error),
      step.committed && step.camera?.keepAfter(0),
    ]);
    // Popups are closed first, since handling the failure may close the link to Chrome.
    await Promise.all([tab.gate.closePopups(), closePopups()]);
    throw await fail(tab, context, step, error, evidence);
  } finally {
    running = false;
    tab.dialogs.logTo(undefined);
    try {
      await Promise.all([tab.gate.close(), closePopups()]);
      if (result) {
        // The page comes to rest for its picture while the proof looks.
        context.once?.beginLookAfter?.(result);
        await step.camera?.keepAfter();
      }
    } finally {
      step.work.stop();
      stopDrawing();
    }
  }
}

function guessesOf({ guard }: BrowserStep) {
  return {
    ...(guard?.hasGuessed && { repair: guard.repair }),
    ...(guard?.watch.usage && { usage: guard.watch.usage }),
  };
}

/** A step without `open` goes on where its run left off. If the tab is no longer there, this is the way back. */
function takeUpPlace(tab: OwnTab, context: BrowserContext, actions: Action[]): Action[] {
  const { project, runId, target, log, mask, resumeAt } = context;
  const memory = tabMemory(project, target);
  const left = memory.read();
  memory.write({ targetId: tab.targetId, url: left?.url });
  if (actions[0]?.verb === 'open' || context.logsIn || (left?.settledBy === runId && !resumeAt)) return [];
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
  // After login steps, the step that needed them goes back to where it was.
  if (url.startsWith('chrome-error:') || context.logsIn) return;
  try {
    placeMemory(context, target).write(url);
    tabMemory(project, target).write({ targetId: tab.targetId, url: mask(url), settledBy: runId });
  } catch (error) {
    // What the step did is done, and must not be done again for want of a bookmark.
    log(`Could not note the tab's URL: ${messageOf(error)}`);
  }
}

/** The engine asks to be told before a step acts unless the step is harmless to repeat. */
const isHarmless = ({ aboutToAct, once }: StepContext) => !aboutToAct && !once;

/** A page that has had input may act on it at any later time, by a timer or by trying again. */
const mustEndPage = (tab: OwnTab, context: StepContext, step: BrowserStep) =>
  tab.gate.touched && !context.rehearse && (!isHarmless(context) || step.guard?.hasGuessed === true);

/** Leaves the tab so that nothing of the step can still happen, and words the failure. */
async function fail(
  tab: OwnTab,
  context: BrowserContext,
  step: BrowserStep,
  thrown: unknown,
  evidence: FailedPage,
): Promise<StepError> {
  const { project, target, signal } = context;
  const endsPage = mustEndPage(tab, context, step);
  const lost = tab.link.closed.aborted;
  const error = signal.aborted
    ? signal.reason
    : lost
      ? tab.link.closed.reason
      : thrown instanceof WriteError
        ? thrown
        : (step.login.explain(thrown, step.current) ?? thrown);
  const details = error instanceof StepError ? error.failure : undefined;
  const loggedOut = details?.code === 'login';
  const doubt = context.rehearse ? undefined : doubtOf(step, lost && tab.gate.touched);
  // To wait for a login is to run the step again, which must not follow a write.
  const mayRunAgain = !doubt || (isHarmless(context) && !step.committed);
  // A `once` step has a key to tell whether it acted.
  const mustNotWait = !mayRunAgain && (loggedOut || (details?.code === 'repair' && !context.once));
  const code: FailureCode =
    lost && !signal.aborted ? 'interrupted' : mustNotWait ? 'error' : (details?.code ?? 'error');
  // A step that starts over goes back to where it began, and none goes on from where a guess led.
  if (!lost && !loggedOut && !signal.aborted && !step.guard?.hasGuessed) rememberPlace(tab, context);

  const { current } = step;
  const [sent, warnings] = [step.writes.describe(), step.writes.warnings()];
  const scriptRuns = current?.verb === 'eval' && !lost && !(thrown instanceof ScriptError);
  const draftLeft =
    context.rehearse &&
    !(await step.discardDraft().then(
      () => true,
      () => false,
    ));
  if (endsPage || (step.committed && context.once) || tab.transport.inputPending || scriptRuns || draftLeft) {
    tab.gate.shut();
    await tab.gate.stopScripts();
    await tab.gate.emptyPages();
    await bestEffort(tab.page.goto('about:blank'), LEAVE_MS);
    await tab.gate.close();
    await closeTab(project, target);
  } else if (!evidence.screenshot) {
    // The next step attaches afresh, and replaces the tab if it is frozen.
    tab.link.close();
  }

  const needsLogin =
    `The browser profile "${target.platform}" (${target.profile}) needs login: ${messageOf(error)}. ` +
    `Run \`pawl login ${target.platform}${target.practice ? ' --practice' : ''}\`.`;
  const doing = error instanceof WriteError ? 'Sending' : describeDoing(current);
  const message =
    code === 'login'
      ? needsLogin
      : describeFailure(doing, loggedOut ? needsLogin : error, step.calls, { ...evidence, sent });
  if (code === 'login') step.login.noteRefusal();
  if (code === 'login' && evidence.screenshot) context.log(`Screenshot: ${evidence.screenshot}`);
  const value = { url: evidence.url, ...step.values };
  return new StepError(message, {
    code,
    status: details?.status,
    value,
    screenshot: evidence.screenshot,
    ...guessesOf(step),
    ...(doubt && code !== 'login' && { doubt }),
    ...(thrown instanceof WriteError && step.outcome.isCommitAnswered && { partlyAnswered: true }),
    ...(warnings.length > 0 && { warnings }),
  });
}

const describeDoing = (action?: Action) =>
  action?.position ? `Action ${action.position} (${describeAction(action)})` : 'Going back to the last URL';

/** @param unwatched The link was lost after an input, so the page may have sent anything since. */
function doubtOf(step: BrowserStep, unwatched: boolean): Doubt | undefined {
  if (unwatched) return 'lost';
  return step.writes.doubt() ?? (step.committed ? 'wrote' : undefined);
}
