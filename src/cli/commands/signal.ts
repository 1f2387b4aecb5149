import type { Command } from 'commander';
import { printResult } from '../output.ts';
import { parseJson } from '../parse-values.ts';
import { oneLine } from '../text.ts';
import { withClient } from '../with-client.ts';

export function register(program: Command): void {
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
