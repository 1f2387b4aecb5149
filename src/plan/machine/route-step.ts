import type { Block, Plan, PlanNode, PlanPart, RouteNode } from '../plan.ts';
import type { Event, Move } from './state.ts';
import type { Visit } from './threads.ts';
import { computeName } from './values.ts';

export function routeStep(visit: Visit, { to, ifMissing = null }: RouteNode, event: Event): Move {
  if (event.kind === 'block-ended' && 'exit' in event.ending) return event.ending;
  const { labels = {} } = visit.machine.plan;
  const label = computeName(visit, to, 'to');
  const target = Object.hasOwn(labels, label) ? labels[label] : undefined;
  if (target !== undefined) return { jump: target, leaves: 0 };
  if (event.kind === 'start' && ifMissing !== null) return { enter: ifMissing };
  return { exit: { kind: 'error', message: `The plan has no label "${label}".`, permanent: true } };
}

/** Passes on the move of a step that `grows`. */
export function growPlan({ machine }: Visit, move: Move): Move {
  if ('value' in move && move.value !== null) addPart(machine.plan, move.value as unknown as PlanPart);
  return move;
}

/** Appends the part to the plan, unless another thread has already added all of its labels. */
export function addPart(plan: Plan, part: PlanPart): void {
  const added = Object.entries(part.labels).filter(([label]) => !Object.hasOwn(plan.labels ?? {}, label));
  if (added.length === 0) return;
  const offset = plan.nodes.length;
  plan.labels = { ...plan.labels, ...Object.fromEntries(added.map(([label, node]) => [label, node + offset])) };
  // A copy, as the part is also a step's value, which a retry may add to another plan.
  const nodes: PlanNode[] = JSON.parse(JSON.stringify(part.nodes));
  for (const node of nodes) shift(node, offset);
  plan.nodes.push(...nodes);
}

function shift(node: PlanNode, offset: number): void {
  const moved = (block: Block) => (block === null ? null : block + offset);
  const move = (owner: { body: Block }) => {
    owner.body = moved(owner.body);
  };
  node.next = moved(node.next);
  if (typeof node.onError === 'object') node.onError.handler = moved(node.onError.handler);
  if (node.kind === 'jump') node.to += offset;
  else if (node.kind === 'route') node.ifMissing = moved(node.ifMissing ?? null);
  else if (node.kind === 'branch') node.cases.forEach(move);
  else if (node.kind === 'detach') move(node);
  else if (node.kind === 'do' && node.once?.check) move(node.once.check);
  else if (node.kind === 'spawn') {
    const { over } = node;
    if ('items' in over) move(over);
    else for (const [name, block] of Object.entries(over.branches)) over.branches[name] = moved(block);
  }
}
