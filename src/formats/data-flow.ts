import { digestOf } from '../plan/places.ts';
import {
  ANY_STEP,
  type Block,
  type Check,
  type DoNode,
  type EachItem,
  type Plan,
  type PlanNode,
  type Proof,
  type Sequel,
} from '../plan/plan.ts';
import { blocksOf, handlerOf, hasEffect, isRemote, loopOf, stepsOf, stepsWithin } from '../plan/walk.ts';
import { isMap } from '../protocol/value.ts';
import { namesIn, namesReadBy } from './names-read.ts';

/* Works out where a plan's values go, and notes in the plan what the machine must know of that. */

const FIXED_NAME = /^(config|input|previous|run)(\.|$)/;
/** A long chain of steps that each feed the next would otherwise grow the plan quadratically. */
const MOST_FED = 50;

/** The plan must be free of errors, as its expressions are parsed again. */
export function noteDataFlow(plan: Plan): void {
  const flow = new DataFlow(plan);
  for (const node of plan.nodes) {
    if (node.kind === 'wait' && node.for.kind === 'approve') node.sequel = flow.sequelOf(node);
    if (node.kind === 'do' && mayRead(node)) flow.noteUsesOf(node);
    if (node.kind === 'do' && namesIn(node.input).every((name) => FIXED_NAME.test(name))) node.hasFixedInput = true;
    if (node.kind === 'do' && node.once?.check) describeCheck(plan, node.once.check, node.once.proof);
    const loop = loopOf(node);
    if (loop) describeLoop(plan, loop);
  }
  if (plan.nodes.some(hasDedup)) {
    plan.listFetchers = plan.nodes.flatMap((node, id) => (hasEffect(node) && flow.fetchesList(node) ? [id] : []));
  }
}

const hasDedup = (node: PlanNode) => loopOf(node)?.dedup !== undefined;

/** Whether a request or a browser step wrote anything is only known once it has run. */
const mayRead = (node: DoNode) =>
  !node.once &&
  !['llm', 'pipeline', 'raymond', 'proof'].includes(node.activity) &&
  (!hasEffect(node) || isRemote(node));

const namesOf = (steps: Iterable<PlanNode>) => {
  const names = [...new Set([...steps].map(({ name }) => name))];
  return names.length > MOST_FED ? [ANY_STEP] : names;
};

/** Where a step stands in its definition. */
interface Position {
  procedure: string;
  parent?: PlanNode;
  loop?: PlanNode;
}

class DataFlow {
  readonly #plan: Plan;
  readonly #positions = new Map<PlanNode, Position>();
  /** By procedure and name, such as `main steps.list`. */
  readonly #readers = new Map<string, PlanNode[]>();

  constructor(plan: Plan) {
    this.#plan = plan;
    for (const [procedure, { body }] of Object.entries(plan.procedures)) this.#index(body, { procedure });
  }

