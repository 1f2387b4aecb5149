import { z } from 'zod';
import type { ValueMap } from '../client/index.ts';
import { refuseOutsider, refuseWayRound } from './guards.ts';
import { runState, waitSeconds } from './runs.ts';
import { nameArgument, tool, valueArgument } from './tool.ts';

const start = tool('pawl_start', {
  description:
    'Start a workflow, which may have real effects such as posting. The run goes on in the background: follow it ' +
    'with pawl_status. For a Flow whose steps you are to carry out, use flow_start_workflow.',
  effect: 'acts',
  input: {
    workflow: nameArgument('An id from pawl_list.'),
    config: z.record(z.string(), z.unknown()).optional().describe('Merged over the config that pawl_status shows.'),
    input: valueArgument("The run's input.").optional(),
    // The key becomes part of the run's id, by which the other tools must be able to name the run.
    key: nameArgument('Makes a retry harmless: the same key joins the same run.').optional(),
    dryRun: z.boolean().optional().describe('Change nothing, and log what would have been done.'),
    practice: z.boolean().optional().describe('Run against local stand-ins for the sites and the model.'),
    budgetUsd: z.number().min(0).optional().describe('End as partial once models have cost this much.'),
    waitSeconds,
  },
  async run({ workflow, config, budgetUsd, waitSeconds, ...rest }, context) {
    const { pawl, project, signal } = context;
    const options = { ...rest, config: config as ValueMap | undefined };
    refuseOutsider(project, workflow);
    await refuseWayRound(context, workflow, options);
    const budget = budgetUsd === undefined ? undefined : { usd: budgetUsd };
    const started = await context.start(workflow, { ...options, budget, cwd: project.root });
    return waitSeconds ? { ...started, ...(await runState(pawl, started.runId, signal, waitSeconds)) } : started;
  },
});

const stop = tool('pawl_stop', {
  description:
    "Given a run's id or a Flow session's id, end that run at its next checkpoint. Given a workflow's id, end all " +
    'its runs and refuse new ones until the user types `pawl reset ID`.',
  effect: 'acts',
  input: {
    name: nameArgument("A run's id or a workflow's id."),
    now: z.boolean().optional().describe('Kill running steps at once, which may leave an effect unknown.'),
  },
  async run({ name, now }, { pawl, project }) {
    refuseOutsider(project, name);
    const named = await pawl.identify(name);
    if (named.kind === 'workflow') return { ...(await pawl.stop(name, { now })), status: 'stopped' };
    await pawl.stopRun(named.runId, { now });
    return { id: named.id, runId: named.runId, stopping: [named.runId] };
  },
});

const signal = tool('pawl_signal', {
  description: "Send a signal to a run's `wait` step, which lets the run go on. It settles no inbox item.",
  effect: 'acts',
  input: {
    runId: nameArgument("The run's id."),
    name: z.string().describe('The name in the `wait` step.'),
    payload: valueArgument("The step's value.").optional(),
  },
  async run({ runId, name, payload }, { pawl }) {
    await pawl.signal(runId, name, payload);
    return { runId, signal: name };
  },
});

export const RUN_TOOLS = [start, stop, signal];
