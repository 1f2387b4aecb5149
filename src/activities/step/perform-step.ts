import { createHash, randomUUID } from 'node:crypto';
import { formatDuration } from '../../plan/duration.ts';
import type { ActivityKind } from '../../plan/plan.ts';
import type { StepFailure, StepOutcome } from '../../plan/step-outcome.ts';
import { excessOf } from '../../plan/weigh.ts';
import { findTarget } from '../../project/browser-targets.ts';
import { changeKey } from '../../project/ledger.ts';
import { startPractice } from '../../project/practice.ts';
import type { Project } from '../../project/project.ts';
import { messageOf } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { StepRequest, StepRun } from '../activity-types.ts';
import type { Host } from '../host.ts';
import { Locks } from '../locks.ts';
import { environmentAtHand, stepEnvironment } from '../run-environment.ts';
import { appendToRunLog } from '../run-log.ts';
import { type StepContext, StepError, type StepRunner } from '../step-runner.ts';
import { killPoint } from './kill-point.ts';
import { keepToSites, practiceEnv, practiceTarget } from './practice-step.ts';
import { type Mask, masker, maskValue, resolveEnv } from './secrets.ts';

/** Each is loaded on first use: Playwright alone takes a second. */
const RUNNERS: Record<ActivityKind, () => Promise<StepRunner>> = {
  exec: async () => (await import('../process/run-exec.ts')).runExec,
  shell: async () => (await import('../process/run-shell.ts')).runShell,
  executor: async () => (await import('../process/run-executor.ts')).runExecutor,
  raymond: async () => (await import('../raymond/run-raymond.ts')).runRaymond,
  http: async () => (await import('../http/run-http.ts')).runHttp,
  browser: async () => (await import('../browser/run-browser.ts')).runBrowser,
  llm: async () => (await import('../llm/run-llm.ts')).runLlm,
  agent: async () => (await import('../agent/run-turn.ts')).runTurn,
  tool: async () => (await import('../agent/run-tool.ts')).runTool,
  claude: async () => (await import('../claude/run-claude.ts')).runClaude,
  read: async () => (await import('../files/run-read.ts')).runRead,
  write: async () => (await import('../files/run-write.ts')).runWrite,
  use: async () => (await import('../plugins/run-use.ts')).runUse,
  pipeline: async () => (await import('../pipeline/run-pipeline.ts')).runPipeline,
};
export const ACTIVITY_KINDS = Object.keys(RUNNERS);

/** Node's timers overflow beyond this, about 24 days. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A terminated run's step goes on for a moment after its lease has passed to the next. */
const profiles = new Locks();

/** Runs one step with its secrets filled in, and yields how it went with them masked. It never rejects. */
export async function performStep(host: Host, request: StepRequest, stop: AbortSignal): Promise<StepOutcome> {
  const { project } = host;
  const { run, label: step, platform } = request;
  let mask = (text: string) => text;
  let outcome: StepOutcome;
  killPoint(host, request, 'before');
  try {
    const { env: realEnv, cwd } = await stepEnvironment(project, request);
    const sites = run.realm === undefined ? undefined : (await startPractice(project)).sites;
    const env = sites ? practiceEnv(realEnv, sites) : realEnv;
    mask = masker(realEnv, request.env, request.secrets);
    const input = resolveEnv(request.input, request.env, env);
    if (sites) keepToSites(request.activity, input, sites);
    const target = platform === undefined ? undefined : await targetOf(project, run, platform, env);
    const runner = await RUNNERS[request.activity]();
    const log: StepContext['log'] = (text, event = 'output') =>
      appendToRunLog(project, run.runId, [{ time: new Date().toISOString(), event, step, text: mask(text) }]);
    const { visit, rehearse, resumeAt, needsPrice } = request;
    const context = {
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
    };
    const perform = () =>
      withinTimeout(request.timeoutMs, stop, (signal) =>
        runner(input, { ...context, signal, once: onceOf(host, request, signal) }),
      );
    const result = await (target ? profiles.hold(target.profile, perform) : perform());
    // A step's value may hold what it read twice, as text and as JSON.
    const excess = excessOf(result.value, 2 * LIMITS.valueBytes);
    if (excess) throw new StepError(`Its value ${excess}. Have it write a file instead.`, { code: 'permanent' });
    outcome = { result };
  } catch (error) {
    outcome = { failure: failureOf(error) };
  }
  killPoint(host, request, 'after', 'failure' in outcome || undefined);
  return masked(outcome, mask);
}

function masked(outcome: StepOutcome, mask: Mask): StepOutcome {
  if ('result' in outcome) {
    const { value, warnings } = outcome.result;
    return { result: { ...outcome.result, value: maskValue(value, mask), warnings: warnings?.map(mask) } };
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
  const { closeTab } = await import('../browser/run-browser.ts');
  return profiles.hold(target.profile, () => closeTab(project, target, { patient: true }));
}

async function targetOf(project: Project, run: StepRun, platform: string, env: Record<string, string>) {
  const real = findTarget(project, platform, env);
  return run.realm === undefined ? real : practiceTarget(project, real, env);
}

async function withinTimeout<T>(ms: number, stop: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  stop.throwIfAborted();
  const ended = new AbortController();
  stop.addEventListener('abort', () => ended.abort(stop.reason));
  const timer = setTimeout(
    () => ended.abort(new Error(`It timed out after ${formatDuration(ms)}. If it needs longer, raise its "timeout".`)),
    Math.min(ms, LONGEST_TIMER_MS),
  );
  try {
    return await work(ended.signal);
  } finally {
    clearTimeout(timer);
  }
}

function onceOf(host: Host, request: StepRequest, signal: AbortSignal): StepContext['once'] {
  if (!request.once) return undefined;
  const { ref, token, generation } = request.once;
  const identity = JSON.stringify([ref.store, ref.key, ref.path ?? null, generation]);
  return {
    key: createHash('sha256').update(identity).digest('hex').slice(0, 32),
    async intend() {
      signal.throwIfAborted();
      const by = randomUUID();
      const entry = await changeKey(host.temporal, ref, { kind: 'intend', token, by }).catch((cause: unknown) => {
        throw new StepError(
          `Its intent could not be recorded: ${messageOf(cause)}`,
          { code: 'interrupted' },
          { cause },
        );
      });
      if (entry.state !== 'intent' || entry.by !== by) {
        throw new StepError('It no longer holds its key.', { code: 'interrupted' });
      }
      killPoint(host, request, 'intent');
    },
  };
}

function failureOf(error: unknown): StepFailure {
  return error instanceof StepError ? error.failure : { code: 'error', message: messageOf(error) };
}
