import type { Command } from 'commander';
import { adviceWithoutWindow } from '../../client/browser/no-window.ts';
import { PawlError } from '../../protocol/errors.ts';
import { projectOf } from '../context.ts';
import { untilInterrupted } from '../interrupts.ts';
import { EXIT, note, printResult } from '../output.ts';
import { plain, shortPath } from '../text.ts';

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
            onBusy: (runId) => say(`Waiting for the browser, which ${runId} is using.`),
            onListening({ headless, cdpPort }) {
              const task = options.each ? 'one row of the table' : 'the task';
              note(`Recording. Do ${task} in the new window. Then press Finish there, close it, or press Ctrl-C.`);
              if (headless) note(adviceWithoutWindow(cdpPort));
            },
          });
      for (const line of recorded.advice) say(line);
      if (recorded.lacksLoop) process.exitCode = EXIT.partial;
      const { file } = recorded;
      printResult(command, { id, file }, () => `Wrote ${shortPath(file)}. Run it with \`pawl run ${id}\`.`);
    });
}
