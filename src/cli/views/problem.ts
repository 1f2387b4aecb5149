import { formatProblem } from '../../client/definitions/definitions.ts';
import type { Problem } from '../../client/index.ts';
import { plain } from '../text.ts';
import { shortPath } from './words.ts';

export function problemView(problem: Problem): string {
  return plain(formatProblem({ ...problem, file: shortPath(problem.file) }));
}
