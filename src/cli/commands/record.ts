import type { Command } from 'commander';
import { PawlError } from '../../protocol/errors.ts';
import { shellCommand } from '../../protocol/shell-command.ts';
import type { Recorded } from '../../record/record.ts';
import { projectOf } from '../context.ts';
import { untilInterrupted } from '../interrupts.ts';
import { EXIT, note, printResult } from '../output.ts';
import { plain, shortPath } from '../text.ts';
import { noteNoWindow } from './browser.ts';

interface Options {
  platform?: string;
  each?: string;
  from?: string;
}

const say = (text: string) => note(plain(text));

export function registerRecord(program: Command): void {
  program
    .command('record')
    .description('do a task once in the browser, and get the workflow that does it again')
    .argument('<id>', "the new workflow's id")
    .argument('[url]', 'the page to begin at')
    .option('--platform <platform>', 'a target in config/browser-targets.json (default: web)')
    .option('--each <file>', 'a table: you do one row, and the workflow does the others')
    .option('--from <file>', "convert a recording of Chrome's DevTools Recorder instead")
    .action(async (id: string, url: string | undefined, { from, ...options }: Options, command: Command) => {
      if ((url === undefined) === (from === undefined)) {
        throw new PawlError(
          'usage',
          'Give either a page or a recording: `pawl record ID URL`, or `pawl record ID --from FILE`.',
        );
      }
      const { record, convertRecording } = await import('../../record/record.ts');
      const project = projectOf(command);
      const recorded = from
        ? await convertRecording(project, id, from, { ...options, say })
        : await record(project, id, url ?? '', {
            ...options,
            say,
            signal: untilInterrupted(),
            onListening({ headless, cdpPort }) {
              const task = options.each ? 'one row of the table' : 'the task';
              note(`Recording. Do ${task} in the new window. Then press Finish there, close it, or press Ctrl-C.`);
              if (headless) noteNoWindow(cdpPort);
            },
          });
      for (const line of adviceFor(recorded)) say(line);
      if (recorded.problem) process.exitCode = EXIT.partial;
      const { file } = recorded;
      printResult(command, { id, file }, () => `Wrote ${shortPath(file)}. Run it with \`pawl run ${id}\`.`);
    });
}

function adviceFor({ id, variables, notes, doneRows, problem, file }: Recorded): string[] {
  const noLoop = `So ${shortPath(file)} does only what you did, and running it does that again. To record anew, delete it, and take the rows that you have saved out of the table.`;
  return [
    ...notes,
    ...Object.entries(variables).map(([name, what]) => `Put ${name}=… into .env: ${what}.`),
    ...doneRows.map(
      (key) =>
        `The row "${key}" is marked done. If the site does not have it, use \`${shellCommand('pawl', 'ledger', 'forget', id, key)}\`.`,
    ),
    ...(problem ? [`${problem} ${noLoop}`] : []),
  ];
}
