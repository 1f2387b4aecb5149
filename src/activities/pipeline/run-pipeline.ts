import { shown } from '../../formats/check-shape.ts';
import { MOST_NODE_RUNS, type Operation, type Progress } from '../../formats/pipeline/operations.ts';
import { END } from '../../formats/pipeline/schema.ts';
import { listed, quote } from '../../formats/wording.ts';
import { evaluate } from '../../plan/expressions/evaluate.ts';
import type { StepResult } from '../../plan/step-outcome.ts';
import type { NodeContext } from '../../project/catalog/plugins/plugin-types.ts';
import { maskValue } from '../../project/folder/mask.ts';
import { isMap, type Value, type ValueMap } from '../../protocol/value.ts';
import { callPlugin, requireRegistered, toolContextOf } from '../plugins/call-plugin.ts';
import { type StepContext, StepError, type StepRunner } from '../step-runner.ts';
import { agentRequest, policyOfRun } from './agent-request.ts';
import { chooseProfile, fillProfile, publicProfile } from './fill-profile.ts';
import { reduce, replyPatch, viewOf } from './node-state.ts';

type Asked<Op extends Operation['op']> = Extract<Operation, { op: Op }>;

const ANSWER_FIELDS = ['report', 'final_content', 'final_answer'];

/** All of a pipeline's work but its agents. Only the compiler writes this input, so its shape is trusted. */
export const runPipeline: StepRunner = async (input, context) => {
  const operation = input as unknown as Operation;
  switch (operation.op) {
    case 'begin':
      return { value: asValue(begin(operation, context)) };
    case 'function':
      return { value: { patch: await runFunction(operation, context) } };
    case 'prepare': {
      const { request, warnings } = await agentRequest(operation.node, operation.progress, operation.model, context);
      return { value: asValue(request), warnings };
    }
    case 'route':
      return route(operation, context);
    case 'end':
      return end(operation.progress);
  }
};

const asValue = (data: object): Value => JSON.parse(JSON.stringify(data));
const broken = (message: string, output?: Value) => new StepError(message, { code: 'permanent', output });

function begin({ config, input, profiles, entry }: Asked<'begin'>, { runId, env }: StepContext): Progress {
  const fields = isMap(input) ? input : input === null ? {} : { original_question: input };
  if (Object.hasOwn(fields, 'metadata')) {
    throw broken('The input cannot set "metadata". Give that as config, as in --set metadata.profile=NAME.');
  }
  const state: ValueMap = { metadata: {}, ...config, ...fields, task_id: runId };
  if (state.original_question !== undefined) state.current_query ??= state.original_question;
  const profile = chooseProfile(state, profiles);
  // A profile that lacks something fails the run here, before any node has acted.
  fillProfile(profile, env);
  return { state, profile, policy: policyOfRun(state), runs: 0, next: entry };
}

function nodeContext({ node: { spec }, progress }: Asked<'function' | 'route'>, context: StepContext): NodeContext {
  const profile = asValue(fillProfile(progress.profile, context.env)) as ValueMap;
  const names = { node_id: spec.node_id, role_id: spec.role_id ?? null, task_id: context.runId };
  return { ...toolContextOf(context), ...names, profile: { name: progress.profile.name, ...profile } };
}

async function runFunction(operation: Asked<'function'>, context: StepContext): Promise<ValueMap> {
  const { spec } = operation.node;
  const subject = `The function of ${quote(spec.node_id)}`;
  const run = requireRegistered(context.project, 'nodes', spec.node_function ?? '');
  const view = await viewOf(spec, operation.progress.state, context);
  const patch = (await callPlugin(subject, context.signal, () => run(view, nodeContext(operation, context)))) ?? {};
  if (!isMap(patch)) {
    throw broken(`${subject} must return an object of changes, but returned ${shown(maskValue(patch, context.mask))}.`);
  }
  const foreign = Object.keys(patch).filter((field) => !spec.output_fields?.includes(field));
  if (foreign.length === 0) return patch;
  throw broken(`${subject} wrote ${listed(foreign.map(quote), 'and')}, which its "output_fields" do not list.`);
}

async function route(operation: Asked<'route'>, context: StepContext): Promise<StepResult> {
  const { node, progress, outcome } = operation;
  const id = quote(node.spec.node_id);
  const warnings: string[] = [];
  let patch: ValueMap = {};
  if ('error' in outcome) warnings.push(`The node ${id} failed, and the run went on without it: ${outcome.error}`);
  else if ('patch' in outcome) patch = outcome.patch;
  else {
    patch = replyPatch(node.spec, outcome.reply, outcome.rescue);
    if (!outcome.reply.complete) warnings.push(`The agent ${id} was stopped early: ${outcome.reply.stoppedBy}.`);
  }
  const state = await reduce(progress.state, patch, node.reducers, context);
  const next = await nextNode(operation, state, context);
  const runs = progress.runs + 1;
  if (next !== END && runs >= MOST_NODE_RUNS) {
    const message = `The pipeline has run ${MOST_NODE_RUNS} nodes, the most that it may, and ${id} leads on to ${quote(next)}.`;
    throw broken(`${message} Look for a cycle whose router never leaves it.`, outputOf(state));
  }
  return { value: asValue({ ...progress, state, runs, next } satisfies Progress), warnings };
}

async function nextNode(operation: Asked<'route'>, state: ValueMap, context: StepContext): Promise<string> {
  const { node, progress } = operation;
  const { router, targets } = node;
  if (!router) return targets[0] ?? END;
  const subject = `The router of ${quote(node.spec.node_id)}`;
  const chosen = await callPlugin(subject, context.signal, () => {
    if ('name' in router) {
      const choose = requireRegistered(context.project, 'routers', router.name);
      return choose(structuredClone(state), nodeContext(operation, context));
    }
    const profile = publicProfile(progress.profile, fillProfile(progress.profile, context.env));
    return evaluate(router, { state, profile });
  });
  if (typeof chosen === 'string' && targets.includes(chosen)) return chosen;
  const choice = shown(maskValue(chosen, context.mask));
  const message = `${subject} must name ${listed(targets.map(quote), 'or')}, but its choice is ${choice}.`;
  throw broken(message, outputOf(state));
}

function end({ state, runs }: Progress): StepResult {
  const output = outputOf(state);
  if (ANSWER_FIELDS.some((field) => isFilled(state[field]))) {
    return { value: output, counts: { completed: runs, total: runs } };
  }
  throw broken(
    `The pipeline ended without an answer. A node must write ${listed(ANSWER_FIELDS.map(quote), 'or')}.`,
    output,
  );
}

const outputOf = ({ metadata: _, task_id: __, ...fields }: ValueMap): ValueMap => fields;

function isFilled(value: Value | undefined): boolean {
  if (typeof value === 'string') return value.trim() !== '';
  return value !== undefined && value !== null && (typeof value !== 'object' || Object.keys(value).length > 0);
}
