import assert from 'node:assert/strict';
import type { Client } from '@temporalio/client';
import type { StartOptions } from '../../src/client/index.ts';
import { Pawl } from '../../src/client/index.ts';
import { eventually } from '../support/eventually.ts';
import type { TestProject } from '../support/project.ts';
import type { Site } from '../support/site.ts';

/** What to record, by name: a workflow ID, with its client if that is not the one for runs. */
export type Takes = Record<string, string | [Client, string]>;

export type Stage = Awaited<ReturnType<typeof setStage>>;

/** What the scenes share. */
export async function setStage(project: TestProject, site: Site) {
  const { client, ledger } = await project.connect();
  const pawl = new Pawl({ project: project.root });
  const launch = { env: project.env, cwd: project.root };

  /** Waits for a run to succeed, and yields its ID. */
  async function succeeds(started: { runId: string } | Promise<{ runId: string }>): Promise<string> {
    const record = await pawl.wait((await started).runId);
    assert.equal(record.status, 'success', record.error);
    return record.runId;
  }

  return {
    project,
    site,
    client,
    ledger,
    pawl,
    launch,
    succeeds,
    run: (id: string, options?: StartOptions) => succeeds(pawl.start(id, { ...launch, ...options })),
    /** The inbox item for which a run waits. */
    itemOf: (runId: string) =>
      eventually(async () => (await pawl.inbox()).find((item) => item.runId === runId) ?? false),
    /** The ID of a workflow of this type. */
    oneOf: (type: string, { workflow } = client) =>
      eventually(async () => {
        for await (const { workflowId } of workflow.list({ query: `WorkflowType = '${type}'` })) return workflowId;
        return false;
      }),
  };
}
