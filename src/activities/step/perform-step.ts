import { formatDuration } from '../../plan/duration.ts';
import type { Doubt, StepFailure, StepOutcome } from '../../plan/step-outcome.ts';
import { excessOf } from '../../plan/weigh.ts';
import { findTarget } from '../../project/chrome/browser-targets.ts';
import { type Mask, masker, maskValue } from '../../project/folder/mask.ts';
import type { Project } from '../../project/folder/project.ts';
import { startPractice } from '../../project/supervisor/practice.ts';
import { sightingsBeside } from '../../project/temporal/ledger.ts';
import type { StepRequest, StepRun } from '../../protocol/activity-types.ts';
import { messageOf } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { ValueMap } from '../../protocol/value.ts';
import type { Host } from '../host.ts';
import { Locks } from '../locks.ts';
import { environmentAtHand, stepEnvironment } from '../run-environment.ts';
import { appendToRunLog } from '../run-log.ts';
import { LONGEST_TIMER_MS, type StepContext, StepError } from '../step-runner.ts';
import { onceOf } from './intent.ts';
import { killPoint } from './kill-point.ts';
import { keepToSites, practiceEnv, practiceTarget } from './practice-step.ts';
import { resolveEnv } from './resolve-env.ts';
import { STEP_KINDS } from './step-kinds.ts';

/** Each browser profile runs one step at a time: a terminated run's step goes on briefly after losing its lease. */
const profiles = new Locks();

/**
 * Runs one step with its secrets filled in, and yields how it went with them masked. It never rejects.
 *
 * @param getLeave Is awaited when the runner is about to act, and rejects if it may not.
 */
export async function performStep(
  host: Host,
  request: StepRequest,
  stop: AbortSignal,
  getLeave?: () => Promise<void>,
): Promise<StepOutcome> {
  const { project } = host;
  const { run, label: step, platform } = request;
  let mask = (text: string) => text;
  let outcome: StepOutcome;
  /** The step's signal, from the moment at which it may act. */
  let acting: AbortSignal | undefined;
  killPoint(host, request, 'before');
  try {
    const { env: realEnv, cwd } = await stepEnvironment(project, request);
    const sites = run.realm === undefined ? undefined : (await startPractice(project)).sites;
    const env = sites ? practiceEnv(realEnv, sites) : realEnv;
    mask = masker(realEnv, request.env, request.secrets);
    const input = resolveEnv(request.input, request.env, env);
    const written = request.once?.proof;
    const proofRequest = written && { ...(resolveEnv(written, request.env, env) as ValueMap), texts: written.texts };
    if (sites) keepToSites(request.activity, input, sites);
    if (sites && proofRequest) keepToSites('proof', proofRequest, sites);
    const target = platform === undefined ? undefined : await targetOf(project, run, platform, env);
    const runner = await STEP_KINDS[request.activity].load();
    const log: StepContext['log'] = (text, event = 'output') =>
      appendToRunLog(project, run.runId, [{ time: new Date().toISOString(), event, step, text: mask(text) }]);
    const { visit, rehearse, resumeAt, needsPrice, logsIn, repairs, onlyReads, planVersion = 1 } = request;
    const context: StepContext = {
      project,
      runId: run.runId,
      step,
      visit,
      cwd,
      env,
      log,
      mask,
      target,
      rehearse,
      resumeAt,
      needsPrice,
      planVersion,
      logsIn,
      onlyReads,
      repairs,
      signal: stop,
      sightingsBeside: (key, since) => sightingsBeside(host.temporal, key, since),
    };
    const proof = proofRequest
      ? new (await import('../proof/step-proof.ts')).StepProof(request, proofRequest, context)
      : undefined;
    const attempt = () =>
      withinTimeout(request.timeoutMs, stop, (signal) => {
        let leave: Promise<void> | undefined;
        const aboutToAct = async () => {
          signal.throwIfAborted();
          leave ??= getLeave?.();
          await leave;
          acting = signal;
        };
        if (!getLeave) acting = signal;
        return runner(input, {
          ...context,
          signal,
          once: onceOf(host, request, signal, proof),
          aboutToAct: getLeave && aboutToAct,
        });
      });
    const perform = async () => {
      // Only a browser step has work ahead of its intent. For the others, the look costs none of their timeout.
      if (request.activity !== 'browser') await proof?.lookAhead();
      return proof ? proof.lookAfter(await attempt()) : attempt();
    };
    const result = await (target ? profiles.hold(target.profile, perform) : perform());
    // A step's value may hold what it read twice, as text and as JSON.
    const excess = excessOf(result.value, 2 * LIMITS.valueBytes);
    if (excess) throw new StepError(`Its value ${excess}. Have it write a file instead.`, { code: 'permanent' });
    outcome = { result };
  } catch (error) {
    const failure = failureOf(error);
    outcome = { failure: { ...failure, doubt: request.repeat === 'never' ? doubtAbout(failure, acting) : undefined } };
  }
  killPoint(host, request, 'after', 'failure' in outcome || undefined);
  return masked(outcome, mask);
}

function masked(outcome: StepOutcome, mask: Mask): StepOutcome {
  if ('result' in outcome) {
    const { value, warnings, denial, looks } = outcome.result;
    const after = looks?.after && { ...looks.after, url: mask(looks.after.url) };
    const hidden = {
      value: maskValue(value, mask),
      denial: denial && mask(denial),
      looks: looks && { ...looks, after },
    };
    return { result: { ...outcome.result, ...hidden, warnings: warnings?.map(mask) } };
  }
  const { message, value, output, warnings } = outcome.failure;
  const hidden = {
    message: mask(message),
    value: value && maskValue(value, mask),
    output: output && maskValue(output, mask),
  };
  return { failure: { ...outcome.failure, ...hidden, warnings: warnings?.map(mask) } };
}

/** Ends whatever an unclear attempt may still be doing in the browser. False if that could not be made sure of. */
export async function closeStepTab({ project }: Host, run: StepRun, platform: string): Promise<boolean> {
  const target = await targetOf(project, run, platform, (await environmentAtHand(project, run)).env);
  const { closeLatestTab } = await import('../browser/tab-driver.ts');
  return profiles.hold(target.profile, () => closeLatestTab(project, target, { patient: true }));
}

async function targetOf(project: Project, run: StepRun, platform: string, env: Record<string, string>) {
  const real = findTarget(project, platform, env);
  return run.realm === undefined ? real : practiceTarget(project, real, env);
}

async function withinTimeout<T>(ms: number, stop: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  stop.throwIfAborted();
  const ended = new AbortController();
  stop.addEventListener('abort', () => ended.abort(stop.reason));
  const timer = setTimeout(() => ended.abort(new TimeUp(ms)), Math.min(ms, LONGEST_TIMER_MS));
  try {
    return await work(ended.signal);
  } finally {
    clearTimeout(timer);
  }
}

function failureOf(error: unknown): StepFailure {
  return error instanceof StepError ? error.failure : { code: 'error', message: messageOf(error) };
}

/** A step that was stopped or timed out after it began to act is in doubt, whatever its runner reported. */
function doubtAbout({ code, doubt }: StepFailure, acting: AbortSignal | undefined): Doubt | undefined {
  if (!acting?.aborted || code === 'unsent') return doubt;
  return acting.reason instanceof TimeUp ? 'timeout' : 'lost';
}

class TimeUp extends Error {
  constructor(ms: number) {
    super(`It timed out after ${formatDuration(ms)}. If it needs longer, raise its "timeout".`);
  }
}
