import type { Command } from 'commander';
import type { WorkflowStatus } from '../client/index.ts';
import { withClient } from './context.ts';
import { printResult } from './output.ts';
import { colors as c, indent, oneLine, statusWord, table } from './text.ts';
import { statusView } from './views/status.ts';

type Suggestion = [command: string, purpose: string];

const FIRST_STEPS: Suggestion[] = [
  ['pawl init', 'copy the examples here'],
  ['pawl new ID', 'write a workflow of your own'],
  ['pawl new ID --format flow', 'write a Flow, for you or your coding agent to follow'],
  ['pawl doctor', 'check this machine'],
];

/** What `pawl` shows when typed alone: the project as it stands, and what to do next. It writes no file. */
export async function showDashboard(program: Command): Promise<void> {
  const [project, statuses] = await withClient(program, async (pawl) => [pawl.project, await pawl.list()] as const);
  const shown = statuses.filter((status) => !status.hidden || statusWord(status) !== 'idle');
  const counts = {
    broken: statuses.filter(({ broken }) => broken).length,
    running: statuses.flatMap(({ running }) => running).length,
    waiting: statuses.flatMap(({ running }) => running.flatMap(({ inbox }) => inbox)).length,
    unknownEffects: statuses.flatMap(({ unknownEffects }) => unknownEffects).length,
  };
  const next: Suggestion[] = [
    ...(shown.length > 0 ? nextSteps(counts) : FIRST_STEPS),
    ['pawl --help', 'see every command'],
  ];
  printResult(
    program,
    { project, workflows: shown.map(toRow), ...counts, next: next.map(([command]) => command) },
    () =>
      [
        `${c.bold('pawl')} ${c.dim(`in ${oneLine(project)}`)}`,
        shown.length > 0 ? statusView(statuses) : 'There are no workflows here yet.',
        `${c.bold('Next')}\n${indent(table(next.map(([command, purpose]) => [c.cyan(command), purpose])))}`,
      ].join('\n\n'),
  );
}

function nextSteps({ broken, waiting }: { broken: number; waiting: number }): Suggestion[] {
  const steps: (Suggestion | false)[] = [
    waiting > 0 && ['pawl inbox', 'see what waits for you'],
    broken > 0 && ['pawl validate', 'see what is wrong'],
    ['pawl run ID', 'run a workflow'],
    ['pawl show ID', 'read one'],
  ];
  return steps.filter((step) => step !== false);
}

const toRow = (status: WorkflowStatus) => ({ id: status.id, format: status.format, status: statusWord(status) });
