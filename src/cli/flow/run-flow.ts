import type { Command } from 'commander';
import type { QuickClient } from '../../client/errands/quick-client.ts';
import type { BranchStep, DialogStep, FlowAnswer, FlowInfo, LogicStep, Pawl } from '../../client/index.ts';
import type { Backend } from '../../protocol/agent.ts';
import { PawlError } from '../../protocol/errors.ts';
import { cycleText, MOST_VISITS } from '../../protocol/flow.ts';
import { shellCommand } from '../../protocol/shell-command.ts';
import { workflowOf } from '../context.ts';
import { reportRecord, runToEnd } from '../follow-run.ts';
import { EXIT, note, printJson, wantsJson } from '../output.ts';
import { stderrColors as c, indent, oneLine, plain, stderrColors } from '../text.ts';
import { TerminalLines } from './terminal-lines.ts';

interface FlowFlags {
  true?: true;
  false?: true;
  backend?: Backend;
  dryRun?: true;
}

/** Runs the workflow that the command names, if that is a Flow. */
export async function runIfFlow(command: Command, pawl: QuickClient): Promise<boolean> {
  const flags = command.opts<FlowFlags>();
  const verdict = flags.true ?? (flags.false && false);
  const name = workflowOf(command);
  const flow = await pawl.flowToRun(name);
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
      follow: async (runId) => answerFlow(command, await pawl.whole(), runId, answerer),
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

const DONE = '---done---';

type Asked = DialogStep | LogicStep | BranchStep;
/** Gets the answer to one step of a Flow, or nothing if the input has ended. */
export type Answerer = (step: Asked) => Promise<FlowAnswer | undefined>;

/** Answers a Flow's steps until its run ends, prints its record and sets the exit status. */
async function answerFlow(command: Command, pawl: Pawl, runId: string, answerer: Answerer): Promise<void> {
  const over = new AbortController();
  // A run that is stopped, by Ctrl-C or from elsewhere, must not go on asking.
  const recorded = pawl.wait(runId, { signal: over.signal });
  const ended = recorded.then(
    () => 'ended' as const,
    () => 'ended' as const,
  );
  try {
    for (let { step } = await pawl.flows.current(runId); 'step_token' in step; ) {
      note(stepView(step));
      const answer = await Promise.race([answerer(step), ended]);
      if (answer === 'ended') break;
      if (answer === undefined) return leaveWaiting(command, runId, step);
      const next = await pawl.flows.submit(runId, answer, { token: step.step_token });
      if (next.ignored) note(c.yellow('That step had been answered elsewhere, so this answer was not used.'));
      step = next.step;
    }
    note('');
    reportRecord(command, await recorded);
  } finally {
    over.abort();
  }
}

const byPerson =
  (lines: TerminalLines): Answerer =>
  async (step) => {
    if (step.type === 'branch') return { response: '' };
    if (step.type === 'dialog') return readResponse(lines);
    const condition = await lines.decide(step.synthetic ? 'Goal met? [Y/N] ' : 'True or false? [T/F] ');
    return condition === undefined ? undefined : { condition };
  };

const always =
  (condition: boolean): Answerer =>
  async ({ type }) => {
    if (type !== 'logic') return { response: '' };
    note(c.dim(`Answered ${condition}.`));
    return { condition };
  };

/** The end of the input also ends a response that has begun. */
async function readResponse(lines: TerminalLines): Promise<FlowAnswer | undefined> {
  note(c.dim(`Type the response, then a line with only ${DONE}`));
  const typed: string[] = [];
  for (;;) {
    const line = await lines.read(process.stdin.isTTY ? '> ' : '');
    if (line === undefined && typed.length === 0) return undefined;
    if (line === undefined || line.trim() === DONE) return { response: typed.join('\n') };
    typed.push(line);
  }
}

function stepView(step: Asked): string {
  const text = step.type === 'branch' ? [] : [indent(plain(step.prompt), c.dim('│ '))];
  return ['', c.bold(oneLine(step.display_title)), ...text].join('\n');
}

function leaveWaiting(command: Command, runId: string, step: Asked): void {
  const [wait, stop] = ['wait', 'stop'].map((verb) => shellCommand('pawl', verb, runId));
  note(c.yellow(plain(`The input has ended, and the run waits at this step.\n  go on:   ${wait}\n  stop it: ${stop}`)));
  if (wantsJson(command)) printJson({ id: step.workflow, runId, status: 'waiting', step });
  process.exitCode = EXIT.partial;
}
