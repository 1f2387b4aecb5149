import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import type { WorkflowHandle } from '@temporalio/client';
import { handOverLaunch } from '../src/project/supervisor/launch-context.ts';
import { RUN_QUEUE, WORKFLOW_TASK_TIMEOUT_MS } from '../src/protocol/names.ts';
import type { RunRecord } from '../src/protocol/run.ts';
import type { ValueMap } from '../src/protocol/value.ts';
import { TestProject } from '../test/support/project.ts';
import { msPerActivity } from './history.ts';

type Run = WorkflowHandle<() => Promise<RunRecord>>;

/** A throwaway project whose runs are started as `pawl start` does it, but over one kept connection. */
export class BenchProject extends TestProject {
  constructor() {
    super({ ownProcesses: true });
  }

  async begin(id: string, config: ValueMap = {}): Promise<Run> {
    const { client } = await this.connect();
    const workflowId = `${id}/${randomUUID()}`;
    await handOverLaunch(this, workflowId, { env: { PATH: this.bin, HOME: this.home }, cwd: this.root });
    const options = { workflowId, taskQueue: RUN_QUEUE, workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS };
    return client.workflow.start(id, { ...options, args: [{ config }] });
  }

  /** @throws unless the run ends in success. */
  async run(id: string, config?: ValueMap): Promise<{ run: Run; record: RunRecord }> {
    const run = await this.begin(id, config);
    const record = await run.result();
    assert.equal(record.status, 'success', record.error);
    return { run, record };
  }

  /** Defines `count` copies of a step, and yields a function that runs them and tells what one cost. */
  repeated(id: string, count: number, step: ValueMap): () => Promise<number> {
    this.define({ id, steps: Array.from({ length: count }, () => step) });
    const [kind = ''] = Object.keys(step);
    return async () => msPerActivity((await this.run(id)).run, kind, count);
  }

  /** A step that runs as a regular activity and does next to nothing, so that the engine's cost is all there is. */
  plainStep() {
    return { read: { path: this.write('small.txt', 'A small file.\n') } };
  }
}
