import { type ChildProcess, fork } from 'node:child_process';
import type { CommandResult } from './command.ts';
import { parseJson } from './site.ts';

type Ending = Omit<CommandResult, 'json'>;

/** These commands serve until a signal comes, or end their process themselves. */
const NEED_A_PROCESS = ['mcp', 'ui', 'worker', 'drill'];

export const canBeHosted = ([name = '']: string[]) => /^[a-z]/.test(name) && !NEED_A_PROCESS.includes(name);

/**
 * One process that runs many `pawl` commands, all in one folder and environment. Most of a command's time is Node
 * loading it, which is paid here once. Each command still parses its arguments and opens a connection of its own.
 */
export class CommandHost {
  readonly child: ChildProcess;
  hasEnded = false;
  private readonly waiting = new Map<number, (ending: Ending) => void>();
  private sent = 0;

  constructor(
    private readonly cwd: string,
    env: NodeJS.ProcessEnv,
  ) {
    const entry = new URL('start-command-host.mjs', import.meta.url);
    this.child = fork(entry, { cwd, env, execArgv: [], stdio: ['ignore', 'ignore', 'pipe', 'ipc'] });
    let stderr = '';
    this.child.stderr?.setEncoding('utf8').on('data', (text) => {
      stderr += text;
    });
    this.child.on('error', (error) => {
      stderr += error.message;
    });
    this.child.on('message', ({ id, ...ending }: Ending & { id: number }) => {
      this.waiting.get(id)?.(ending);
      this.waiting.delete(id);
    });
    this.child.on('close', () => {
      this.hasEnded = true;
      const ending = { code: null, stdout: '', stderr: `The command host ended. ${stderr}` };
      for (const end of this.waiting.values()) end(ending);
    });
  }

  async run(args: string[], stdin?: string): Promise<CommandResult> {
    const id = ++this.sent;
    const ending = await new Promise<Ending>((resolve) => {
      this.waiting.set(id, resolve);
      this.child.send({ id, args: args.map(String), cwd: this.cwd, stdin });
    });
    return { ...ending, json: parseJson(ending.stdout) };
  }
}
