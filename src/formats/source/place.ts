import type { Finding, Problem } from '../problem.ts';
import type { Source } from './parse-source.ts';
import type { Path } from './syntax.ts';

/** A spot in a file, at which problems can be reported. */
export class Place {
  readonly #source: Source;
  readonly #onProblem: (problem: Problem) => void;

  constructor(
    source: Source,
    onProblem: (problem: Problem) => void,
    readonly path: Path = [],
  ) {
    this.#source = source;
    this.#onProblem = onProblem;
  }

  at(...keys: Path): Place {
    return new Place(this.#source, this.#onProblem, [...this.path, ...keys]);
  }

  get position(): { file: string; line: number } {
    return { file: this.#source.file, line: this.#source.locate(this.path).line };
  }

  report({ severity, message, hint }: Finding): void {
    this.#onProblem({ severity, file: this.#source.file, ...this.#source.locate(this.path), message, hint });
  }

  error(message: string, hint: string): void {
    this.report({ severity: 'error', message, hint });
  }

  warn(message: string, hint: string): void {
    this.report({ severity: 'warning', message, hint });
  }
}
