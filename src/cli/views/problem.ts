import { formatProblem } from '../../client/definitions/saved-text.ts';
import type { Problem } from '../../client/index.ts';
import { note } from '../output.ts';
import { plain } from '../text.ts';
import { shortPath } from './words.ts';

export function problemView(problem: Problem): string {
  return plain(formatProblem({ ...problem, file: shortPath(problem.file) }));
}

export const noteProblem = (problem: Problem) => note(problemView(problem));
