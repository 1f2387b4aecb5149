import type { Command } from 'commander';
import { shellCommand } from '../../protocol/shell-command.ts';
import { clientAction, withClient, workflowCommand, workflowOf } from '../context.ts';
import { printResult } from '../output.ts';
import { parseJson } from '../parse-values.ts';
import { oneLine } from '../text.ts';

export function registerStop(program: Command): void {
  const command = workflowCommand(program, 'stop', 'a workflow, or a run id to end only that run')
    .description('stop a workflow until `reset`, or end one run')
    .option('--now', 'do not wait for a checkpoint');
  clientAction(command, async (pawl, _name: string, { now }: { now?: true }) => {
    const name = workflowOf(command);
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
