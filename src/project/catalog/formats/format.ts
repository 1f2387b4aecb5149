import type { On } from '../../../formats/events/on.ts';
import type { Problem } from '../../../formats/problem.ts';
import type { DefinitionFile } from '../../../formats/read-definition.ts';
import type { Timetable } from '../../../formats/schedule/timetable.ts';
import type { Source } from '../../../formats/source/parse-source.ts';
import type { Plan } from '../../../plan/plan.ts';
import type { FormatName, FormatTraits } from '../../../protocol/format-traits.ts';
import type { LintFinding } from '../../../protocol/lint.ts';
import type { Value } from '../../../protocol/value.ts';
import type { Project } from '../../folder/project.ts';

/** How the catalog finds and compiles one kind of workflow. Neither method throws for a broken file. */
export interface Format {
  /** Undefined unless the candidate is in this format. */
  open(candidate: Candidate): CatalogEntry | undefined;
  /** The workflows that lie outside `definitions/` and `workflows/`, or that no one file holds. */
  discover?(project: Project): CatalogEntry[];
  /** The workflows that the user has pointed this client at. They come ahead of any others with their ids. */
  preferred?(project: Project): CatalogEntry[];
}

/** A file or folder that the user named, or that lies in `definitions/` or `workflows/`. */
export interface Candidate {
  project: Project;
  /** Absolute. A named path need not exist, as in `flow.yaml/STATE`. */
  path: string;
  /** False when the catalog came across it. A folder that a format opens is not searched further. */
  named: boolean;
  /** Its content, if it is a JSON or YAML file. */
  source?: Source;
}

export interface CatalogEntry {
  id: string;
  name: string;
  description?: string;
  aliases: string[];
  hidden: boolean;
  schedule?: string | Timetable;
  on?: On;
  platform?: string;
  format: FormatName;
  traits: FormatTraits;
  /** Absolute. */
  file: string;
  /** As it is written; null if it cannot be read. */
  definition: Value;
  /** The problems that were found without compiling it. */
  problems: Problem[];
  /** Set if `call` can name it. */
  callable?: DefinitionFile;
  /** Set if its format has checks with names of their own. Undefined if it cannot be read, as `problems` then tells. */
  lint?(platform: 'unix' | 'windows'): LintFinding[] | undefined;
  /** `catalog` lists the project's workflows, for those that this one refers to. */
  compile(purpose: Purpose, catalog: () => CatalogEntry[]): Compiled;
}

/** Whether the plan is to run, or the workflow is only being checked. */
export type Purpose = 'run' | 'check';

/** There is a plan unless one of the problems is an error. */
export interface Compiled {
  plan?: Plan;
  problems: Problem[];
}

/** An id comes ahead of any alias. */
export function pickByName(all: CatalogEntry[], name: string): CatalogEntry | undefined {
  // A file's name may have its accents decomposed, and what a person types does not.
  const isName = (other: string) => other.normalize() === name.normalize();
  return (
    all.find(({ id }) => id === name) ??
    all.find(({ id }) => isName(id)) ??
    all.find(({ aliases }) => aliases.some(isName))
  );
}
