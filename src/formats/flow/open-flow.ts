import type { Plan } from '../../plan/plan.ts';
import { clip } from '../../protocol/clip.ts';
import type { FlowComponent } from '../../protocol/flow.ts';
import { INTERNAL_PREFIX } from '../../protocol/names.ts';
import { isError, type Problem } from '../problem.ts';
import type { Source } from '../source/parse-source.ts';
import { Place } from '../source/place.ts';
import { compileFlow } from './compile-flow.ts';
import { checkIds, checkSense, readComponents, warnOfCycles } from './read-flow.ts';
import { inIdOrder } from './routes.ts';

const LONGEST_QUESTION = 30;

export interface OpenedFlow {
  /** The components that can be read, in id order. */
  components: FlowComponent[];
  /** Set if the Flow can run, which some errors of validation do not prevent. */
  plan?: Plan;
  problems: Problem[];
}

/** Reads and compiles a Flow. For a run, a mistake that leaves it clear what should happen is only a warning. */
export function openFlow(name: string, source: Source, purpose: 'run' | 'check'): OpenedFlow {
  const problems = [...source.problems];
  if (source.value === undefined) return { components: [], problems };
  const root = new Place(source, (problem) => problems.push(problem));
  if (name.startsWith(INTERNAL_PREFIX)) root.error(`No name may start with "${INTERNAL_PREFIX}".`, 'Rename the file.');
  const placed = readComponents(source.value, root);
  const components = inIdOrder(placed).map(({ place: _, ...component }) => component);
  // What follows from a field that could not be read would only mislead.
  if (!problems.some(isError)) checkIds(placed);
  if (problems.some(isError)) return { components, problems };

  const severity = purpose === 'run' ? 'warning' : 'error';
  problems.push(...source.repeatedKeys.map((problem): Problem => ({ ...problem, severity })));
  checkSense(placed, severity);
  if (purpose === 'check') warnOfCycles(placed);
  return { components, problems, plan: compileFlow(name, placed) };
}

/** Sums a Flow up in a line, such as `Plan -> ?Lint clean? -> Goal`. */
export function outlineOf(components: FlowComponent[]): string {
  const question = (prompt: string) => `?${clip(prompt, LONGEST_QUESTION).replace(/[?？]$/, '')}?`;
  return components.map((each) => (each.type === 'dialog' ? each.mode : question(each.prompt))).join(' -> ');
}
