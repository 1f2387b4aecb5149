import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import type { Command } from 'commander';
import { decodeText } from '../../client/definitions/saved-text.ts';
import type { ImportOptions, LedgerEntry, ProjectImport } from '../../client/index.ts';
import { count } from '../../protocol/clip.ts';
import { messageOf, PawlError } from '../../protocol/errors.ts';
import { parseExactly } from '../../protocol/exact-json.ts';
import { receiptLine } from '../../protocol/receipt.ts';
import { shellCommand } from '../../protocol/shell-command.ts';
import { withClient } from '../context.ts';
import { note, noteProblem, printJson, printResult } from '../output.ts';
import { ago, oneLine, plain, shortPath, table, tinted } from '../text.ts';
import { forgottenView, redoView } from '../views/ledger.ts';

export function registerLedger(program: Command): void {
  const ledger = program.command('ledger').description('list, forget, export or import what has been done already');

  const list = ledger.command('list').description('list the keys').argument('[store]');
  list.action(async (store?: string) => {
    const keys = await withClient(list, (pawl) => pawl.ledger.list(store));
    printResult(list, keys, () => (keys.length > 0 ? keyTable(keys) : 'No keys.'));
  });

  const forget = ledger
    .command('forget')
    .description('forget one key, and say what else holds its item back')
    .arguments('<store> <key>');
  forget.action(async (store: string, key: string) => {
    const forgotten = await withClient(forget, (pawl) => pawl.ledger.forget(store, key));
    printResult(forget, forgotten, () => forgottenView(key, forgotten));
  });

  const redo = ledger
    .command('redo')
    .description('let an item be done again, whichever keys hold it back')
    .arguments('<store> <key>')
    .option('--dry-run', 'only say what would be forgotten and happen');
  redo.action(async (store: string, key: string, { dryRun }: { dryRun?: true }) => {
    const plan = await withClient(redo, (pawl) => pawl.ledger.redo(store, key, { dryRun }));
    printResult(redo, plan, () => redoView(plan, dryRun));
  });

  const reopen = ledger
    .command('reopen')
    .description('let a run go through a finished item again, and forget nothing')
    .arguments('<store> <key>');
  reopen.action(async (store: string, key: string) => {
    const reopened = await withClient(reopen, (pawl) => pawl.ledger.reopen(store, key));
    printResult(reopen, reopened, () => plain(reopened.outlook.join('\n')));
  });

  const save = ledger.command('export').description('print the keys as a JSON document').argument('[store]');
  save.action(async (store?: string) => printJson(await withClient(save, (pawl) => pawl.ledger.export(store))));

  const load = ledger
    .command('import')
    .description('add the keys of an export; those that exist stay as they are')
    .argument('[file]', 'the export; - is stdin', '-');
  load.action(async (file: string) => {
    const document = await readDocument(file);
    const report = await withClient(load, (pawl) => pawl.ledger.import(document, importProgress()));
    for (const runId of report.endedRuns ?? []) {
      const retry = shellCommand('pawl', 'retry', runId);
      note(plain(`Ended run ${runId}, which had gone further than this state knows. \`${retry}\` does what is left.`));
    }
    printResult(load, report, () => `Imported ${count(report.imported, 'key')}, and skipped ${report.skipped}.`);
  });
}

function keyTable(keys: LedgerEntry[]): string {
  const rows = keys.map(({ store, key, kind, state, changedAt, reason, receipt }) => [
    oneLine(store),
    oneLine(shellCommand(key), 100),
    kind,
    tinted(state),
    ago(changedAt),
    oneLine(reason ?? receiptLine(receipt), reason ? 40 : 200),
  ]);
  return table(rows, ['STORE', 'KEY', 'KIND', 'STATE', 'CHANGED', 'DETAIL']);
}

async function readDocument(file: string): Promise<unknown> {
  if (file === '-' && process.stdin.isTTY) throw new PawlError('usage', 'Name a file: `pawl ledger import FILE`.');
  try {
    return parseExactly(decodeText(await (file === '-' ? buffer(process.stdin) : readFile(file))));
  } catch (cause) {
    const source = file === '-' ? 'stdin' : file;
    throw new PawlError('usage', `Nothing was imported. Cannot read ${source} as JSON: ${messageOf(cause)}`, { cause });
  }
}

export function registerImport(program: Command): void {
  const command = program
    .command('import')
    .description("bring in a LocoAgent project's run history and dedup files")
    .argument('<dir>', 'the folder that holds workflows/');
  command.action(async (dir: string) => {
    const report = await withClient(command, (pawl) => pawl.importLocoAgent(dir, importProgress()));
    for (const warning of report.warnings) noteProblem(warning);
    printResult(command, report, () => importView(report));
  });
}

function importView({ stores, workflows, ignored }: ProjectImport): string {
  const rows = [
    ...stores.map(({ store, imported, skipped }) => [
      'store',
      oneLine(store),
      `${count(imported, 'new key')}, ${skipped} known`,
    ]),
    ...workflows.map(({ id, runs, stopped }) => [
      'history',
      oneLine(id),
      `${count(runs, 'new run')}${stopped ? `, stopped until \`${oneLine(shellCommand('pawl', 'reset', id))}\`` : ''}`,
    ]),
    ...ignored.map((file) => ['ignored', shortPath(file), 'not a dedup file']),
  ];
  return rows.length > 0 ? table(rows) : 'It has no run history and no dedup files.';
}

const EVERY_MS = 2000;

/** Tells every few seconds how far an import has got, so a short one says nothing. */
function importProgress(): ImportOptions {
  let toldAt = Date.now();
  let told = false;
  return {
    onProgress({ done, total }) {
      if (Date.now() - toldAt < EVERY_MS) return;
      note(`${done} of ${total} keys${told ? '' : '. If this is cut off, run it again to finish.'}`);
      [toldAt, told] = [Date.now(), true];
    },
  };
}
