import { withinLimits } from '../expressions/cel/operations.ts';
import type { BranchNode, ExitNode, PlanNode } from '../plan.ts';
import type { Template } from '../template.ts';
import { activityStep } from './activity-step.ts';
import { agentStep } from './agent/agent-step.ts';
import { callStep } from './call-step.ts';
import { detachStep, gatherStep } from './detached.ts';
import { eachStep } from './each-step.ts';
import { notePassed } from './fresh-reads.ts';
import { item } from './item.ts';
import { onceStep } from './once-step.ts';
import { parallelStep } from './parallel-step.ts';
import { reuse } from './reuse.ts';
import { growPlan, routeStep } from './route-step.ts';
import type { Event, Move } from './state.ts';
import { addTrouble, type Visit } from './threads.ts';
import { compute, computeFlag, computeMap, computeText, rootOf } from './values.ts';
import { waitStep } from './waits.ts';

/**
 * What a step does on an event.
 * @throws ExpressionError, which fails the step.
 */
export function handle(visit: Visit, node: PlanNode, event: Event): Move {
  switch (node.kind) {
    case 'do':
      if (node.grows) return growPlan(visit, activityStep(visit, node, event));
      return node.once ? onceStep(visit, node, node.once, event) : activityStep(visit, node, event);
    case 'agent':
      return agentStep(visit, node, event);
    case 'assign': {
      const values = computeMap(visit, node.values, 'set');
      const root = rootOf(visit);
      root.vars = withinLimits({ ...root.vars, ...values });
      return { value: values };
    }
    case 'branch':
      return node.unit ? unitStep(visit, node, node.unit, event) : branchStep(visit, node, event);
    case 'jump':
      return { jump: node.to, leaves: node.leaves };
    case 'route':
      return routeStep(visit, node, event);
    case 'detach':
      return detachStep(visit, node);
    case 'gather':
      return gatherStep(visit, node);
    case 'call':
      return callStep(visit, node, event);
    case 'exit':
      return exitStep(visit, node);
    case 'spawn':
      if ('branches' in node.over) return parallelStep(visit, node.over.branches, event);
      return visit.frame.item ? item(visit, node.over, event) : eachStep(visit, node, node.over, event);
    case 'wait':
      return waitStep(visit, node, event);
  }
}

function branchStep(visit: Visit, { cases }: BranchNode, event: Event): Move {
  if (event.kind === 'block-ended') return event.ending;
  const taken = cases.find(({ when }) => !when || computeFlag(visit, when, 'if'));
  notePassed(
    visit,
    cases.filter((other) => other !== taken).map(({ body }) => body),
  );
  return taken ? { enter: taken.body } : { value: null };
}

/** A plan with outlines has no list of steps to get through, so its run counts the visits to those. */
function unitStep(visit: Visit, node: BranchNode, input: Template, event: Event): Move {
  const { state } = visit.machine;
  const starts = event.kind === 'start';
  visit.frame.unit = true;
  const move = (starts && reuse(visit, compute(visit, input))) || branchStep(visit, node, event);
  if ('value' in move && node.unfinished && computeFlag(visit, node.unfinished, 'unfinished', { self: move.value })) {
    visit.frame.incomplete = true;
  }
  if (node.outline) {
    const { completed = 0, total = 0 } = state.counts ?? {};
    state.counts = { completed: completed + Number('value' in move), total: total + Number(starts) };
  }
  return move;
}

function exitStep(visit: Visit, { how, value, overBudget }: ExitNode): Move {
  if (how === 'fail') return { exit: { kind: 'error', message: computeText(visit, value) } };
  const message = overBudget && compute(visit, overBudget);
  if (typeof message === 'string') addTrouble(visit, { reason: 'budget', message });
  return { exit: { kind: 'return', value: compute(visit, value) } };
}
