import type { Value, ValueMap } from '../../protocol/value.ts';
import { htmlEscape } from '../html.ts';
import type { Template } from '../template.ts';
import { describe, ExpressionError } from './cel/expression-error.ts';
import { interpret } from './cel/interpret.ts';
import { toText } from './cel/operands.ts';
import { metered, withinLimits } from './cel/operations.ts';
import { joinUrl } from './join-url.ts';

export { ExpressionError };

/**
 * The result may share parts with the scope and the template, none of which is ever copied or changed.
 *
 * @throws ExpressionError
 */
export function evaluate(template: Template, scope: ValueMap): Value {
  return 'value' in template ? template.value : metered(() => withinLimits(fill(template, scope)));
}

function fill(template: Exclude<Template, { value: Value }>, scope: ValueMap): Value {
  if ('expr' in template) return interpret(template.expr, scope);
  if ('list' in template) return template.list.map((item) => evaluate(item, scope));
  if ('text' in template) {
    const textOf = (part: { expr: string }) => toText(evaluate(part, scope));
    if (template.url) return joinUrl(template.text, textOf);
    const shown = template.html ? (part: { expr: string }) => htmlEscape(textOf(part)) : textOf;
    return template.text.map((part) => (typeof part === 'string' ? part : shown(part))).join('');
  }
  if ('map' in template) {
    return Object.fromEntries(Object.entries(template.map).map(([key, item]) => [key, evaluate(item, scope)]));
  }
  const condition = evaluate(template.when, scope);
  if (typeof condition === 'boolean') return condition ? evaluate(template.use, scope) : template.otherwise;
  const subject = 'expr' in template.when ? `The condition {{ ${template.when.expr} }}` : 'A condition';
  throw new ExpressionError(`${subject} must be true or false, but it is ${describe(condition)}.`);
}
