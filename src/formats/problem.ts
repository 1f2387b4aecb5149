/** Something wrong in a file. Lines and columns count from 1. */
export interface Problem {
  severity: 'error' | 'warning';
  /** Absolute when it comes from the client. Inside pawl it is relative to the project, if the file lies there. */
  file: string;
  line: number;
  column: number;
  message: string;
  hint?: string;
}

/** A problem that is yet to be given a position. */
export type Finding = Pick<Problem, 'severity' | 'message' | 'hint'>;

export const isError = ({ severity }: Finding) => severity === 'error';

export function formatProblem({ severity, file, line, column, message, hint }: Problem): string {
  return `${file}:${line}:${column}: ${severity}: ${message}${hint ? `\n  ${hint}` : ''}`;
}

/** Each problem once, by position within its file; files keep the order in which they came up. */
export function inReadingOrder(problems: Problem[]): Problem[] {
  const files = [...new Set(problems.map(({ file }) => file))];
  const distinct = new Map(problems.map((problem) => [formatProblem(problem), problem]));
  return [...distinct.values()].sort(
    (a, b) => files.indexOf(a.file) - files.indexOf(b.file) || a.line - b.line || a.column - b.column,
  );
}
