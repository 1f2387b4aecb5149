import type { PlanNode } from '../../plan/plan.ts';

/** The part of a node that its kind decides. */
export type NodeBody<Node = PlanNode> = Node extends PlanNode ? Omit<Node, 'name' | 'source' | 'next'> : never;
