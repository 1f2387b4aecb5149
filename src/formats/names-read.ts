import { type Node, parseExpression } from '../plan/expressions/cel/parse-expression.ts';
import { ExpressionError } from '../plan/expressions/evaluate.ts';
import type { PlanNode } from '../plan/plan.ts';
import { isMap } from '../protocol/value.ts';

export const namesReadBy = (node: PlanNode) => namesIn(Object.values(node));

/** The names, such as `steps.list` and `vars.to`, that the expressions in some templates read. */
export function namesIn(templates: unknown): string[] {
  if (Array.isArray(templates)) return templates.flatMap(namesIn);
  if (!isMap(templates) || 'value' in templates) return [];
  if (typeof templates.expr === 'string') return namesInExpression(templates.expr);
  return namesIn(Object.values(isMap(templates.map) ? templates.map : templates));
}

/** An expression that does not parse reads nothing. The compiler reports it where it stands. */
function namesInExpression(source: string): string[] {
  try {
    return namesInTree(parseExpression(source));
  } catch (error) {
    if (error instanceof ExpressionError) return [];
    throw error;
  }
}

function namesInTree(part: unknown): string[] {
  if (Array.isArray(part)) return part.flatMap(namesInTree);
  if (!isMap(part) || !('op' in part)) return [];
  const node = part as unknown as Node;
  if (node.op === 'id') return [node.args];
  if ((node.op === '.' || node.op === '.?') && node.args[0].op === 'id')
    return [`${node.args[0].args}.${node.args[1]}`];
  return node.op === 'value' ? [] : namesInTree(node.args);
}