  noteUsesOf(read: DoNode): void {
    const { inputs, conditions, isList } = this.#follow(read);
    if (isList && read.activity === 'read' && !this.#isWritten(read)) read.readsList = true;
    if (inputs.length + conditions.length === 0) return;
    this.#plan.readsAfresh = true;
    const beside = (steps: PlanNode[]) => namesOf(steps.map((step) => this.#beside(step, read)));
    read.usedBy = { inputs: beside(inputs), conditions: beside(conditions) };
    for (const step of inputs) {
      if (step.kind !== 'do' || step.repeat !== 'after-crash') continue;
      if (step.activity === (read.activity === 'read' ? 'write' : 'http')) step.writesBack = true;
    }
  }

  /** Whether the step's value leads to the list of a `dedup` loop, or of a loop around one. */
  fetchesList(source: PlanNode): boolean {
    if (source.kind === 'do' && source.once) return false;
    const carriers = new Set([source]);
    for (const carrier of carriers) {
      const names = namesSetBy(carrier);
      for (const reader of this.#readersOf(carrier)) {
        const loop = loopOf(reader);
        const isList = loop && namesIn(loop.items).some((name) => names.includes(name));
        if (isList && [reader, ...stepsWithin(this.#plan, loop.body)].some(hasDedup)) return true;
        if (!loop?.dedup) carriers.add(reader);
      }
      for (const outer of this.#yieldersOf(carrier)) carriers.add(outer);
      // A plain loop yields the last value of each item.
      const { parent, loop } = this.#positions.get(carrier) ?? {};
      if (loop && parent === loop && carrier.next === null) carriers.add(loop);
      if (carriers.size > MOST_FED) break;
    }
    return false;
  }

  sequelOf(approval: PlanNode): Sequel {
    const later = this.#after(approval);
    const own = namesSetBy(approval);
    return {
      senders: namesOf(this.#follow(approval).inputs),
      reads: [...new Set(later.flatMap(namesReadBy))].filter(
        (name) => /^(steps|vars)\./.test(name) && !own.includes(name),
      ),
      digest: digestOf(this.#plan, later.filter(hasEffect).map(wordingOf)),
    };
  }

  /** The steps with an effect whose input depends on this step's value, and those that run or not by that value. */
  #follow(source: PlanNode): { inputs: PlanNode[]; conditions: PlanNode[]; isList: boolean } {
    const [inputs, conditions] = [new Set<PlanNode>(), new Set<PlanNode>()];
    const carriers = new Set([source]);
    const isRead = source.kind === 'do';
    let isList = false;
    for (const carrier of carriers) {
      const names = namesSetBy(carrier);
      const readsIt = (templates: unknown) => namesIn(templates).some((name) => names.includes(name));
      for (const reader of this.#readersOf(carrier)) {
        const steps = [reader, ...blocksOf(reader, this.#plan).flatMap((block) => stepsWithin(this.#plan, block))];
        if (readsIt([reader.when, reader.kind === 'branch' && reader.cases])) {
          const leaves = steps.some(({ kind }) => kind === 'exit' || kind === 'jump');
          for (const step of [...steps, ...(leaves ? this.#after(reader) : [])].filter(hasEffect)) conditions.add(step);
          if (reader.kind === 'branch' || reader.kind === 'assign') carriers.add(reader);
        }
        isList ||= readsIt(loopOf(reader)?.items);
        // A site's list is not read afresh for its loop: an item that failed may have dropped off it since.
        if (!readsIt({ ...reader, when: null, cases: null }) || (isRead && loopOf(reader))) continue;
        for (const step of steps.filter(hasEffect)) inputs.add(step);
        // What a site answers to a write is new, and not the written value passed on.
        const isSend = reader.kind === 'do' && hasEffect(reader) && (isRead || reader.once || isRemote(reader));
        if (!isSend) carriers.add(reader);
      }
      for (const outer of this.#yieldersOf(carrier)) carriers.add(outer);
      if (inputs.size > MOST_FED) break;
    }
    return { inputs: [...inputs], conditions: [...conditions], isList };
  }

  #isWritten(read: DoNode): boolean {
    const pathOf = ({ input }: DoNode) =>
      JSON.stringify(
        'map' in input ? input.map.path : 'value' in input && isMap(input.value) && { value: input.value.path },
      );
    return this.#plan.nodes.some(
      (node) => node.kind === 'do' && node.activity === 'write' && pathOf(node) === pathOf(read),
    );
  }

  /** The step itself if it runs in the same item as `other`, or else the loop in that item which holds it. */
  #beside(step: PlanNode, other: PlanNode): PlanNode {
    const loop = this.#positions.get(step)?.loop;
    return !loop || loop === this.#positions.get(other)?.loop ? step : this.#beside(loop, other);
  }

  /** Every step that can run after this one in the same item or definition. */
  #after(step: PlanNode): PlanNode[] {
    const { parent, loop } = this.#positions.get(step) ?? {};
    return [...stepsWithin(this.#plan, step.next), ...(parent && parent !== loop ? this.#after(parent) : [])];
  }

  #index(block: Block, position: Position): void {
    for (const node of stepsOf(this.#plan, block)) {
      this.#positions.set(node, position);
      for (const name of namesReadBy(node)) {
        const key = `${position.procedure} ${name}`;
        this.#readers.set(key, [...(this.#readers.get(key) ?? []), node]);
      }
      this.#index(handlerOf(node), position);
      if (node.kind === 'call' || node.kind === 'do') continue;
      const inside = { ...position, parent: node, loop: loopOf(node) ? node : position.loop };
      for (const inner of blocksOf(node, this.#plan)) this.#index(inner, inside);
    }
  }

  #readersOf(node: PlanNode): PlanNode[] {
    const procedure = this.#positions.get(node)?.procedure;
    return namesSetBy(node).flatMap((name) => this.#readers.get(`${procedure} ${name}`) ?? []);
  }

  /** The enclosing step, or the calls of its definition, whose value may be made of this step's. */
  #yieldersOf(node: PlanNode): PlanNode[] {
    const position = this.#positions.get(node);
    if (!position) return [];
    const { procedure, parent, loop } = position;
    const inResult = namesIn(this.#plan.procedures[procedure]?.result).some((name) => namesSetBy(node).includes(name));
    const endsCall = !loop && (inResult || node.kind === 'exit' || (!parent && node.next === null));
    const calls = endsCall ? this.#plan.nodes.filter((at) => at.kind === 'call' && at.procedure === procedure) : [];
    return parent && parent !== loop && node.next === null ? [parent, ...calls] : calls;
  }
}

function describeCheck(plan: Plan, check: Check, proof: Proof | undefined): void {
  if (proof) {
    check.digest = digestOf(plan, proof);
    return;
  }
  const steps = stepsWithin(plan, check.body);
  const conditions = [check.found, check.absent, check.receipt];
  check.digest = digestOf(plan, [conditions, steps.map(wordingOf)]);
  const isSelf = (name: string) => name.split('.')[0] === 'self';
  if (steps.flatMap(namesReadBy).some(isSelf)) check.usesSelf = 'to-look';
  else if (namesIn(conditions).some(isSelf)) check.usesSelf = 'to-judge';
}

function describeLoop(plan: Plan, loop: EachItem): void {
  const steps = stepsWithin(plan, loop.body);
  if (loop.dedup && steps.some((node) => node.kind === 'do' && node.once?.check)) loop.dedup.hasCheck = true;
  const waitsForPerson = (node: PlanNode) =>
    node.kind === 'agent' || (node.kind === 'wait' && ['approve', 'ask'].includes(node.for.kind));
  if (steps.some(waitsForPerson)) loop.sharedVars = sharedVarsOf(plan, loop.body);
}

function sharedVarsOf(plan: Plan, body: Block): EachItem['sharedVars'] {
  // A called definition has `vars` of its own.
  const within = (block: Block) => stepsWithin(plan, block, { throughCalls: false });
  const varsSetBy = (node: PlanNode) => namesSetBy(node).filter((name) => name.startsWith('vars'));
  const steps = within(body);
  const set = new Set(steps.flatMap(varsSetBy));
  const isShared = (name: string) => set.has(name) || (set.has(ANY_VAR) && name.startsWith('vars'));
  const users = steps.filter((node) => [...namesReadBy(node), ...varsSetBy(node)].some(isShared));
  const holdsUser = (step: PlanNode) => {
    const blocks = [handlerOf(step), ...(step.kind === 'call' ? [] : blocksOf(step, plan))];
    return [step, ...blocks.flatMap(within)].some((node) => users.includes(node));
  };
  const last = stepsOf(plan, body).findLast(holdsUser);
  if (!last) return undefined;
  // A step that waits has read all that it will read.
  const clearFrom = last.kind === 'wait' && !last.retry && !last.onError ? plan.nodes.indexOf(last) : last.next;
  const goesBack = steps.some(({ kind }) => kind === 'jump');
  return { users: users.map((node) => plan.nodes.indexOf(node)), clearFrom: goesBack ? null : clearFrom };
}

/** What a `set` writes when its keys are only known at run time. */
const ANY_VAR = 'vars.*';

/** The names under which expressions can read what a step yields. A bare `steps` or `vars` reads all of them. */
function namesSetBy(node: PlanNode): string[] {
  const own = node.id === undefined ? [] : ['steps', `steps.${node.id}`, `errors.${node.id}`];
  if (node.kind !== 'assign') return own;
  const written = 'map' in node.values ? node.values.map : 'value' in node.values && node.values.value;
  return [...own, 'vars', ...(isMap(written) ? Object.keys(written).map((key) => `vars.${key}`) : [ANY_VAR])];
}

/** What a step says, without where it stands in the file and the plan, which edits elsewhere change. */
function wordingOf(node: PlanNode): unknown[] {
  const cases = node.kind === 'branch' ? node.cases.map(({ when }) => when) : [];
  const fields: Record<string, unknown> = { ...node, ...loopOf(node) };
  return [...cases, ...['kind', 'when', 'input', 'values', 'value', 'with', 'items'].map((key) => fields[key])];
}
