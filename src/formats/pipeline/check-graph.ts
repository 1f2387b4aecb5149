import type { Place } from '../source/place.ts';
import { didYouMean, listed, quote } from '../wording.ts';
import { END, type PipelineDefinition } from './schema.ts';

/** Where a run can go from one node. */
export interface Route {
  /** The nodes that can follow; there is at least one. */
  targets: string[];
  /** The router that chooses among the targets. */
  condition?: { written: string; place: Place };
}

/** Reports what is wrong with the graph, and yields each node's route. */
export function checkGraph(pipeline: PipelineDefinition, place: Place): Map<string, Route> {
  const ids = pipeline.nodes.map(({ node_id }) => node_id);
  const isNode = (id: string, here: Place, others: string[] = []) => {
    const valid = [...ids, ...others];
    if (valid.includes(id)) return true;
    here.error(`There is no node ${quote(id)}.`, didYouMean(id, valid) ?? `Write ${listed(valid, 'or')}.`);
    return false;
  };
  ids.forEach((id, index) => {
    if (ids.indexOf(id) === index) return;
    place.at('nodes', index, 'node_id').error(`Another node is named ${quote(id)}.`, 'Rename one of the two.');
  });

  const edges = (pipeline.transitions ?? []).map((edge, index) => ({ ...edge, place: place.at('transitions', index) }));
  const ends = edges.flatMap((edge) => [
    isNode(edge.from_phase, edge.place.at('from_phase')),
    isNode(edge.to_phase, edge.place.at('to_phase'), [END]),
  ]);
  const routes = new Map(ids.map((id) => [id, routeOf(edges.filter(({ from_phase }) => from_phase === id))]));

  pipeline.terminal_nodes?.forEach((id, index) => {
    const here = place.at('terminal_nodes', index);
    if (!isNode(id, here) || routes.get(id)?.targets.includes(END)) return;
    here.warn(`No run ends at ${quote(id)}, as all of its transitions lead on.`, `Give it one to ${END}.`);
  });

  if (isNode(pipeline.entry_point, place.at('entry_point')) && ends.every(Boolean)) {
    const reached = new Set([pipeline.entry_point]);
    for (const id of reached) for (const target of routes.get(id)?.targets ?? []) reached.add(target);
    ids.forEach((id, index) => {
      if (reached.has(id)) return;
      place
        .at('nodes', index)
        .error(`No run can reach the node ${quote(id)}.`, 'Add a transition to it, or remove it.');
    });
    if (!reached.has(END)) place.at('transitions').warn('No run can end.', `Add a transition to ${END}.`);
  }
  return routes;
}

function routeOf(edges: { from_phase: string; to_phase: string; condition?: string | null; place: Place }[]): Route {
  const [first] = edges;
  if (!first) return { targets: [END] };
  const targets = [...new Set(edges.map(({ to_phase }) => to_phase))];
  const [routed, ...alsoRouted] = edges.filter(({ condition }) => condition);
  if (!routed?.condition) {
    for (const { to_phase, place } of edges.filter(({ to_phase }) => to_phase !== first.to_phase)) {
      const message = `Nothing chooses between ${quote(first.to_phase)} and ${quote(to_phase)}.`;
      place.error(message, `Give one transition of ${quote(first.from_phase)} a "condition" that names the next node.`);
    }
    return { targets };
  }
  for (const { place } of alsoRouted.filter(({ condition }) => condition !== routed.condition)) {
    const hint = 'A condition is a router, not a test: one of them names the next node for all of these transitions.';
    place.at('condition').error(`${quote(first.from_phase)} has another condition already.`, hint);
  }
  return { targets, condition: { written: routed.condition, place: routed.place.at('condition') } };
}
