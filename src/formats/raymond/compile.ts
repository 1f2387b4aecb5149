import {
  type Block,
  type BranchNode,
  type DoNode,
  PLAN_VERSION,
  type Plan,
  type PlanNode,
  type PlanPart,
  type WaitNode,
} from '../../plan/plan.ts';
import type { Template } from '../../plan/template.ts';
import type { AgentDefaults } from '../../protocol/agent.ts';
import type { Usage } from '../../protocol/usage.ts';
import type { Value, ValueMap } from '../../protocol/value.ts';
import type { UnplacedNode } from '../plan-draft.ts';
import { type Agent, MAIN_AGENT, type Question } from './agent.ts';
import type { Policy } from './frontmatter.ts';
import { labelOf, outliner, wayTo } from './outline.ts';
import type { Failure, ModelOutput } from './prompt-state.ts';
import { type Entry, isPrompt, type Scope, stemOf } from './scope.ts';
import { CHOICE_KEYS, type Settings } from './settings.ts';
import { Survey } from './survey.ts';

/*
 * Each agent is a detached thread, and each state a step whose value is the agent's next `Move`, bound to `steps.move`.
 * One shared block carries a move out and routes to the next state. Raymond's rules are all in the activity.
 */

const CARRY_OUT = 'carry out';
const SHORT_MS = 60_000;
/** Only silence ends a script. */
const ENDLESS_MS = 20 * 24 * 3_600_000;
const STOP_GRACE_MS = 10_000;

const expr = (source: string): Template => ({ expr: source });
const AGENT = expr('steps.move.agent');
const AT_STATE = { agent: AGENT, settings: expr('steps.settings') };

type NodeSource = PlanNode['source'];

export function compileRaymond(id: string, { scope, state }: Entry): Plan {
  const survey = new Survey(scope);
  const part = compileStates(survey, [...new Set([...survey.states.keys(), state])]);
  const source = scope.placeOf(state);
  const block = (...steps: UnplacedNode[]) => addBlock(part, source, steps);

  const carryOut = compileCarryOut(part, source);
  const location = { value: scope.location };
  const config = expr('config');
  const body = block(
    {
      ...operation('settings', { scope: location, runId: expr('run.id'), config, flags: expr('run.agent') }),
      id: 'settings',
      outline: { kind: 'start', ways: wayTo(survey, state) },
    },
    {
      ...operation('begin', { scope: location, state: { value: state }, input: expr('input'), config }),
      id: 'move',
      // As a local activity it could be repeated after the first prompt, and take that one's folder for another run's.
      repeat: 'after-crash',
    },
    startAgents(expr('[steps.move]'), carryOut),
    { kind: 'gather', name: 'agents', id: 'results', interim: outputOf('self') },
    { ...operation('finish', { settings: AT_STATE.settings, spent: expr('run.usage') }), id: 'excess' },
    { kind: 'exit', name: 'end', how: 'return', value: outputOf('steps.results'), overBudget: expr('steps.excess') },
  );
  const procedure = {
    body,
    config: Object.fromEntries(CHOICE_KEYS.map((key) => [key, null])),
    stepIds: ['settings', 'move', 'prompt', 'reply', 'answer', 'results', 'excess'],
  };
  const procedures = { [id]: procedure };
  return {
    version: PLAN_VERSION,
    id,
    procedures,
    ...part,
    concurrency: null,
    budgetAsConfig: 'budget',
    env: {},
    secrets: [],
  };
}

function outputOf(results: string): Template {
  const result = expr(`${results}.?${MAIN_AGENT}.orValue(null)`);
  const costs = { total_cost_usd: expr('run.usage.usd'), budget_usd: expr('steps.settings.budget') };
  return { map: { result, agents: expr(results), ...costs } };
}

/** For a state that the plan lacks: one of another workflow, or one that was written after the run began. */
export const compileState = (scope: Scope, state: string): PlanPart => compileStates(new Survey(scope), [state]);

function compileStates(survey: Survey, states: string[]): PlanPart {
  const part: PlanPart = { nodes: [], labels: {} };
  const outlineOf = outliner(survey);
  for (const state of states) {
    const source = survey.scope.placeOf(state);
    // The name has no extension, as a dot separates the names in a step's label.
    const name = stemOf(state);
    const steps = isPrompt(state) ? promptSteps(name) : [scriptStep(name)];
    const whole: UnplacedNode = {
      ...wholeMove(name, addBlock(part, source, steps)),
      outline: outlineOf(state),
      plumbing: undefined,
      unfinished: isPrompt(state) ? expr('self != null && has(self.overBudget)') : undefined,
    };
    const onward: UnplacedNode = { kind: 'route', name: 'next', to: { value: CARRY_OUT } };
    part.labels[labelOf(survey.scope.location, state)] = addBlock(part, source, [whole, onward]);
  }
  return part;
}

function scriptStep(state: string): UnplacedNode {
  const how = { repeat: 'after-crash', inDryRun: 'skip', stopGraceMs: STOP_GRACE_MS } as const;
  return { ...operation('script', AT_STATE), ...how, name: `${state}/script`, timeout: { value: ENDLESS_MS } };
}

