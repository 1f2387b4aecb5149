import type { FlowComponent } from '../../protocol/flow.ts';

export const inIdOrder = <T extends { id: number }>(components: T[]) => components.toSorted((a, b) => a.id - b.id);

/** Where each component can lead, in id order. Absent targets and a Goal's bounce-back are left out. */
function routesOf(components: FlowComponent[]): Map<number, number[]> {
  const ordered = inIdOrder(components);
  const ids = new Set(ordered.map(({ id }) => id));
  return new Map(
    ordered.map((component, index) => {
      const targets =
        component.type === 'logic' ? [component.goto_true, component.goto_false] : [ordered[index + 1]?.id];
      return [component.id, targets.filter((id): id is number => id !== undefined && ids.has(id))];
    }),
  );
}

/** The ids that a run can come to. */
export function reachable(components: FlowComponent[]): Set<number> {
  const routes = routesOf(components);
  const reached = new Set([...routes.keys()].slice(0, 1));
  for (const id of reached) for (const target of routes.get(id) ?? []) reached.add(target);
  return reached;
}

/** For each edge that a depth-first search finds leading back, the ids from its target to its source. */
export function cyclesOf(components: FlowComponent[]): number[][] {
  const routes = routesOf(components);
  const seen = new Set<number>();
  const cycles = new Map<string, number[]>();
  const path: number[] = [];
  const search = (id: number) => {
    if (seen.has(id)) return;
    seen.add(id);
    path.push(id);
    for (const target of routes.get(id) ?? []) {
      const cycle = path.includes(target) ? path.slice(path.indexOf(target)) : undefined;
      const members = cycle?.toSorted().join();
      if (cycle && members !== undefined && !cycles.has(members)) cycles.set(members, cycle);
      search(target);
    }
    path.pop();
  };
  for (const id of routes.keys()) search(id);
  return [...cycles.values()];
}
