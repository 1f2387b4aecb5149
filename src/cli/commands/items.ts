import { type Command, Option } from 'commander';
import { latestRun } from '../../client/latest-run.ts';
import { ITEM_STATES, ITEMS_ABRIDGED, type ItemState } from '../../protocol/run-item.ts';
import { clientAction, workflowCommand, workflowOf } from '../context.ts';
import { note, printResult } from '../output.ts';
import { plain } from '../text.ts';
import { itemsView } from '../views/items.ts';

interface Flags {
  status?: ItemState;
  csv?: true;
  delimiter?: string;
}

export function registerItems(program: Command): void {
  const command = workflowCommand(program, 'items', 'a run id, or a workflow for its latest run')
    .description("show what became of each item of a run's loops")
    .addOption(new Option('--status <status>', 'only the items with this status').choices(ITEM_STATES))
    .addOption(new Option('--csv', 'print CSV, for a spreadsheet').conflicts('json'))
    .addOption(
      new Option('--delimiter <mark>', 'what parts the cells of the CSV').choices([',', ';']).implies({ csv: true }),
    );
  clientAction(command, async (pawl, _name: string, { status, csv, delimiter }: Flags) => {
    const page = await pawl.items(await latestRun(pawl, workflowOf(command)), { status });
    if (page.abridged) note(ITEMS_ABRIDGED);
    if (!csv) return printResult(command, page, () => itemsView(page));
    const text = (await import('../../client/runs/items-csv.ts')).itemsCsv(page.items, delimiter);
    process.stdout.write(process.stdout.isTTY ? plain(text) : text);
  });
}
