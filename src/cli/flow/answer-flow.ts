import type { Command } from 'commander';
import type { BranchStep, DialogStep, FlowAnswer, LogicStep, Pawl } from '../../client/index.ts';
import { shellCommand } from '../../protocol/shell-command.ts';
import { EXIT } from '../exit-status.ts';
import { reportRecord } from '../follow-run.ts';
import { note, printJson, wantsJson } from '../output.ts';
import { stderrColors as c, indent, oneLine, plain } from '../text.ts';
import type { TerminalLines } from './terminal-lines.ts';

const DONE = '---done---';

type Asked = DialogStep | LogicStep | BranchStep;
/** Gets the answer to one step of a Flow, or nothing if the input has ended. */
export type Answerer = (step: Asked) => Promise<FlowAnswer | undefined>;

/** Answers a Flow's steps until its run ends, prints its record and sets the exit status. */
export async function answerFlow(command: Command, pawl: Pawl, runId: string, answerer: Answerer): Promise<void> {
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

export const byPerson =
  (lines: TerminalLines): Answerer =>
  async (step) => {
    if (step.type === 'branch') return { response: '' };
    if (step.type === 'dialog') return readResponse(lines);
    const condition = await lines.decide(step.synthetic ? 'Goal met? [Y/N] ' : 'True or false? [T/F] ');
    return condition === undefined ? undefined : { condition };
  };

export const always =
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
