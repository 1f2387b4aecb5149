import { type Command, Option } from 'commander';
import { shellCommand } from '../../protocol/shell-command.ts';
import { clientAction, withClient, withQuickClient, workflowCommand, workflowOf } from '../context.ts';
import { answerIfFlow, runIfFlow } from '../flow/run-flow.ts';
import { followRetry, followRun, runToEnd } from '../follow-run.ts';
import { printForecast, printResult } from '../output.ts';
import { parseJson } from '../parse-values.ts';
import { ProgressDisplay } from '../progress-display.ts';
import { startCommand, startFromFlags } from '../start-options.ts';
import { colors, oneLine } from '../text.ts';

export function registerRun(program: Command): void {
  const answerAll = (verdict: string, opposite: string) =>
    new Option(`--${verdict}`, `for a Flow: answer every check ${verdict}, and every dialog with nothing`).conflicts([
      opposite,
      'backend',
    ]);
  const command = startCommand(program, 'run')
    .description('run a workflow and wait for its record')
    .option('-q, --quiet', 'leave out what steps write to the log')
    .addOption(answerAll('true', 'false'))
    .addOption(answerAll('false', 'true'));
  command.action(() =>
    withQuickClient(command, async (pawl) => {
      if (!(await runIfFlow(command, pawl))) await runToEnd(command, pawl);
    }),
  );
}

export function registerStart(program: Command): void {
  const command = startCommand(program, 'start').description('start a run in the background and print its id');
  command.action(async () => {
    const started = await withQuickClient(command, (pawl) => startFromFlags(pawl, command));
    const { runId, joined } = started;
    printResult(command, started, () =>
      [
        `${joined ? 'Joined' : 'Started'} ${colors.bold(oneLine(runId))}`,
        `  watch it: ${shellCommand('pawl', 'wait', runId)}`,
        `  stop it:  ${shellCommand('pawl', 'stop', runId)}`,
      ].join('\n'),
    );
  });
}

export function registerWait(program: Command): void {
  const command = program.command('wait').description("wait for a run's record").argument('<run-id>');
  clientAction(command, async (pawl, runId: string) => {
    if (process.stdin.isTTY && process.stderr.isTTY && (await answerIfFlow(command, pawl, runId))) return;
    await followRun(command, pawl, runId, await ProgressDisplay.open());
  });
}

export function registerRetry(program: Command): void {
  const command = program
    .command('retry')
    .description('run what a run left undone, with the definition as it is now')
    .argument('<run-id>')
    .option('--from <step>', 'run this step and all that follows it again, except for "once" effects')
    .option('--dry-run', 'only say what the retry would do');
  clientAction(command, async (pawl, earlier: string, { from, dryRun }: { from?: string; dryRun?: true }) => {
    if (dryRun) return printForecast(command, await pawl.forecastRetry(earlier, { from }));
    await followRetry(command, pawl, earlier, { from });
  });
}

export function registerStop(program: Command): void {
  const command = workflowCommand(program, 'stop', 'a workflow, or a run id to end only that run')
    .description('stop a workflow until `reset`, or end one run')
    .option('--now', 'do not wait for a checkpoint')
    .option('--dry-run', 'only say what the stop would do');
  clientAction(command, async (pawl, _name: string, { now, dryRun }: { now?: true; dryRun?: true }) => {
    const name = workflowOf(command);
    if (dryRun) return printForecast(command, await pawl.forecastStop(name, { now }));
    const named = await pawl.identify(name);
    const told = (runId: string) => `Stopping ${oneLine(runId)} ${now ? 'now' : 'at its next checkpoint'}.`;
    if (named.kind === 'run') {
      const { id, runId } = named;
      await pawl.stopRun(runId, { now });
      return printResult(command, { id, runId, stopping: [runId] }, () => told(runId));
    }
    const { id, stopping } = await pawl.stop(name, { now });
    printResult(command, { id, status: 'stopped', stopping }, () =>
      [...stopping.map(told), `${oneLine(id)} stays stopped until \`${shellCommand('pawl', 'reset', id)}\`.`].join(
        '\n',
      ),
    );
  });
}

export function registerReset(program: Command): void {
  const command = workflowCommand(program, 'reset').description('let a stopped workflow run again');
  command.action(async () => {
    const reset = await withClient(command, (pawl) => pawl.reset(workflowOf(command)));
    printResult(command, reset, () => `${oneLine(reset.id)} can run again.`);
  });
}

export function registerSignal(program: Command): void {
  const command = program
    .command('signal')
    .description("send a signal to a run's `wait` step")
    .argument('<run-id>')
    .argument('<name>')
    .argument('[json]', "the step's value");
  command.action(async (runId: string, name: string, json?: string) => {
    const payload = json === undefined ? undefined : parseJson(json, "The signal's value");
    await withClient(command, (pawl) => pawl.signal(runId, name, payload));
    printResult(command, { runId, signal: name }, () => oneLine(`Sent "${name}" to ${runId}.`));
  });
}
