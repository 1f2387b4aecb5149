import { type Block, type JumpNode, PLAN_VERSION, type Plan, type PlanNode } from '../../plan/plan.ts';
import type { Template } from '../../plan/template.ts';
import { clip } from '../../protocol/clip.ts';
import { BRANCH_STEPS, MOST_VISITS } from '../../protocol/flow.ts';
import { PlanDraft, type UnplacedNode } from '../plan-draft.ts';
import type { Placed } from './read-flow.ts';
import { branchRequest, dialogRequest, logicRequest, promptOf, verdictOf } from './requests.ts';
import { inIdOrder } from './routes.ts';

const GOAL_CHECK_OFFSET = 10_000;
const LONGEST_TITLE = 48;

/** What all of a Flow's components add to. */
interface Layout {
  draft: PlanDraft;
  ids: Set<number>;
  /** What a Goal's check adds to the Goal's id. */
  checkOffset: number;
  /** The jumps, each with the id of the component that it leads to, whose nodes may not exist yet. */
  jumps: Map<JumpNode, number>;
}

interface Here extends Layout {
  component: Placed;
  /** The id that is next in order. */
  following?: number;
}

/** A logic, or a Goal's check. `id` and the gotos are what its step shows. */
interface Decision {
  step: string;
  title: string;
  id: number;
  goto_true: number;
  goto_false: number;
  goal?: number;
}

/**
 * The components in id order, as one list of steps. Each counts its visit, checks the guard and asks an agent; after
 * a logic or a Goal, a branch follows the verdict.
 */
export function compileFlow(name: string, components: Placed[]): Plan {
  const ordered = inIdOrder(components);
  const ids = new Set(ordered.map(({ id }) => id));
  const layout: Layout = { draft: new PlanDraft(), ids, checkOffset: freeOffset(ids), jumps: new Map() };
  const { draft, jumps } = layout;

  const compiled = ordered.map((component, index) => {
    const here = { ...layout, component, following: ordered[index + 1]?.id };
    return { id: component.id, steps: placed(here, compileComponent(here)) };
  });
  const body = draft.addBlock(compiled.flatMap(({ steps }) => steps));
  const entries = new Map(compiled.map(({ id, steps: [first] }) => [id, first && draft.nodes.indexOf(first.node)]));
  for (const [jump, target] of jumps) jump.to = entries.get(target) ?? jump.to;

  const stepIds = draft.nodes.flatMap((node) => node.id ?? []);
  const result: Template = { map: { visits: { expr: 'vars.visits' }, response: { expr: 'vars.?response' } } };
  const procedures = { [name]: { body, config: {}, stepIds, result } };
  return { version: PLAN_VERSION, id: name, procedures, nodes: draft.nodes, concurrency: null, env: {}, secrets: [] };
}

function compileComponent(here: Here): UnplacedNode[] {
  const { component } = here;
  const { id, prompt } = component;
  if (component.type === 'logic') {
    const { goto_true, goto_false } = component;
    const [step, title] = [`logic-${id}`, clip(`${id} Logic: ${prompt}`, LONGEST_TITLE)];
    return [...enter(step, component), ...decide(here, { step, title, id, goto_true, goto_false })];
  }
  const { mode } = component;
  const step = `${mode === 'Plan' || mode === 'Goal' ? mode.toLowerCase() : 'build'}-${id}`;
  const title = clip(`${id} ${mode}: ${prompt}`, LONGEST_TITLE);
  const kept = { response: { expr: `${stepValue(step)}.text` } };
  const dialog = [...enter(step, component), ...ask(step, title, dialogRequest(component), kept)];
  if (mode !== 'Goal') return dialog;
  const check = { id: id + here.checkOffset, goto_true: id + 1, goto_false: id, goal: id };
  return [...dialog, ...decide(here, { step: `${step}-check`, title: `${id} Goal met?`, ...check })];
}

/** Counts the visit, fills in the prompt, and fails the run at one visit too many. */
function enter(step: string, component: Placed): UnplacedNode[] {
  const count = `visits_${component.id}`.replace('-', '_');
  const oneMore = (name: string) => ({ expr: `vars.?${name}.orValue(0) + 1` });
  const values = { map: { visits: oneMore('visits'), [count]: oneMore(count), prompt: promptOf(component) } };
  const when = { expr: `vars.${count} > ${MOST_VISITS}` };
  const value =
    `Component ${component.id} has been entered ${MOST_VISITS} times, which is the most that a run may. ` +
    'See why the check that leads back to it never lets the run go on.';
  return [
    { kind: 'assign', name: `${step}-enter`, plumbing: true, values },
    { kind: 'exit', how: 'fail', name: `${step}-guard`, plumbing: true, when, value: { value } },
  ];
}

function ask(step: string, title: string, input: Template, kept: Record<string, Template> = {}): UnplacedNode[] {
  const values = { map: { conversation: { expr: `${stepValue(step)}.conversation` }, ...kept } };
  return [
    { kind: 'agent', id: step, name: step, title, input },
    { kind: 'assign', name: `${step}-keep`, plumbing: true, values },
  ];
}

function decide(here: Here, decision: Decision): UnplacedNode[] {
  const { step, title, ...shown } = decision;
  const cases = [
    { title: 'true', when: verdictOf(stepValue(step)), body: wayOut(here, decision, true) },
    { title: 'false', body: wayOut(here, decision, false) },
  ];
  const asking = ask(step, title, logicRequest({ flowStep: 'logic', ...shown }));
  return [...asking, { kind: 'branch', name: `${step}-branch`, plumbing: true, cases }];
}

/** Shows a session the decision, and follows it. */
function wayOut(here: Here, decision: Decision, condition: boolean): Block {
  const target = decision[`goto_${condition}`];
  // A Goal that is met goes on in order, whatever target its check shows.
  const goesOn = condition && decision.goal !== undefined;
  const next = goesOn ? here.following : target;
  const onward = next === undefined ? 'the Flow is complete' : `the Flow goes to component ${next}`;
  const input = branchRequest({ flowStep: 'branch', id: decision.id, condition, target }, onward);
  const name = `${decision.step}-${condition}`;
  const shown: UnplacedNode = {
    kind: 'agent',
    name,
    plumbing: true,
    when: { expr: `has(config.${BRANCH_STEPS})` },
    input,
  };

  const steps = placed(here, goesOn ? [shown] : [shown, goto(here, `${name}-goto`, condition, target)]);
  for (const { node } of steps) if (node.kind === 'jump') here.jumps.set(node, target);
  return here.draft.addBlock(steps);
}

function goto({ ids, component }: Here, name: string, condition: boolean, target: number): UnplacedNode {
  if (ids.has(target)) return { kind: 'jump', name, to: 0, leaves: 1 };
  const value = `"goto_${condition}" of component ${component.id} names the component ${target}, which does not exist.`;
  return { kind: 'exit', how: 'fail', name, title: `no component ${target}`, value: { value } };
}

function placed({ component: { place } }: Here, bodies: UnplacedNode[]) {
  return bodies.map((body) => ({ node: { ...body, source: place.position, next: null } as PlanNode, place }));
}

const stepValue = (step: string) => `steps['${step}']`;

/** 10000, or its first multiple that gives no Goal's check the id of a component. */
function freeOffset(ids: Set<number>): number {
  for (let offset = GOAL_CHECK_OFFSET; ; offset += GOAL_CHECK_OFFSET) {
    if (![...ids].some((id) => ids.has(id + offset))) return offset;
  }
}
