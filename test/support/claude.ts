import { chmodSync, copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** A reply's text, or a call in detail. */
export type ClaudeTurn =
  | string
  | {
      /** Plays this turn whenever the prompt holds this text, instead of in its place in the script. */
      when?: string;
      /** What it says on the way. Default: the result. */
      say?: string[];
      result?: string;
      isError?: boolean;
      /** Results that come ahead of the last, as when it waits for a sub-agent. */
      interim?: string[];
      /** It fails with these, and no `result`. */
      errors?: string[];
      subAgentTokens?: number;
      version?: string;
      /** Of this call alone. Default: 0.01. */
      cost?: number;
      stderr?: string;
      exit?: number;
      /** The tools that it calls, after `say`. */
      uses?: string[];
      /** Printed as they are, ahead of the result. */
      lines?: unknown[];
      /** After `say`, it goes on only once this file exists. */
      waitFor?: string;
    };

export interface ClaudeCall {
  args: string[];
  prompt: string;
  cwd: string;
  pid: number;
  /** Whether CLAUDECODE was set. */
  nested: boolean;
  session: string;
  /** The prompts that the session had seen before this one. */
  history: string[];
}

/**
 * Puts a stand-in `claude` into a folder, which is for a PATH that also has node. It speaks `stream-json`, keeps
 * sessions by directory, plays one turn for each call and then repeats the last. Calling this again starts it afresh.
 */
export function installClaude(bin: string, ...script: ClaudeTurn[]) {
  mkdirSync(bin, { recursive: true });
  const [program, log] = [join(bin, 'claude'), join(bin, 'claude.calls')];
  copyFileSync(new URL('./claude-program.cjs', import.meta.url), program);
  chmodSync(program, 0o755);
  writeFileSync(join(bin, 'claude.script'), JSON.stringify(script));
  writeFileSync(log, '');
  return {
    calls: (): ClaudeCall[] =>
      readFileSync(log, 'utf8')
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
  };
}
