import type { Command } from 'commander';
import { withClient, workflowCommand, workflowOf } from '../context.ts';
import { insistsOnJson, printJson, printText } from '../output.ts';
import { mermaidView } from '../views/mermaid.ts';

export function registerGraph(program: Command): void {
  const command = workflowCommand(program, 'graph').alias('diagram').description('draw a workflow in Mermaid');
  command.action(async () => {
    const graph = await withClient(command, (pawl) => pawl.graph(workflowOf(command)));
    // A diagram is piped into a file far more often than it is parsed.
    if (insistsOnJson(command)) printJson(graph);
    else printText(mermaidView(graph));
  });
}
