import type { Command } from 'commander';
import type { LogEntry } from '../../client/index.ts';
import { latestRun } from '../../client/latest-run.ts';
import { clientAction, workflowCommand, workflowOf } from '../context.ts';
import { printText, toJson, wantsJson } from '../output.ts';
import { colors } from '../text.ts';
import { logLine } from '../views/progress.ts';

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
