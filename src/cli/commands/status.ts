import { readFileSync } from 'node:fs';
import type { Command } from 'commander';
import { decodeAnyText } from '../../client/definitions/saved-text.ts';
import type { DefinitionDetails, FlowComponent, FlowInfo, LogEntry, Pawl, WorkflowStatus } from '../../client/index.ts';
import { latestRun } from '../../client/latest-run.ts';
import { traitsOf } from '../../protocol/format-traits.ts';
import {
  clientAction,
  optionalWorkflowOf,
  projectOf,
  withClient,
  withQuickClient,
  workflowCommand,
  workflowOf,
} from '../context.ts';
import { insistsOnJson, printJson, printResult, printText, toJson, wantsJson } from '../output.ts';
import { colors as c, colors, indent, oneLine, plain, shortPath, statusWord, table, tinted } from '../text.ts';
import { itemWithCommand } from '../views/inbox.ts';
import { mermaidView } from '../views/mermaid.ts';
import { activeLines, logLine } from '../views/progress.ts';
import { historyView, recordView } from '../views/record.ts';
import { oneStatusView, statusView, workflowList } from '../views/status.ts';

export function registerList(program: Command): void {
  const command = program
    .command('list')
    .description("list the project's workflows")
    .option('--all', 'hidden ones too');
  command.action(async ({ all }: { all?: true }) => {
    const shown = (await withQuickClient(command, (pawl) => pawl.list())).filter(({ hidden }) => all || !hidden);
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
    webhook: workflow.webhook,
    files: workflow.files,
    file,
    shipped: workflow.shipped,
    ...(broken && { problems }),
  };
}

export function registerStatus(program: Command): void {
  const command = workflowCommand(program, 'status').description('show what runs, what waits and what needs attention');
  command.action(() =>
    withQuickClient(command, async (pawl) => {
      const workflow = optionalWorkflowOf(command);
      if (workflow !== undefined) {
        const status = await pawl.status(workflow);
        return printResult(command, status, () => oneStatusView(status));
      }
      const all = await pawl.list();
      printResult(command, Object.fromEntries(all.map((status) => [status.id, status])), () => statusView(all));
    }),
  );
}

const NO_HISTORY = 'No run has ended yet, other than scheduled ones that found nothing new.';

export function registerHistory(program: Command): void {
  const command = workflowCommand(program, 'history').description("show a workflow's last 30 runs");
  command.action(async () => {
    const records = await withQuickClient(command, (pawl) => pawl.history(workflowOf(command)));
    printResult(command, records, () => (records.length > 0 ? historyView(records) : NO_HISTORY));
  });
}

export function registerSummary(program: Command): void {
  const command = program.command('summary').description("print a compact overview for an agent's context");
  command.action(async () => {
    const summary = await withQuickClient(command, (pawl) => pawl.summary());
    if (insistsOnJson(command)) printJson({ summary });
    else printText(plain(summary));
  });
}

export function registerShow(program: Command): void {
  const command = workflowCommand(program, 'show', 'a workflow or a run id').description('show a definition or a run');
  clientAction(command, async (pawl) => {
    const name = workflowOf(command);
    const named = await pawl.identify(name);
    if (named.kind === 'run') return showRun(command, pawl, named.runId);
    const details = await pawl.definition(name);
    const body = traitsOf(details.format).hasComponents ? await flowView(command, details.file) : undefined;
    printResult(command, details, () => definitionView(details, body));
  });
}

async function showRun(command: Command, pawl: Pawl, runId: string): Promise<void> {
  const progress = await pawl.progress(runId);
  const { status, stepsCompleted, stepsTotal, active, inbox } = progress;
  if (status === 'success' || status === 'partial' || status === 'failed') {
    const record = await pawl.wait(runId);
    const { refusal } = status === 'failed' && !record.dryRun ? await pawl.forecastRetry(runId) : {};
    return printResult(command, record, () => recordView(record, refusal));
  }
  printResult(command, progress, () =>
    [
      `${colors.bold(oneLine(runId))}: ${tinted(status)}, ${stepsCompleted}/${stepsTotal} steps`,
      ...activeLines(active).map((line) => indent(line)),
      ...inbox.map((item) => `\n${itemWithCommand(item)}`),
    ].join('\n'),
  );
}

/** A Flow's components as a table; undefined if none can be read, since the file's text then says more. */
async function flowView(command: Command, file: string): Promise<string | undefined> {
  const { flowAt } = await import('../../client/flows/flow-files.ts');
  const flow = flowAt(projectOf(command), file);
  return flow.document.components.length > 0 ? componentTable(flow) : undefined;
}

function definitionView({ file, config, problems }: DefinitionDetails, body?: string): string {
  const configured = config && Object.keys(config).length > 0;
  return [
    `${colors.bold(shortPath(file))}\n${body ?? plain(decodeAnyText(readFileSync(file))).trimEnd()}`,
    ...(configured ? [`${colors.bold('Config in force')}\n${plain(JSON.stringify(config, null, 2))}`] : []),
    ...problems.map(({ severity, line, message }) => colors.yellow(plain(`${severity} in line ${line}: ${message}`))),
  ].join('\n\n');
}

/** A line for each component. */
function componentTable({ document }: FlowInfo): string {
  const rows = document.components.map((component) => [
    c.bold(String(component.id)),
    component.type === 'logic' ? c.cyan('Logic') : oneLine(component.mode),
    routeOf(component),
    oneLine(component.prompt),
  ]);
  return table(rows, ['ID', 'KIND', 'GOES TO', 'PROMPT']);
}

function routeOf(component: FlowComponent): string {
  if (component.type === 'logic') return `true ${component.goto_true}, false ${component.goto_false}`;
  return component.mode === 'Goal' ? 'next, once met' : 'next';
}

export function registerGraph(program: Command): void {
  const command = workflowCommand(program, 'graph').alias('diagram').description('draw a workflow in Mermaid');
  command.action(async () => {
    const graph = await withClient(command, (pawl) => pawl.graph(workflowOf(command)));
    // A diagram is piped into a file far more often than it is parsed.
    if (insistsOnJson(command)) printJson(graph);
    else printText(mermaidView(graph));
  });
}

export function registerLogs(program: Command): void {
  const command = workflowCommand(program, 'logs', 'a run id, or a workflow for its latest run')
    .description("print a run's log")
    .option('-f, --follow', 'go on until the run ends');
  clientAction(command, async (pawl, _name: string, { follow }: { follow?: true }) => {
    const entries = pawl.logs(await latestRun(pawl, workflowOf(command)), { follow });
    if (wantsJson(command)) return streamJsonList(entries);
    for await (const entry of entries) printText(logLine(entry, colors));
  });
}

/** One JSON document with an entry a line. The comma leads, so that each line is whole as soon as it is known. */
async function streamJsonList(entries: AsyncIterable<LogEntry>): Promise<void> {
  let lead = '[';
  for await (const entry of entries) {
    printText(`${lead}${toJson(entry)}`);
    lead = ',';
  }
  printText(lead === '[' ? '[]' : ']');
}
