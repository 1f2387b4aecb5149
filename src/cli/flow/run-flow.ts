import type { Command } from 'commander';
import { flowToRun } from '../../client/flows/flow-to-run.ts';
import type { FlowInfo, Pawl } from '../../client/index.ts';
import type { Backend } from '../../protocol/agent.ts';
import { PawlError } from '../../protocol/errors.ts';
import { cycleText, MOST_VISITS } from '../../protocol/flow.ts';
import { projectOf, workflowOf } from '../context.ts';
import { note } from '../output.ts';
import { runToEnd } from '../run-to-end.ts';
import { oneLine, stderrColors } from '../text.ts';
import { always, answerFlow, byPerson } from './answer-flow.ts';
import { TerminalLines } from './terminal-lines.ts';

interface FlowFlags {
  true?: true;
  false?: true;
  backend?: Backend;
  dryRun?: true;
}

/** Runs the workflow that the command names, if that is a Flow. */
export async function runIfFlow(command: Command, pawl: Pawl): Promise<boolean> {
  const flags = command.opts<FlowFlags>();
  const verdict = flags.true ?? (flags.false && false);
  const name = workflowOf(command);
  const flow = flowToRun(projectOf(command), name);
  if (!flow) {
    if (verdict === undefined) return false;
    throw new PawlError('usage', `--${verdict} answers the checks of a Flow, and "${name}" is no Flow.`);
  }
  if (flags.backend || flags.dryRun) {
    await runToEnd(command, pawl, { workflow: flow.file });
    return true;
  }
  const lines = new TerminalLines();
  try {
    if (verdict === undefined) await confirmCycles(flow, lines);
    const answerer = verdict === undefined ? byPerson(lines) : always(verdict);
    await runToEnd(command, pawl, {
      workflow: flow.file,
      follow: (runId) => answerFlow(command, pawl, runId, answerer),
    });
  } finally {
    lines.close();
  }
  return true;
}

/** Lets the person at the terminal answer a run, if it waits at a step of a Flow. */
export async function answerIfFlow(command: Command, pawl: Pawl, runId: string): Promise<boolean> {
  const { inbox } = await pawl.progress(runId);
  if (!inbox.some(({ details }) => details?.flowStep)) return false;
  const lines = new TerminalLines();
  await answerFlow(command, pawl, runId, byPerson(lines)).finally(() => lines.close());
  return true;
}

async function confirmCycles({ name, cycles }: FlowInfo, lines: TerminalLines): Promise<void> {
  if (cycles.length === 0) return;
  note(
    stderrColors.yellow(`${oneLine(name)} has cycles. It fails if it enters a component over ${MOST_VISITS} times.`),
  );
  for (const cycle of cycles) note(`  ${cycleText(cycle)}`);
  if (await lines.decide('Run it? [y/N] ', false)) return;
  throw new PawlError('refused', 'Nothing was started. Answer y to run a Flow that has cycles.');
}
