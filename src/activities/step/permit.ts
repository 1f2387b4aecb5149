import { createHash } from 'node:crypto';
import { mkdir, open, rename, rm, unlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Context } from '@temporalio/activity';
import type { Project } from '../../project/folder/project.ts';
import { runFolder } from '../../project/folder/run-files.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { Host } from '../host.ts';
import { StepError } from '../step-runner.ts';

/** By then Temporal has heard how the step ended, or has sent its next attempt. */
const KEPT_MS = 120_000;

/**
 * A browser step's right to give its first input, as an empty file. The attempt that gives the input deletes the file
 * first; an attempt that follows a lost one may run only if it can still take the file over. The file system lets just
 * one of the two succeed, and a file that is lost errs towards "it may have acted".
 */
export class Permit {
  readonly #stem: string;
  readonly #attempt: number;

  /** @param activity Names the activity for good. @param attempt Temporal's count, from 1. */
  constructor(project: Project, runId: string, activity: string, attempt: number) {
    const name = createHash('sha256').update(activity).digest('hex').slice(0, 24);
    this.#stem = join(runFolder(project, runId), 'permits', name);
    this.#attempt = attempt;
  }

  /** Takes the permit for this attempt. False if an earlier attempt has spent it, or may have. */
  async take(): Promise<boolean> {
    const own = this.#fileOf(this.#attempt);
    if (this.#attempt === 1) {
      await mkdir(dirname(own), { recursive: true });
      await writeFile(own, '');
      return true;
    }
    for (let earlier = this.#attempt - 1; earlier > 0; earlier--) {
      if (await succeeds(rename(this.#fileOf(earlier), own))) return true;
    }
    return false;
  }

  async spend(): Promise<void> {
    const own = this.#fileOf(this.#attempt);
    if (!(await succeeds(unlink(own)))) throw new StepError('Another attempt has taken over.', { code: 'interrupted' });
    const folder = await open(dirname(own));
    await folder.sync().finally(() => folder.close());
  }

  /** Removes the permit of a step that has ended, once no further attempt can come for it. */
  discardSoon(): void {
    setTimeout(() => void succeeds(rm(this.#fileOf(this.#attempt))), KEPT_MS).unref();
  }

  #fileOf(attempt: number): string {
    return `${this.#stem}.${attempt}`;
  }
}

const succeeds = (work: Promise<void>) =>
  work.then(
    () => true,
    () => false,
  );

/** Well within the shortest heartbeat timeout, so Temporal cannot have given up on an attempt that is younger. */
const SURELY_WANTED_MS = 1000;

/**
 * Makes the check that an attempt passes just before it acts. One that was held up may have been reported as unknown
 * meanwhile, and if it acted now, it would be after a person had looked and found nothing.
 */
export function stillWanted({ temporal }: Host): () => Promise<void> {
  const { taskToken, currentAttemptScheduledTimestampMs: scheduledAt } = Context.current().info;
  return async () => {
    if (Date.now() - scheduledAt < SURELY_WANTED_MS) return;
    await temporal.client.workflowService
      .recordActivityTaskHeartbeat({ namespace: temporal.namespace, taskToken })
      .catch((cause: unknown) => {
        const message = `It was held up, and Temporal may no longer wait for it (${messageOf(cause)}).`;
        throw new StepError(message, { code: 'interrupted' }, { cause });
      });
  };
}
