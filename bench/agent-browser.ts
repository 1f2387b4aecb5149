import assert from 'node:assert/strict';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { npmPackage } from '../test/support/npm-package.ts';
import { signal, untilGone } from '../test/support/processes.ts';
import type { BenchProject } from './project.ts';

const VERSION = '0.24.0';

/** The `agent-browser` CLI on a running Chrome, in the project's HOME. */
export async function agentBrowser(project: BenchProject, cdpPort: number) {
  const program = await install();
  return {
    /** Its stdout. */
    async call(args: string[]): Promise<string> {
      const { code, stdout, stderr } = await project.start(program, ['--cdp', String(cdpPort), ...args]).done;
      assert.equal(code, 0, `agent-browser ${args.join(' ')}: ${stderr}`);
      return stdout.trim();
    },
    /** Ends the daemon that its first call started. */
    async close(): Promise<void> {
      const pidFile = join(project.home, '.agent-browser', 'default.pid');
      if (!existsSync(pidFile)) return;
      const pid = Number(readFileSync(pidFile, 'utf8'));
      signal(pid, 'SIGKILL');
      await untilGone(pid);
    },
  };
}

/** The native program, which a global install puts on PATH. The package's Node wrapper would slow every call. */
async function install(): Promise<string> {
  const program = join(
    await npmPackage('agent-browser', VERSION),
    'bin',
    `agent-browser-${process.platform}-${process.arch}`,
  );
  chmodSync(program, 0o755);
  return program;
}
