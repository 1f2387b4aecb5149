import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** The files that take minutes. One of them at the end of a run would leave the other cores idle. */
const LONG =
  /(docs\/examples|automations\/\w+|real-sites|test\/(record[\w-]*|inspect|install)|drill|faults|suspend|gate|browser\/(perform|run-browser))\.test\.ts$/;

/** Vitest's own order knows durations only from an earlier run, and only within one of its projects. */
export class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ moduleId }: TestSpecification) => (LONG.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}
