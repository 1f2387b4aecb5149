import { createRequire } from 'node:module';
import { Command } from 'commander';
import { COMMANDS } from './commands/index.ts';
import { withRaymondAdvice } from './raymond-options.ts';

const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };

/** The whole command line. A wrong call throws a CommanderError. */
export function createProgram(): Command {
  const program = new Command('pawl')
    .description('Durable workflows for browsers, models and scripts.')
    .version(version)
    .option('--project <dir>', 'the project folder (default: the nearest one upward)')
    .option('-d, --dir <dir>', 'the folder of *.Flow.json files (default: FLOW_DIR, else Flow/)')
    .option('--json', 'print one JSON document, as when piped; errors too')
    .option('--verbose', 'show stack traces')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (text, write) => write(`${withRaymondAdvice(text.trimEnd())}\n`) })
    .showHelpAfterError('Add --help to see what the command takes.')
    .exitOverride();

  for (const [heading, commands] of Object.entries(COMMANDS)) {
    program.commandsGroup(`${heading}:`);
    for (const register of commands) register(program);
  }
  return program.helpCommand(true);
}
