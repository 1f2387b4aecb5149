import { isError } from '../../formats/problem.ts';
import type { Plan } from '../../plan/plan.ts';
import type { Project } from '../folder/project.ts';
import { compileEntry, listDefinitions } from './catalog.ts';

/** The plan to look at; undefined while the definition is broken or gone. It is compiled only after a change. */
export function soundPlan(project: Project, id: string): Plan | undefined {
  const all = listDefinitions(project);
  const entry = all.find((each) => each.id === id);
  const compiled = entry && compileEntry(project, entry, 'check', all);
  return compiled?.problems.some(isError) ? undefined : compiled?.plan;
}
