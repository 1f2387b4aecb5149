import { z } from 'zod';
import { actionTraits, BROWSER_ACTIONS, VERBS, type Verb } from '../../formats/native/browser-actions.ts';
import type { Target } from '../../formats/native/schema/evaluated.ts';
import { describeTarget } from '../../project/chrome/locate.ts';
import type { Value, ValueMap } from '../../protocol/value.ts';
import { parseInput, StepError } from '../step-runner.ts';

/** An action as the runner has it. `position` is its place in the definition's list, counted from 1. */
export type Action<V extends Verb = Verb> = {
  [Name in V]: z.output<(typeof BROWSER_ACTIONS)[Name]['evaluated']> & { verb: Name; position: number };
}[V];

/** Checks every action before the first one runs, and drops those whose `if` is false. */
export function parseActions(input: Value): Action[] {
  const { actions } = parseInput(z.object({ actions: z.array(z.record(z.string(), z.custom<Value>())) }), input);
  return actions.flatMap((written, index) => (written.if === false ? [] : [parseAction(written, index + 1)]));
}

function parseAction(written: ValueMap, position: number): Action {
  const invalid = (why: string) => new StepError(`Action ${position} is not valid: ${why}`, { code: 'permanent' });
  const [verb, second] = VERBS.filter((name) => name in written);
  if (!verb || second) throw invalid(`it needs exactly one of ${VERBS.join(', ')}.`);
  const parsed = BROWSER_ACTIONS[verb].evaluated.safeParse(written);
  if (!parsed.success) throw invalid(`\n${z.prettifyError(parsed.error)}`);
  return { ...parsed.data, verb, position } as Action;
}

/** The value of the verb's own key, such as the target of a `click`. */
const subjectOf = (action: Action) => (action as Record<string, unknown>)[action.verb];

export const traits = (action: Action) => actionTraits(action.verb, subjectOf(action));

/** The button, field or list that the action works, if it works one. */
export const controlOf = (action: Action) => (traits(action).needsControl ? (subjectOf(action) as Target) : undefined);

/** Whether the action may make the page send something. A commit always counts; paging inside `extract` does not. */
export const givesInput = (action: Action) => action.commit === true || traits(action).effect !== 'looks';

/** Names an action in a log, as in `click button "Post"`. The text of a `fill` is left out, as it may be a secret. */
export function describeAction(action: Action): string {
  if (action.verb === 'eval') return 'eval';
  if (action.verb === 'screenshot') return `screenshot ${action.screenshot.path}`;
  if (action.verb === 'drag') return `drag ${describeTarget(action.drag)} to ${describeTarget(action.to)}`;
  const subject = subjectOf(action) as Target | number;
  return `${action.verb} ${typeof subject === 'number' ? subject : describeTarget(subject)}`;
}