function promptSteps(state: string): UnplacedNode[] {
  const outcome = {
    policy: expr('steps.prompt.?policy'),
    reply: expr('steps.reply'),
    failure: expr('steps.prompt.?failure.orValue(errors.reply)'),
    spent: expr('run.usage'),
  };
  return [
    { ...operation('prompt', AT_STATE), name: `${state}/prompt`, id: 'prompt', inDryRun: 'skip' },
    {
      kind: 'agent',
      name: `${state}/model`,
      id: 'reply',
      plumbing: undefined,
      when: expr('has(steps.prompt.request)'),
      input: expr('steps.prompt.request'),
      repeat: 'after-crash',
      onError: 'continue',
    },
    { ...operation('reply', { ...AT_STATE, ...outcome }), name: `${state}/transition`, inDryRun: 'skip' },
  ];
}

function compileCarryOut(part: PlanPart, source: NodeSource): number {
  const block = (...steps: UnplacedNode[]) => addBlock(part, source, steps);
  const on = (kind: string, step: UnplacedNode) => ({ when: expr(`steps.move.kind == '${kind}'`), body: block(step) });
  const wait = (name: string, awaited: WaitNode['for']): UnplacedNode => {
    return { kind: 'wait', name, for: awaited, plumbing: undefined };
  };

  const question = {
    kind: 'ask',
    text: expr('steps.move.question.text'),
    schema: { value: { type: 'string' } },
    files: expr('steps.move.question.files'),
    patience: expr('steps.move.question.timeoutMs'),
  } as const;
  const asking = block(
    { ...wait('ask', question), id: 'answer' },
    operation('answer', { agent: AGENT, question: expr('steps.move.question'), answer: expr('steps.answer') }),
  );
  const title: Template = { text: ['Agent ', { expr: 'steps.move.agent.id' }, ' is paused. Run its state again?'] };
  const approval = { kind: 'approve', title, text: expr('steps.move.reason'), details: { paused: true } } as const;
  // A retry is how Raymond's runs are resumed, so it does not wait again where the earlier run did.
  const when = expr('steps.move.runId == run.id');
  const cases = [
    on('end', { kind: 'exit', name: 'result', how: 'return', value: expr('steps.move.result') }),
    on('sleep', { ...wait('usage-limit', { kind: 'time', duration: expr('steps.move.ms') }), when }),
    on('pause', { ...wait('paused', approval), when }),
    on('ask', wholeMove('question', asking)),
  ];
  const state: Template = { text: [{ expr: 'steps.move.agent.scope' }, '/', { expr: 'steps.move.agent.state' }] };
  const load = block({ ...operation('load', { agent: AGENT }), grows: true });
  // Workers start with this very block, which begins at the next free place.
  const first = block(
    { ...startAgents(expr('steps.move.workers'), part.nodes.length), when: expr('has(steps.move.workers)') },
    { kind: 'branch', name: 'move', cases },
    { kind: 'route', name: 'enter', to: state, ifMissing: load },
  );
  part.labels[CARRY_OUT] = first;
  return first;
}

function startAgents(moves: Template, body: Block): UnplacedNode {
  return { kind: 'detach', name: 'fork', items: moves, as: 'move', threadName: expr('move.agent.id'), body };
}

/** A retry reuses the move that these steps arrive at, or else runs all of them again. */
function wholeMove(name: string, body: Block): UnplacedNode<BranchNode> {
  return { kind: 'branch', name, id: 'move', cases: [{ body }], unit: AGENT };
}

function operation<Name extends keyof Operations>(
  name: Name,
  given: Record<keyof Operations[Name], Template>,
): UnplacedNode<DoNode> {
  const input = { map: { operation: { value: name }, ...given } };
  const how = {
    timeout: { value: SHORT_MS },
    repeat: 'harmless',
    inDryRun: 'run',
    stopGraceMs: STOP_GRACE_MS,
  } as const;
  return { kind: 'do', activity: 'raymond', name, input, ...how };
}

/** Adds the nodes as one list of steps. Each counts as plumbing, which a run's views hide, unless it says otherwise. */
function addBlock({ nodes }: PlanPart, source: NodeSource, steps: UnplacedNode[]): number {
  const first = nodes.length;
  steps.forEach((step, index) => {
    nodes.push({ plumbing: true, ...step, source, next: index + 1 < steps.length ? first + index + 1 : null });
  });
  return first;
}

/** What a Raymond plan gives its activity, by the name of the operation. */
export interface Operations {
  /** Yields the `Settings`. The run's id makes a retry read them afresh. */
  settings: { scope: string; runId: string; config: ValueMap; flags: Nullable<AgentDefaults> };
  /** Yields the main agent's first `Move`. */
  begin: { scope: string; state: string; input: Value; config: ValueMap };
  /** Yields a `PlanPart` with the agent's state. */
  load: { agent: Agent };
  /** Runs the script, and yields a `Move`. */
  script: AtState;
  /** Yields a `Prompt`, or the `failure` to read it. */
  prompt: AtState;
  /** Yields a `Move`. */
  reply: AtState & { policy: Policy | null; reply: ModelOutput | null; failure: Failure | null; spent: Usage };
  /** Yields a `Move`. */
  answer: { agent: Agent; question: Question; answer: string | null };
  /** Yields the words for having gone over the budget, or null. */
  finish: { settings: Settings; spent: Usage };
}

interface AtState {
  agent: Agent;
  settings: Settings;
}

type Nullable<T> = { [Key in keyof T]-?: Exclude<T[Key], undefined> | null };
