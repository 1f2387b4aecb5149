import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { stateFolder } from '../../project/folder/project.ts';
import type { Request } from '../agent/request.ts';
import { hashOf } from '../files/append-journal.ts';
import type { StepContext } from '../step-runner.ts';

/** The counts of visits in a step's label. Raymond tries a failed state again by visiting it again. */
const VISIT_COUNTS = /~\d+(?=[^"]*"\]$)/g;

/**
 * The session in which claude has acted on a task without finishing it. A fresh session would act again, knowing
 * nothing of that. It is noted in a file, since a worker that dies reports nothing.
 */
export class UnfinishedSession {
  readonly #file: string;

  constructor({ prompt, cwd = '' }: Request, context: StepContext) {
    const task = hashOf(context.visit.replace(VISIT_COUNTS, ''), prompt ?? '', context.cwd, cwd);
    this.#file = join(stateFolder(context.project, 'claude'), task);
  }

  read(): string | undefined {
    return existsSync(this.#file) ? readFileSync(this.#file, 'utf8') : undefined;
  }

  keep(session: string): void {
    writeFileAtomic.sync(this.#file, session);
  }

  forget(): void {
    rmSync(this.#file, { force: true });
  }
}
