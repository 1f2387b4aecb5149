import type { Block, EachItem, Plan, PlanNode } from './plan.ts';

/** The steps of one list, in order. */
export function stepsOf({ nodes }: Plan, block: Block): PlanNode[] {
  const steps = [];
  for (let node = nodes[block ?? -1]; node; node = nodes[node.next ?? -1]) steps.push(node);
  return steps;
}

/** The lists of steps that a step runs, other than its `onError`. */
export function blocksOf(node: PlanNode, plan: Plan): Block[] {
  if (node.kind === 'call') return [plan.procedures[node.procedure]?.body ?? null];
  if (node.kind === 'branch') return node.cases.map(({ body }) => body);
  if (node.kind === 'spawn') return 'items' in node.over ? [node.over.body] : Object.values(node.over.branches);
  return node.kind === 'do' && node.once?.check ? [node.once.check.body] : [];
}

export const handlerOf = ({ onError }: PlanNode): Block => (typeof onError === 'object' ? onError.handler : null);

export const loopOf = (node: PlanNode): EachItem | undefined =>
  node.kind === 'spawn' && 'items' in node.over ? node.over : undefined;

/** Visits every step that a block can run, with the steps that enclose it. Each call is followed once, if at all. */
export function walk(
  plan: Plan,
  start: Block,
  visit: (node: PlanNode, trail: PlanNode[]) => void,
  { throughCalls = true } = {},
): void {
  const followed = new Set<PlanNode>();
  const enter = (block: Block, trail: PlanNode[]) => {
    for (const node of stepsOf(plan, block)) {
      visit(node, trail);
      enter(handlerOf(node), trail);
      if (node.kind === 'call' && (!throughCalls || followed.has(node))) continue;
      if (node.kind === 'call') followed.add(node);
      for (const inner of blocksOf(node, plan)) enter(inner, [...trail, node]);
    }
  };
  enter(start, []);
}

export function stepsWithin(plan: Plan, start: Block, options?: { throughCalls: boolean }): PlanNode[] {
  const steps: PlanNode[] = [];
  walk(plan, start, (node) => steps.push(node), options);
  return steps;
}

/** The step may change something outside the run. */
export const hasEffect = (node: PlanNode) => node.kind === 'agent' || (node.kind === 'do' && node.inDryRun !== 'run');

/** The step's effect adds up when it is repeated. */
export const isLasting = (node: PlanNode) =>
  node.kind === 'do' ? Boolean(node.once || node.repeat === 'never' || node.writesBack) : node.kind === 'agent';

/** pawl can see what such a step sends. A script or a plugin may do anything, or nothing. */
export const isRemote = (node: PlanNode) => node.kind === 'do' && ['http', 'email', 'browser'].includes(node.activity);

/** The ledger stores in which a run of the plan can come upon another run's `once` key; `any` if one is computed. */
export function onceStores({ id, nodes }: Plan): string[] | 'any' {
  const onces = nodes.flatMap((node) => (node.kind === 'do' && node.once) || []);
  if (onces.length === 0) return [];
  const dedups = nodes.flatMap((node) => (node.kind === 'spawn' && 'items' in node.over && node.over.dedup) || []);
  const stores = [...onces, ...dedups].flatMap(({ store }) => store ?? []);
  return stores.every((store) => 'value' in store) ? [id, ...stores.map(({ value }) => String(value))] : 'any';
}
