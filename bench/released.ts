import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { packageRoot } from '../src/project/folder/build.ts';
import type { CommandOptions } from '../test/support/command.ts';
import { TestProject } from '../test/support/project.ts';
import type { Lab } from './lab.ts';
import { cached } from './machine.ts';

const RELEASE = 'b861ec9';

export const releasedPawl = () => builtPawl(RELEASE);

/** The folder of an earlier pawl, built from this repository's history with the packages of its own lock file. */
export function builtPawl(commit: string): string {
  const folder = cached(`pawl-${commit}`);
  if (existsSync(join(folder, 'dist/workflow-bundle.js')) && existsSync(join(folder, 'dist/build-id'))) return folder;
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const input = execFileSync('git', ['archive', commit], { cwd: packageRoot, maxBuffer: 2 ** 30 });
  execFileSync('tar', ['-x'], { cwd: folder, input });
  execFileSync(process.execPath, ['scripts/build.js'], { cwd: folder, stdio: ['ignore', 'ignore', 'inherit'] });
  return folder;
}

/** A project that is driven only through the command of one copy of pawl, so that two versions can be compared. */
export class VersionProject extends TestProject {
  constructor(private readonly pawlFolder = packageRoot) {
    super({ ownProcesses: true });
  }

  override spawn(args: string[], options?: CommandOptions) {
    return this.start(process.execPath, [join(this.pawlFolder, 'bin/pawl.js'), ...args], options);
  }

  /** Yields a function that runs a workflow to its success, and yields that run. */
  async runner(lab: Lab) {
    const { address, namespace } = await this.up();
    const client = new Client({ connection: lab.own(await Connection.connect({ address })), namespace });
    return async (id: string) => {
      const { json, stderr } = await this.pawl(['run', id]);
      assert.equal(json?.status, 'success', stderr);
      return client.workflow.getHandle(json.runId);
    };
  }
}
