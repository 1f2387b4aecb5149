import { clip } from '../protocol/clip.ts';
import type { Graph, GraphEdge, GraphNode } from '../protocol/graph.ts';
import type { Block, NodeId, OutlinePlace, Plan, PlanNode } from './plan.ts';
import type { Template } from './template.ts';

const LONGEST_CONDITION = 40;

/** Where control goes: to a step, or with null to the run's end. */
type Way = Omit<GraphEdge, 'from' | 'to'> & { to: Block };

/** What follows a step that is the last of its block, and where a `return` in it leads. */
interface Enclosure {
  after: Block;
  returnsTo: Block;
}

export const graphIdOf = (node: NodeId) => `n${node}`;

/** The entry procedure's steps, reachable or not. A `call` is one node, and a `goto` only an edge. */
export function graphOf(plan: Plan): Graph {
  if (plan.nodes.some(({ outline }) => outline)) return outlineGraph(plan, graphIdOf);
  const body = plan.procedures[plan.id]?.body ?? null;
  const ways = new Map<NodeId, Way[]>();
  collectWays(plan, body, { after: null, returnsTo: null }, ways);

  const nodes: GraphNode[] = [{ id: 'start', label: 'start', kind: 'start' }];
  const edges = edgesFrom('start', [{ to: body }]);
  for (const [index, onward] of [...ways].sort(([a], [b]) => a - b)) {
    const node = plan.nodes[index];
    if (!node || isHidden(node)) continue;
    nodes.push({ id: graphIdOf(index), label: node.title ?? node.name, kind: kindOf(node), source: node.source });
    edges.push(...edgesFrom(graphIdOf(index), onward));
  }
  if (edges.some(({ to }) => to === 'end')) nodes.push({ id: 'end', label: 'end', kind: 'end' });
  return { nodes, edges };

  function edgesFrom(from: string, onward: Way[]): GraphEdge[] {
    const all = onward.flatMap((way) => pastHidden(way, []));
    const drawn = all.map(({ to, ...look }) => ({ from, to: to === null ? 'end' : graphIdOf(to), ...look }));
    return [...new Map(drawn.map((edge) => [`${edge.to} ${edge.label}`, edge])).values()];
  }

  function pastHidden(way: Way, passed: NodeId[]): Way[] {
    const { to, ...look } = way;
    const node = to === null ? undefined : plan.nodes[to];
    if (to === null || !node || !isHidden(node)) return [way];
    if (passed.includes(to)) return [];
    return (ways.get(to) ?? []).flatMap((next) => pastHidden({ ...look, ...next }, [...passed, to]));
  }
}

const isHidden = (node: PlanNode) => node.plumbing || (node.kind === 'jump' && !node.title);

function collectWays(plan: Plan, block: Block, enclosure: Enclosure, ways: Map<NodeId, Way[]>): void {
  const jumps: NodeId[] = [];
  for (let at = block; at !== null && !ways.has(at); at = plan.nodes[at]?.next ?? null) {
    const node = plan.nodes[at];
    if (!node) break;
    const after = node.next ?? enclosure.after;
    const onward: Way[] = [];
    ways.set(at, onward);
    const enter = (inner: Block, look: Omit<Way, 'to'>, returnsTo = enclosure.returnsTo): Way => {
      collectWays(plan, inner, { after, returnsTo }, ways);
      return { to: inner ?? after, ...look };
    };
    onward.push(...waysOf(node, { ...enclosure, after }, enter));
    if (node.when && (node.kind === 'jump' || node.kind === 'exit')) {
      for (const way of onward) way.label ??= conditionText(node.when);
      onward.push({ to: after });
    }
    if (typeof node.onError === 'object') onward.push(enter(node.onError.handler, { label: 'error', dashed: true }));
    if (node.kind === 'jump') jumps.push(node.to);
  }
  // A compiler may lay out blocks that only a jump leads to.
  if (enclosure.after === null) for (const target of jumps) collectWays(plan, target, enclosure, ways);
}

type Enter = (block: Block, look: Omit<Way, 'to'>, returnsTo?: Block) => Way;

function waysOf(node: PlanNode, { after, returnsTo }: Enclosure, enter: Enter): Way[] {
  switch (node.kind) {
    case 'jump':
      return [{ to: node.to }];
    case 'exit':
      return node.how === 'return' ? [{ to: returnsTo }] : [];
    case 'branch': {
      const cases = node.cases.map(({ when, body, title }) =>
        enter(body, labelled(title ?? (node.plumbing ? '' : when ? conditionText(when) : 'else'))),
      );
      return node.cases.every(({ when }) => when) ? [...cases, { to: after }] : cases;
    }
    case 'spawn':
      if ('items' in node.over) return [enter(node.over.body, { label: `each ${node.over.as}` }, after)];
      return Object.entries(node.over.branches).map(([label, branch]) => enter(branch, { label }, after));
    default:
      return [{ to: after }];
  }
}

const labelled = (label: string) => (label ? { label } : {});

function conditionText(when: Template): string {
  return 'expr' in when ? clip(when.expr.trim(), LONGEST_CONDITION) : 'if';
}

export function kindOf(node: PlanNode): string {
  if (node.outline) return node.outline.kind;
  switch (node.kind) {
    case 'do':
      return node.activity;
    case 'assign':
      return 'set';
    case 'branch':
      return 'switch';
    case 'exit':
      return node.how;
    case 'spawn':
      return 'items' in node.over ? 'each' : 'parallel';
    case 'wait':
      return node.for.kind === 'approve' || node.for.kind === 'ask' ? node.for.kind : 'wait';
    default:
      return node.kind;
  }
}

/** The graph of a plan whose jumps are computed: the steps that have an outline, and the places that those name. */
export function outlineGraph({ nodes: steps, labels = {} }: Plan, idOf: (node: NodeId) => string): Graph {
  const nodes: GraphNode[] = [{ id: 'start', label: 'start', kind: 'start' }];
  const elsewhere = new Map<string, GraphNode>();
  const edges = new Map<string, GraphEdge>();

  function idOfPlace({ label, title, kind }: OutlinePlace): string {
    const step = labels[label];
    if (step !== undefined) return idOf(step);
    const node = elsewhere.get(label) ?? { id: `x${elsewhere.size}`, label: title, kind };
    elsewhere.set(label, node);
    return node.id;
  }

  steps.forEach(({ outline, title, name, source }, index) => {
    if (!outline) return;
    const id = outline.kind === 'start' ? 'start' : idOf(index);
    if (id !== 'start') nodes.push({ id, label: title ?? name, kind: outline.kind, source });
    for (const { from, to, ...look } of outline.ways) {
      const edge = { from: from ? idOfPlace(from) : id, to: to ? idOfPlace(to) : 'end', ...look };
      edges.set(JSON.stringify(edge), edge);
    }
  });
  nodes.push(...elsewhere.values());
  if ([...edges.values()].some(({ to }) => to === 'end')) nodes.push({ id: 'end', label: 'end', kind: 'end' });
  return { nodes, edges: [...edges.values()] };
}
