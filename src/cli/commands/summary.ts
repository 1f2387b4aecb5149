import type { Command } from 'commander';
import type { GlobalOptions } from '../context.ts';
import { printJson, printText } from '../output.ts';
import { plain } from '../text.ts';
import { withClient } from '../with-client.ts';

export function register(program: Command): void {
  const command = program.command('summary').description("print a compact overview for an agent's context");
  command.action(async () => {
    const summary = await withClient(command, (pawl) => pawl.summary());
    if (command.optsWithGlobals<GlobalOptions>().json) printJson({ summary });
    else printText(plain(summary));
  });
}
