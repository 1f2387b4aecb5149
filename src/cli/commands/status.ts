import type { Command } from 'commander';
import type { WorkflowStatus } from '../../client/index.ts';
import { clientAction, optionalWorkflowOf, withClient, workflowCommand, workflowOf } from '../context.ts';
import { insistsOnJson, printJson, printResult, printText } from '../output.ts';
import { plain, statusWord } from '../text.ts';
import { historyView } from '../views/record.ts';
import { oneStatusView, statusView, workflowList } from '../views/status.ts';

export function registerList(program: Command): void {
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

export function registerStatus(program: Command): void {
  const command = workflowCommand(program, 'status').description('show what runs, what waits and what needs attention');
  clientAction(command, async (pawl) => {
    const workflow = optionalWorkflowOf(command);
    if (workflow !== undefined) {
      const status = await pawl.status(workflow);
      return printResult(command, status, () => oneStatusView(status));
    }
    const all = await pawl.list();
    printResult(command, Object.fromEntries(all.map((status) => [status.id, status])), () => statusView(all));
  });
}

export function registerHistory(program: Command): void {
  const command = workflowCommand(program, 'history').description("show a workflow's last 30 runs");
  command.action(async () => {
    const records = await withClient(command, (pawl) => pawl.history(workflowOf(command)));
    printResult(command, records, () => (records.length > 0 ? historyView(records) : 'No run has ended yet.'));
  });
}

export function registerSummary(program: Command): void {
  const command = program.command('summary').description("print a compact overview for an agent's context");
  command.action(async () => {
    const summary = await withClient(command, (pawl) => pawl.summary());
    if (insistsOnJson(command)) printJson({ summary });
    else printText(plain(summary));
  });
}
