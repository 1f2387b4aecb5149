import type { Command } from 'commander';
import type { WorkflowStatus } from '../../client/index.ts';
import { printResult } from '../output.ts';
import { workflowList } from '../views/status.ts';
import { statusWord } from '../views/words.ts';
import { withClient } from '../with-client.ts';

export function register(program: Command): void {
  const command = program
    .command('list')
    .description("list the project's workflows")
    .option('--all', 'hidden ones too');
  command.action(async ({ all }: { all?: true }) => {
    const shown = (await withClient(command, (pawl) => pawl.list())).filter(({ hidden }) => all || !hidden);
    printResult(command, shown.map(toRow), () => workflowList(shown));
  });
}

function toRow(workflow: WorkflowStatus) {
  const { id, name, description, schedule = null, file, state, broken, problems } = workflow;
  return {
    id,
    name,
    description,
    schedule,
    status: statusWord(workflow),
    runCount: state.runCount,
    lastRun: state.lastRun?.finishedAt ?? 'never',
    lastResult: state.lastRun?.status ?? '-',
    ...(state.lastRun?.dryRun && { dryRun: true }),
    ...(state.lastRun?.practice && { practice: true }),
    nextRunAt: workflow.nextRunAt,
    file,
    shipped: workflow.shipped,
    ...(broken && { problems }),
  };
}
