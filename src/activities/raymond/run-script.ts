import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import type { Agent, StateContext } from '../../formats/raymond/agent.ts';
import { scriptEnvironment } from '../../formats/raymond/script-state.ts';
import { PRINT_TAG } from '../../formats/raymond/tags.ts';
import { runFolder } from '../../project/folder/run-files.ts';
import { printTagged } from '../printed-tags.ts';
import type { Command } from '../process/command.ts';
import { runProgram } from '../process/run-program.ts';
import { LONGEST_TIMER_MS, type StepContext, StepError } from '../step-runner.ts';

const SHOWN_STDERR_BYTES = 4096;

/** Runs the script of the agent's state, and yields its stdout. @throws StepError unless it exits with 0. */
export async function runScript(agent: Agent, around: StateContext, context: StepContext): Promise<string> {
  const { scope, settings, say } = around;
  // The folder is named after the visit, so an attempt after a crash finds the same one, and removes it.
  const visit = createHash('sha256').update(context.visit).digest('hex').slice(0, 16);
  const scratch = join(runFolder(context.project, context.runId), visit);
  function write(name: string, text: string): string {
    mkdirSync(scratch, { recursive: true, mode: 0o700 });
    writeFileSync(join(scratch, name), text);
    return join(scratch, name);
  }
  try {
    const inline = scope.kind === 'folder' ? undefined : scope.read(agent.state);
    const script = inline ? write(agent.state, inline.text) : join(scope.location, agent.state);
    const input = agent.input === null ? undefined : write('input', agent.input);
    const { env, warnings } = scriptEnvironment(agent, context.env, { script, input });
    for (const warning of warnings) say(`  ! ${warning}`);
    const args = inline ? [script] : argumentsFor(script, scope.read(agent.state).text);
    const command = { name: `Script '${agent.state}'`, program: 'bash', args, cwd: agent.cwd, env };
    return await runUntilSilent(command, inline?.timeout ?? settings.timeout, context);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** bash understands neither CRLF nor a byte order mark, so it gets such a script's text, and its path as `$0`. */
const argumentsFor = (script: string, text: string) =>
  readFileSync(script, 'utf8') === text ? [script] : ['-c', text, script];

async function runUntilSilent(command: Command, seconds: number, context: StepContext): Promise<string> {
  const silence = new AbortController();
  const giveUp = () => {
    const advice = 'Have it print its progress, or raise --timeout.';
    silence.abort(new Error(`${command.name} timed out: it printed nothing for ${seconds} s. ${advice}`));
  };
  const timer = seconds > 0 ? setTimeout(giveUp, Math.min(seconds * 1000, LONGEST_TIMER_MS)) : undefined;
  const listener = () => {
    const [decoder, watch] = [new StringDecoder(), printTagged(PRINT_TAG, context)];
    return (chunk: Buffer) => {
      timer?.refresh();
      watch(decoder.write(chunk));
    };
  };
  const signal = AbortSignal.any([context.signal, silence.signal]);
  const { stdout, stderr, exitCode, problem } = await runProgram(
    { ...command, onStdout: listener(), onStderr: listener() },
    { ...context, signal },
  ).finally(() => clearTimeout(timer));
  if (problem === undefined) return stdout;
  if (signal.aborted || !exitCode) throw new StepError(problem);
  // Secrets are masked first, or the cut could leave half a secret.
  const shown = Buffer.from(context.mask(stderr)).toString('utf8', 0, SHOWN_STDERR_BYTES).trimEnd();
  throw new StepError(`${command.name} failed with exit code ${exitCode}${shown && `\n${shown}`}`, {
    status: exitCode,
  });
}
