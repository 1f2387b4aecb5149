import type { Block, PlanNode } from '../../plan/plan.ts';
import { isMap, type Value } from '../../protocol/value.ts';
import type { Place } from '../source/place.ts';
import { quote } from '../wording.ts';
import { ACTIVITY_STEPS, type ActivityStep, type ActivityStepKind } from './activity-steps.ts';
import { compileActivity } from './compile-activity.ts';
import { compileAgent } from './compile-agent.ts';
import { compileControl } from './compile-control.ts';
import { apart, type Context, type Linker, seeing } from './context.ts';
import { type Family, readKind } from './read-kind.ts';
import { type AgentStep, agentStep } from './schema/agent-step.ts';
import { type ControlStep, controlSteps } from './schema/control-steps.ts';
import { isKeyword, RUN_FIELDS, Scope } from './scope.ts';
import { compileDuration, compileTyped, fieldsOf } from './templates.ts';

type Step = ActivityStep | AgentStep | ControlStep;

const activitySteps = Object.fromEntries(Object.entries(ACTIVITY_STEPS).map(([kind, { schema }]) => [kind, schema]));

export const STEPS: Family<Step> = {
  noun: 'step',
  schemas: { ...activitySteps, agent: agentStep, ...controlSteps },
  unavailable: {},
};

/** Gives `compile` the context of a definition's top level, then checks what could only be checked at the end. */
export function withinDefinition<T>(linker: Linker, configKeys: string[], compile: (context: Context) => T): T {
  const unit: Context['unit'] = { ...linker, configKeys, stepIds: new Set(), unnamed: new Map(), afterwards: [] };
  const compiled = compile({ unit, scope: new Scope(), jumpTargets: [], compileSteps });
  for (const work of unit.afterwards) work();
  return compiled;
}

function compileSteps(written: Value[], listPlace: Place, outer: Context): Block {
  const { draft } = outer.unit;
  const targets = new Map<string, number>();
  const context = { ...outer, jumpTargets: [targets, ...outer.jumpTargets] };
  const steps = written.flatMap((each, index) => {
    const place = listPlace.at(index);
    if (isMap(each) && typeof each.id === 'string') {
      declare(each.id, place.at('id'), context);
      // A step that turns out to be faulty is no reason to report a `goto` as well.
      targets.set(each.id, -1);
    }
    const node = compileStep(each, place, context);
    if (!node) context.scope.markIncomplete();
    return node ? [{ node, place }] : [];
  });
  const first = draft.addBlock(steps);
  steps.forEach(({ node }, index) => {
    if (node.id !== undefined) targets.set(node.id, (first ?? 0) + index);
  });
  return first;
}

function declare(id: string, place: Place, { unit, scope }: Context): void {
  if (isKeyword(id)) place.error(`${quote(id)} is a reserved word in expressions.`, 'Choose another id.');
  unit.stepIds.add(id);
  scope.declare(id, place);
  unit.afterwards.push(() => scope.reportDuplicate(id, place));
}

function compileStep(written: Value, place: Place, context: Context): PlanNode | undefined {
  const read = readKind(STEPS, written, place);
  if (!read) return undefined;
  const { kind, value: step } = read;
  const name = step.id ?? nextName(kind, context);
  const body = compileBody(kind, step, place, context);
  const retry = 'retry' in step ? step.retry : undefined;
  // The body is extended in place, not copied, since a `goto` writes its target into it later.
  return Object.assign(body, {
    id: step.id,
    name,
    source: place.position,
    next: null,
    when: fieldsOf(step, place, context)('if', compileTyped),
    retry: retry && {
      attempts: retry.attempts,
      delay: fieldsOf(retry, place.at('retry'), context)('delay', compileDuration) ?? { value: 1000 },
    },
    onError: compileOnError(step.onError, place.at('onError'), context),
  });
}

function compileBody(kind: string, step: Step, place: Place, context: Context) {
  if ('agent' in step) return compileAgent(step, place, context);
  if (kind in ACTIVITY_STEPS) return compileActivity(kind as ActivityStepKind, step as ActivityStep, place, context);
  return compileControl(step as ControlStep, place, context);
}

function nextName(kind: string, { unit }: Context): string {
  const count = (unit.unnamed.get(kind) ?? 0) + 1;
  unit.unnamed.set(kind, count);
  return `${kind}-${count}`;
}

function compileOnError(onError: Step['onError'], place: Place, context: Context): PlanNode['onError'] {
  if (!Array.isArray(onError)) return onError === 'fail' ? undefined : onError;
  return {
    handler: compileSteps(
      onError,
      place,
      seeing(context, { error: ['message', 'status', 'usageLimit', 'resetsAt', 'resetsInMs'] }),
    ),
  };
}

const NOTICE_FIELDS = ['status', 'reason', 'error', 'command', 'workflow'];

export function compileNotify(steps: Value[], place: Place, context: Context): Block {
  return context.compileSteps(steps, place, apart(context, { run: [...RUN_FIELDS, ...NOTICE_FIELDS] }));
}
