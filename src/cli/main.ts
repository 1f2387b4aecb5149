import type { GlobalOptions } from './context.ts';
import { reportError } from './output.ts';
import { createProgram } from './program.ts';

const program = createProgram();

// A reader that has seen enough, such as `head`, is no error.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE' && error.code !== 'EIO') throw error;
  });
}

async function main(): Promise<unknown> {
  // An action of the program's own would also take mistyped commands, which then get no suggestion.
  const { operands, unknown } = program.parseOptions(process.argv.slice(2));
  if (operands.length + unknown.length > 0) return program.parseAsync();
  const { showDashboard } = await import('./dashboard.ts');
  return showDashboard(program);
}

main().catch((error: unknown) => {
  process.exitCode = reportError(error, program.opts<GlobalOptions>());
});
