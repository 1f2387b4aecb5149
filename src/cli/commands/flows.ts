import type { Command } from 'commander';
import { count } from '../../protocol/clip.ts';
import { cycleText } from '../../protocol/flow.ts';
import { shellCommand } from '../../protocol/shell-command.ts';
import { optionalWorkflowOf, projectOf, workflowCommand } from '../context.ts';
import { printResult } from '../output.ts';
import { colors, oneLine, plain, table } from '../text.ts';

export function registerAuto(program: Command): void {
  const command = program
    .command('auto')
    .description('rank the Flows that a text mentions, and run none')
    .argument('<text...>');
  command.action(async (words: string[]) => {
    const { matchFlows } = await import('../../client/flows/flow-files.ts');
    const query = words.join(' ');
    const matches = matchFlows(projectOf(command), query);
    const [best] = matches;
    const suggestion = best && best.label !== 'WEAK' ? shellCommand('pawl', 'run', best.name) : null;
    printResult(command, { query, matches, suggestion }, () => {
      if (!best) return 'No Flow matches that. `pawl list` shows them all.';
      const rows = matches.map(({ name, score, label }) => [score.toFixed(2), label, colors.bold(oneLine(name))]);
      const advice = suggestion ? `Run the best with: ${colors.cyan(plain(suggestion))}` : 'None is a good match.';
      return `${table(rows, ['SCORE', 'MATCH', 'FLOW'])}\n\n${advice}`;
    });
  });
}

export function registerCycles(program: Command): void {
  const command = workflowCommand(program, 'cycles', "a Flow's name or path (default: all)")
    .description('show the loops in Flows')
    .option('--all', 'every Flow');
  command.action(async (_name, { all }: { all?: true }) => {
    const { flowAt, listFlows } = await import('../../client/flows/flow-files.ts');
    const named = all ? undefined : optionalWorkflowOf(command);
    const project = projectOf(command);
    const flows = named === undefined ? listFlows(project) : [flowAt(project, named)];
    const lines = flows.flatMap(({ name, cycles, broken }) => [
      `${colors.bold(oneLine(name))}: ${count(cycles.length, 'cycle')}${broken ? colors.red(', and errors: see `pawl validate`') : ''}`,
      ...cycles.map((cycle) => `  ${cycleText(cycle)}`),
    ]);
    const rows = flows.map(({ name, cycles, broken }) => ({ name, cycles, broken }));
    printResult(command, rows, () => lines.join('\n') || 'This project has no Flows.');
  });
}
