import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { closeRememberedTabs } from '../../project/chrome/tab-memory.ts';
import { armDrill, isArmed, type KillPoint, readTrace } from '../../project/folder/drill-files.ts';
import { type Project, projectAt } from '../../project/folder/project.ts';
import { PawlError } from '../../protocol/errors.ts';
import { INBOX_KINDS, takesAnswer } from '../../protocol/inbox-kinds.ts';
import type { RunRecord } from '../../protocol/run.ts';
import { down } from '../admin/background.ts';
import { Pawl } from '../pawl.ts';
import type { StartOptions } from '../types.ts';
import type { Observed } from './verdict.ts';

const INBOX_POLL_MS = 250;
const siteState = z.object({ posts: z.array(z.unknown()), comments: z.array(z.unknown()) });

/** A throwaway state folder with its own server, worker and ledger, on the project's own definitions. */
export class DrillGround {
  readonly #project: Project;
  readonly #pawl: Pawl;

  constructor(root: string) {
    this.#project = projectAt(root, mkdtempSync(join(tmpdir(), 'pawl-drill-')));
    this.#pawl = new Pawl({ project: root, stateDir: this.#project.stateDir });
  }

  async run(workflow: string, options: StartOptions, killAt: KillPoint | undefined, signal: AbortSignal) {
    armDrill(this.#project, killAt);
    const { runId, practiceSites } = await this.#pawl.start(workflow, { ...options, fresh: options.practice });
    const record = await this.#seeThrough(runId, signal);
    const keys = await this.#pawl.ledger.list();
    const unknownKeys = keys.filter((key) => key.state === 'unknown' && key.runId === runId);
    const sites = practiceSites && siteState.parse(await (await fetch(`${practiceSites}/state`)).json());
    const observed: Observed = {
      record,
      trace: readTrace(this.#project),
      unknownKeys: unknownKeys.map(({ store, key }) => `${store} ${key}`),
      posts: sites ? sites.posts.length + sites.comments.length : null,
    };
    return { observed, killed: !isArmed(this.#project) };
  }

  async close(): Promise<void> {
    await this.#pawl.close();
    await down(this.#project, { now: true });
    await closeRememberedTabs(this.#project);
    rmSync(this.#project.stateDir, { recursive: true, force: true, maxRetries: 5 });
  }

  /** Waits for the run's record, and approves its drafts as they come. */
  async #seeThrough(runId: string, signal: AbortSignal): Promise<RunRecord> {
    const ended = this.#pawl.wait(runId, { signal });
    for (;;) {
      const record = await Promise.race([ended, sleep(INBOX_POLL_MS)]);
      if (record) return record;
      for (const item of await this.#pawl.inbox()) {
        if (item.repair?.isLeft) continue;
        if (item.repair || !takesAnswer(item, 'approve')) {
          throw new PawlError(
            'refused',
            `Step "${item.step}" waits for ${INBOX_KINDS[item.kind].waitsFor}, which a drill cannot give: ${item.text}`,
          );
        }
        await this.#pawl.approve(item);
      }
    }
  }
}
