import { resolveCall } from './cel/calls.ts';
import { ExpressionError, missingKey, unknownName } from './cel/expression-error.ts';
import { literalValue, type Node, parseExpression } from './cel/parse-expression.ts';
import { compileRegex } from './cel/regex.ts';

interface Known {
  names: string[];
  /** The valid members of names such as `steps`. A name that is not listed may have any. */
  fields: Record<string, string[]>;
}

/** What is wrong with an expression, in words, as far as that can be told without its values. */
export function checkExpression(source: string, known: Known): string[] {
  const problems = new Set<string>();

  function attempt<Result>(check: () => Result): Result | undefined {
    try {
      return check();
    } catch (error) {
      if (!(error instanceof ExpressionError)) throw error;
      problems.add(error.message);
    }
  }

  function checkName(name: string, bound: string[], hint = ''): void {
    const names = [...bound, ...known.names];
    if (!names.includes(name)) problems.add(unknownName(name, names) + hint);
  }

  function checkMember(owner: Node, member: unknown, bound: string[]): void {
    if (owner.op !== 'id' || typeof member !== 'string' || bound.includes(owner.args)) return;
    const members = Object.hasOwn(known.fields, owner.args) ? known.fields[owner.args] : undefined;
    if (members && !members.includes(member)) problems.add(missingKey(owner.args, member, members));
  }

  function checkCall(node: Node & { op: 'call' | 'rcall' }, bound: string[]): void {
    const call = attempt(() => resolveCall(node));
    if (!call) {
      // The arguments may use a variable that the misspelt macro would have bound.
      if (node.op === 'rcall') visit(node.args[1], bound);
    } else if (call.kind === 'macro') {
      visit(call.receiver, bound);
      for (const body of call.bodies) visit(body, [call.variable, ...bound]);
    } else if (call.kind === 'function') {
      for (const arg of call.args) visit(arg, bound);
      const pattern = call.args[call.builtin.params.indexOf('regex')];
      if (pattern?.op === 'value') attempt(() => compileRegex(String(pattern.args)));
    } else {
      visit(call.subject, bound);
      if (call.kind === 'orValue') visit(call.fallback, bound);
    }
  }

  function visit(node: Node, bound: string[]): void {
    switch (node.op) {
      case 'value':
        attempt(() => literalValue(node.args));
        break;
      case 'id':
        checkName(node.args, bound);
        break;
      case '.':
      case '.?':
        visit(node.args[0], bound);
        checkMember(node.args[0], node.args[1], bound);
        break;
      case '[]':
      case '[?]':
        for (const part of node.args) visit(part, bound);
        if (node.args[1].op === 'value') checkMember(node.args[0], node.args[1].args, bound);
        break;
      case 'call':
      case 'rcall':
        checkCall(node, bound);
        break;
      case 'map':
        for (const [key, value] of node.args) {
          if (key.op === 'id') checkName(key.args, bound, ` A map's key needs quotes: {'${key.args}': …}.`);
          else visit(key, bound);
          visit(value, bound);
        }
        break;
      case '!_':
      case '-_':
        visit(node.args, bound);
        break;
      default:
        for (const operand of node.args) visit(operand, bound);
    }
  }

  attempt(() => visit(parseExpression(source), []));
  return [...problems];
}
