import type { Command } from 'commander';
import { PawlError } from '../../protocol/errors.ts';
import { withClient, workflowOf } from '../context.ts';
import { EXIT, note, printResult } from '../output.ts';
import { configurableCommand, valuesFromFlags } from '../start-options.ts';

const REAL_EFFECTS =
  'A drill runs the workflow many times with its real effects. It ignores your ledger and rate caps, ' +
  'so each run posts again, and it approves every draft unseen.';

export function registerDrill(program: Command): void {
  const command = configurableCommand(program, 'drill')
    .description('run a workflow again and again, kill the worker at every step, and report what was repeated')
    .option('--practice', 'drill against local stand-ins for the sites and the model')
    .option('--yes', 'drill with real effects');

  command.action(async () => {
    const workflow = workflowOf(command);
    const { practice, yes } = command.opts<{ practice?: true; yes?: true }>();
    if (!practice && !yes)
      throw new PawlError(
        'usage',
        `${REAL_EFFECTS} Add --practice if the definition has stand-ins, or --yes to go ahead.`,
      );

    const { drill } = await import('../../client/drill/drill.ts');
    const { drillView, killedAt } = await import('../views/drill.ts');
    const interrupted = new AbortController();
    for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
      process.once(name, () => interrupted.abort(new PawlError('refused', 'The drill was interrupted.')));
    }
    const report = await withClient(command, async (pawl) => {
      const values = await valuesFromFlags(pawl, command);
      note(
        `${practice ? 'A practice drill reaches no real site.' : REAL_EFFECTS} It begins with a run without a crash.`,
      );
      return drill(pawl.project, workflow, {
        ...values,
        practice,
        signal: interrupted.signal,
        onTrial: (trial, number, total) => note(`${number}/${total} killed ${killedAt(trial)}: ${trial.status}`),
      });
    });
    printResult(command, report, () => drillView(report));
    if (!report.passed) process.exitCode = EXIT.failed;
  });
}
