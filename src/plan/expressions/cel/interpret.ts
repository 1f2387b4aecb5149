// cel-js parses, but its evaluator is not used. It keeps ints (bigint) apart from doubles, checks types ahead of
// evaluation and tells null from absent, and its built-in overloads cannot be replaced. Bending it would take a
// converted copy of the scope for each expression; walking its tree over plain JSON takes none.

import { isMap, type Value, type ValueMap } from '../../../protocol/value.ts';
import { type Call, resolveCall } from './calls.ts';
import { describe, ExpressionError, missingKey, quote, shorten, unknownName } from './expression-error.ts';
import { finite, readable } from './operands.ts';
import { metered, OverworkError, spend, spendOnPass, withinLimits } from './operations.ts';
import { OPERATORS } from './operators.ts';
import { literalValue, type Node, parseExpression, sourceOf } from './parse-expression.ts';

type Access = Node & { op: '.' | '.?' | '[]' | '[?]' };

const isAccess = (node: Node): node is Access => ['.', '.?', '[]', '[?]'].includes(node.op);

/** Once a path has a `?`, the rest of it is optional too. */
function isOptional(node: Node): boolean {
  return isAccess(node) && (node.op === '.?' || node.op === '[?]' || isOptional(node.args[0]));
}

/** @throws ExpressionError */
export function interpret(source: string, scope: ValueMap): Value {
  try {
    return metered(() => new Interpreter(scope).value(parseExpression(source)));
  } catch (error) {
    // A RangeError is for text or a list past the engine's size.
    if (error instanceof RangeError || error instanceof OverworkError) {
      throw new ExpressionError(`{{ ${shorten(source)} }} failed: ${error.message.replace(/\.?$/, '.')}`);
    }
    throw error;
  }
}

class Interpreter {
  readonly #scope: ValueMap;
  /** The variables of the macros being evaluated, innermost last. */
  readonly #variables: { name: string; value: Value }[] = [];
  readonly #indexes = new WeakMap<Value[], Set<Value>>();

  constructor(scope: ValueMap) {
    this.#scope = scope;
  }

