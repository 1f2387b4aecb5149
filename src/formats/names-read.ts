import { type Node, parseExpression } from '../plan/expressions/cel/parse-expression.ts';
import { ExpressionError } from '../plan/expressions/evaluate.ts';
import type { PlanNode } from '../plan/plan.ts';
import { isMap } from '../protocol/value.ts';

export const namesReadBy = (node: PlanNode) => namesIn(Object.values(node));

/** The names, such as `steps.list` and `vars.to`, that the expressions in some templates read. */
export const namesIn = (templates: unknown) =>
  pathsIn(templates).map((path) => path.split('.', 2).join('.').replace('?', ''));

/** The fields, such as `steps.list.rows`, that a step's expressions cannot do without. */
export const fieldsReadBy = (node: PlanNode) =>
  pathsIn(Object.values(node)).flatMap((path) => /^\w+\.\w+\.\w+/.exec(path) ?? []);

/** Each chain of members as it is written, such as `steps.list.?rows`. */
export function pathsIn(templates: unknown): string[] {
  if (Array.isArray(templates)) return templates.flatMap(pathsIn);
  if (!isMap(templates) || 'value' in templates) return [];
  if (typeof templates.expr === 'string') return pathsInExpression(templates.expr);
  return pathsIn(Object.values(isMap(templates.map) ? templates.map : templates));
}

/** An expression that does not parse reads nothing. The compiler reports it where it stands. */
function pathsInExpression(source: string): string[] {
  try {
    return pathsInTree(parseExpression(source));
  } catch (error) {
    if (error instanceof ExpressionError) return [];
    throw error;
  }
}

function pathsInTree(part: unknown): string[] {
  if (Array.isArray(part)) return part.flatMap(pathsInTree);
  if (!isMap(part) || !('op' in part)) return [];
  const node = part as unknown as Node;
  const path = pathOf(node);
  return path ? [path] : node.op === 'value' ? [] : pathsInTree(node.args);
}

function pathOf(node: Node): string | undefined {
  if (node.op === 'id') return node.args;
  const owner = (node.op === '.' || node.op === '.?') && pathOf(node.args[0]);
  return owner ? `${owner}${node.op}${node.args[1]}` : undefined;
}
