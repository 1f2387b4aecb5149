import { z } from 'zod';
import type { LogEntry, Pawl, RunRecord, WorkflowStatus } from '../client/index.ts';
import { latestRun } from '../client/latest-run.ts';
import { clip } from '../protocol/clip.ts';
import { refuseOutsider } from './guards.ts';
import { runState, waitSeconds } from './runs.ts';
import { nameArgument, tool } from './tool.ts';

const RECENT_RUNS = 5;
const MAX_ERROR_LENGTH = 300;

const list = tool('pawl_list', {
  description: "List the project's workflows, of every format, each with its state and its last run.",
  effect: 'reads',
  input: {},
  run: async (_, { pawl }) => ({ workflows: (await pawl.list()).filter(({ hidden }) => !hidden).map(overview) }),
});

const summary = tool('pawl_summary', {
  description: 'A short Markdown overview: what needs attention first, then a line for each workflow.',
  effect: 'reads',
  input: {},
  run: (_, { pawl }) => pawl.summary(),
});

const status = tool('pawl_status', {
  description:
    "For a run's id: its progress, or once it has ended its record (status success, partial or failed, and output). " +
    "For a workflow's id: its config, open runs, recent runs and unknown effects.",
  effect: 'reads',
  input: { name: nameArgument("A workflow's id or a run's id."), waitSeconds },
  async run({ name, waitSeconds }, { pawl, project, signal }) {
    refuseOutsider(project, name);
    const named = await pawl.identify(name);
    return named.kind === 'run' ? runState(pawl, named.runId, signal, waitSeconds) : details(pawl, named.id);
  },
});

const logs = tool('pawl_logs', {
  description: "A page of a run's log: by default its last 50 entries.",
  effect: 'reads',
  input: {
    name: nameArgument("A run's id, or a workflow's id for its latest run."),
    offset: z.int().min(0).optional().describe('The first entry to show, counted from 0.'),
    limit: z.int().min(1).max(100).default(50),
  },
  async run({ name, offset, limit }, { pawl, project }) {
    refuseOutsider(project, name);
    const runId = await latestRun(pawl, name);
    const entries: LogEntry[] = [];
    let total = 0;
    for await (const entry of pawl.logs(runId)) {
      if (offset === undefined || (total >= offset && total < offset + limit)) entries.push(entry);
      if (entries.length > limit) entries.shift();
      total++;
    }
    return { runId, total, offset: offset ?? total - entries.length, entries };
  },
});

export const LOOK_TOOLS = [list, summary, status, logs];

function overview({ id, name, description, schedule, webhook, files, broken, state, running }: WorkflowStatus) {
  return {
    id,
    name: name === id ? undefined : name,
    description,
    schedule,
    webhook,
    files,
    broken: broken || undefined,
    status: state.status,
    openRuns: running.length,
    lastRun: state.lastRun && outcome(state.lastRun),
  };
}

async function details(pawl: Pawl, id: string) {
  const status = await pawl.status(id);
  const { file, problems, running, browsers, unknownEffects, state } = status;
  const config = file === null ? null : (await pawl.definition(id)).config;
  const recentRuns = state.history.slice(-RECENT_RUNS).map(outcome);
  return { ...overview(status), file, config, problems, running, browsers, unknownEffects, recentRuns };
}

function outcome({ runId, status, reason, error, finishedAt, dryRun, practice }: RunRecord) {
  return { runId, status, reason, error: error && clip(error, MAX_ERROR_LENGTH), finishedAt, dryRun, practice };
}
