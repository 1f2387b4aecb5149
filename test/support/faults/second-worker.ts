import type { RunningCommand } from '../command.ts';
import type { TestProject } from '../project.ts';

/** A `pawl worker` beside the project's own, which serves the same queues and browsers. The project ends it. */
export class SecondWorker {
  readonly #project: TestProject;
  #command: RunningCommand | undefined;

  constructor(project: TestProject) {
    this.#project = project;
  }

  /** SIGKILLs the one that runs, and resolves when the next is ready. */
  async restart(): Promise<void> {
    if (this.#command?.child.exitCode != null)
      throw new Error(`The second worker ended: ${this.#command.output.stderr}`);
    this.#command?.child.kill('SIGKILL');
    this.#command = this.#project.spawn(['worker']);
    await this.#command.printed('The worker is ready');
  }
}
