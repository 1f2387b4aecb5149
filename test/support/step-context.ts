import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { type StepContext, StepError } from '../../src/activities/step-runner.ts';
import type { StepFailure } from '../../src/plan/step-outcome.ts';
import { projectAt } from '../../src/project/folder/project.ts';

/** A context for calling a runner from a test, in a fresh project that is removed afterwards. `logged` is its log. */
export function stepContext(overrides: Partial<StepContext> = {}): StepContext & { logged: string[] } {
  const project = overrides.project ?? projectAt(temporaryFolder(), '.pawl');
  const logged: string[] = [];
  return {
    project,
    runId: 'test/run',
    step: 'step',
    visit: 'test/run/step',
    cwd: project.root,
    env: { PATH: '/usr/bin:/bin', HOME: project.root },
    signal: new AbortController().signal,
    log: (text) => logged.push(text),
    mask: (text) => text,
    rehearse: false,
    logged,
    ...overrides,
  };
}

/** The failure of a step that must throw a StepError. */
export async function failureOf(step: Promise<unknown>): Promise<StepFailure> {
  const outcome = await step.catch((error) => error);
  if (outcome instanceof StepError) return outcome.failure;
  throw outcome instanceof Error ? outcome : new Error(`The step did not fail: ${JSON.stringify(outcome)}`);
}

function temporaryFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'pawl-step-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
