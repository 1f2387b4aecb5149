import { vi } from 'vitest';
import { performStep } from '../../src/activities/step/perform-step.ts';
import { recordOf } from '../../src/plan/machine/ending.ts';
import * as engine from '../../src/plan/machine/machine.ts';
import { findDefinition, loadPlan } from '../../src/project/catalog/catalog.ts';
import type { Project } from '../../src/project/folder/project.ts';

const environments = vi.hoisted(() => new Map<string, Record<string, string>>());
// A run sees the environment that its test gives it, and never a developer's model settings.
vi.mock('../../src/activities/run-environment.ts', () => ({
  stepEnvironment: async (project, { run: { runId } }) => ({ env: environments.get(runId), cwd: project.root }),
}));

/**
 * Runs one of a project's workflows with the real runners but without Temporal, so with no ledger. Timers pass in no
 * time. `history` is all that Temporal would have stored: the plan, and each step's request and outcome.
 */
export async function runInProcess(project: Project, name: string, { config = {}, env = {}, ...given }: any = {}) {
  const plan = loadPlan(project, findDefinition(project, name));
  const runId = `${plan.id}/${environments.size + 1}`;
  environments.set(runId, { PATH: '/usr/bin:/bin', ...env });
  const run = { runId, chain: runId };
  let now = Date.now();
  const facts = { startedAt: new Date(now).toISOString(), dryRun: false, input: null, previous: null };
  const machine = engine.startMachine(plan, { ...run, ...facts, budget: plan.budget ?? {}, ...given }, config);
  const history: unknown[] = [plan];
  const steps: string[] = [];

  async function perform(pending) {
    const request = { ...pending.task.call, run, env: plan.env, secrets: plan.secrets };
    steps.push(request.label);
    const outcome = JSON.stringify(await performStep({ project } as any, request, new AbortController().signal));
    history.push(request, outcome);
    engine.replyTo(machine, pending, { kind: 'step', outcome: JSON.parse(outcome) });
  }

  for (engine.advance(machine, now); !engine.isOver(machine); engine.advance(machine, now)) {
    const pending = engine.tasks(machine);
    if (pending.length === 0) now = engine.nextWake(machine);
    if (now === Number.POSITIVE_INFINITY) throw new Error('The run waits for something from outside.');
    await Promise.all(pending.map(perform));
  }
  return { ...recordOf(machine), steps, history: JSON.stringify(history) } as any;
}
