import { readFileSync } from 'node:fs';
import type { Command } from 'commander';
import { decodeAnyText } from '../../client/definitions/saved-text.ts';
import type { DefinitionDetails, Pawl } from '../../client/index.ts';
import { traitsOf } from '../../protocol/format-traits.ts';
import { clientAction, projectOf, workflowCommand, workflowOf } from '../context.ts';
import { printResult } from '../output.ts';
import { colors, indent, oneLine, plain } from '../text.ts';
import { componentTable } from '../views/flow.ts';
import { itemWithCommand } from '../views/inbox.ts';
import { activeLines } from '../views/progress.ts';
import { recordView } from '../views/record.ts';
import { shortPath, tinted } from '../views/words.ts';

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
    return printResult(command, record, () => recordView(record));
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
