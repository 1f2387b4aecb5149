import type { Block, PlanNode } from '../plan/plan.ts';
import { EnvMarks } from './env-marks.ts';
import type { Place } from './source/place.ts';

/** A node that has no line in a file and no successor yet. */
export type UnplacedNode<Node = PlanNode> = Node extends PlanNode ? Omit<Node, 'source' | 'next'> : never;

/** The part of a plan that all of its definitions add to. */
export class PlanDraft {
  readonly nodes: PlanNode[] = [];
  readonly env = new EnvMarks();
  readonly #places = new Map<PlanNode, Place>();

  /** Adds the nodes as one list of steps. */
  addBlock(steps: { node: PlanNode; place: Place }[]): Block {
    const first = this.nodes.length;
    steps.forEach(({ node, place }, index) => {
      node.next = index + 1 < steps.length ? first + index + 1 : null;
      this.nodes.push(node);
      this.#places.set(node, place);
    });
    return steps.length > 0 ? first : null;
  }

  placeOf(node: PlanNode): Place | undefined {
    return this.#places.get(node);
  }
}