  value(node: Node): Value {
    spend(1);
    switch (node.op) {
      case 'value':
        return literalValue(node.args);
      case 'id':
        return this.#lookUp(node.args);
      case '.':
      case '.?':
      case '[]':
      case '[?]':
        return this.#access(node, this.value(node.args[0]), false);
      case 'call':
      case 'rcall':
        return this.#call(node, resolveCall(node));
      case 'list':
        return withinLimits(node.args.map((item) => this.value(item)));
      case 'map':
        return withinLimits(Object.fromEntries(node.args.map(([key, item]) => [this.#key(key), this.value(item)])));
      case '?:':
        return this.value(node.args[this.#condition(node.args[0]) ? 1 : 2]);
      case '&&':
        return this.#condition(node.args[0]) && this.#condition(node.args[1]);
      case '||':
        return this.#condition(node.args[0]) || this.#condition(node.args[1]);
      case '!_':
        return !this.#condition(node.args);
      case '-_': {
        const operand = this.value(node.args);
        return typeof operand === 'number' ? finite(-operand) : mismatch(node.args, 'a number', operand);
      }
      default: {
        const [a, b] = [this.value(node.args[0]), this.value(node.args[1])];
        const indexed = node.op === 'in' && this.#variables.length > 0 && typeof a !== 'object' && Array.isArray(b);
        return located(node, () => (indexed ? this.#isIn(a, b) : OPERATORS[node.op](a, b)));
      }
    }
  }

  #lookUp(name: string): Value {
    const variable = this.#variables.findLast((candidate) => candidate.name === name);
    const value = variable ? variable.value : member(this.#scope, name);
    if (value !== undefined) return value;
    const names = [...this.#variables.map((candidate) => candidate.name), ...Object.keys(this.#scope)];
    throw new ExpressionError(unknownName(name, names));
  }

  /** `items.filter(x, x in seen)` would otherwise scan one long list for each item of the other. */
  #isIn(wanted: Value, list: Value[]): boolean {
    const comparable = (value: Value) => (typeof value === 'string' ? readable(value, 'A comparison') : value);
    if (!this.#indexes.has(list)) spend(list.length);
    const index = this.#indexes.get(list) ?? new Set(list.map(comparable));
    this.#indexes.set(list, index);
    return index.has(comparable(wanted));
  }

  #condition(node: Node): boolean {
    const value = this.value(node);
    return typeof value === 'boolean' ? value : mismatch(node, 'true or false', value);
  }

  #key(node: Node): string {
    const key = this.value(node);
    return typeof key === 'object' ? mismatch(node, 'text to be a key', key) : readable(String(key), "A map's key");
  }

  #access(node: Access, owner: Value, lenient: boolean): Value {
    const [ownerNode, selector] = node.args;
    const key = typeof selector === 'string' ? selector : this.value(selector);
    if (typeof key === 'string' && typeof selector !== 'string') readable(key, "A map's key");
    const found = member(owner, key);
    if (found !== undefined) return found;
    if (lenient || isOptional(node)) return null;
    throw new ExpressionError(explainMissing(sourceOf(ownerNode), owner, key));
  }

  /** Null, not an error, wherever the path breaks off. */
  #probe(node: Node): Value {
    return isAccess(node) ? this.#access(node, this.#probe(node.args[0]), true) : this.value(node);
  }

  #call(node: Node, call: Call): Value {
    switch (call.kind) {
      case 'has':
        return this.#probe(call.subject) !== null;
      case 'orValue':
        return this.value(call.subject) ?? this.value(call.fallback);
      case 'macro':
        return this.#iterate(call);
      case 'function': {
        const args = call.args.map((arg) => this.value(arg));
        return located(node, () => call.builtin.run(args));
      }
    }
  }

  #iterate({ macro, receiver, variable: name, bodies }: Call & { kind: 'macro' }): Value {
    const source = this.value(receiver);
    spendOnPass(source);
    const items = isMap(source) ? Object.keys(source) : source;
    if (!Array.isArray(items)) return mismatch(receiver, 'a list or a map', items);

    const variable = { name, value: null as Value };
    const bind = (item: Value, body: Node) => {
      variable.value = item;
      return body;
    };
    this.#variables.push(variable);
    const result = macro.run(items, {
      test: (item) => this.#condition(bind(item, bodies[0])),
      pick: (item) => this.value(bind(item, bodies[1] ?? bodies[0])),
      count: bodies.length,
    });
    this.#variables.pop();
    return withinLimits(result);
  }
}

/** Only a value's own data is reachable: `constructor` and `length` are missing keys like any other. */
function member(owner: Value, key: Value): Value | undefined {
  if (Array.isArray(owner)) return typeof key === 'number' ? owner[key] : undefined;
  if (!isMap(owner) || typeof key === 'object') return undefined;
  return Object.hasOwn(owner, String(key)) ? owner[String(key)] : undefined;
}

function explainMissing(path: string, owner: Value, key: Value): string {
  if (typeof key === 'object') return `${path} cannot be indexed by ${describe(key)}.`;
  if (isMap(owner)) return missingKey(path, String(key), Object.keys(owner));
  const wanted = typeof key === 'string' ? quote(key) : `[${key}]`;
  if (Array.isArray(owner) && typeof key === 'number') return `${path} has no ${wanted}: its size is ${owner.length}.`;
  const problem = `${path} is ${describe(owner)}, so it has no ${wanted}.`;
  if (owner === null)
    return `${problem} To allow for that, write ${typeof key === 'string' ? `.?${key}` : `[?${key}]`}.`;
  return key === 'length' || key === 'size' ? `${problem} Write size(${path}).` : problem;
}

function mismatch(node: Node, wanted: string, value: Value): never {
  throw new ExpressionError(`${sourceOf(node)} must be ${wanted}, but it is ${describe(value)}.`);
}

/** Functions and operators see only values, so the place in the expression is added here. */
function located(node: Node, compute: () => Value): Value {
  try {
    return withinLimits(compute());
  } catch (error) {
    if (error instanceof OverworkError) throw error;
    throw error instanceof ExpressionError ? new ExpressionError(`In ${sourceOf(node)}: ${error.message}`) : error;
  }
}
