import { shown } from '../../formats/check-shape.ts';
import { listedFields } from '../../formats/pipeline/checks.ts';
import type { BUILT_IN_REDUCERS } from '../../formats/pipeline/operations.ts';
import type { ContextPolicy, PipelineNode } from '../../formats/pipeline/schema.ts';
import type { Reducer } from '../../project/catalog/plugins/plugin-types.ts';
import type { AgentResult } from '../../protocol/agent.ts';
import { orUndefined } from '../../protocol/errors.ts';
import { parseExactly } from '../../protocol/exact-json.ts';
import { isMap, mergeDeep, type Value, type ValueMap } from '../../protocol/value.ts';
import { callPlugin, requireRegistered } from '../plugins/call-plugin.ts';
import { type StepContext, StepError } from '../step-runner.ts';

const CHARS_PER_TOKEN = 3;

/** All that a node is given of the state. */
export async function viewOf(node: PipelineNode, state: ValueMap, context: StepContext): Promise<ValueMap> {
  const view = await applyPolicy(node.context_policy, state, context);
  const limits = node.compression?.enabled === false ? {} : (node.compression?.max_field_tokens ?? {});
  const cutDown = Object.entries(limits).flatMap(([field, tokens]) =>
    view[field] === undefined ? [] : [[field, cut(view[field], tokens * CHARS_PER_TOKEN)]],
  );
  return { ...view, ...Object.fromEntries(cutDown) };
}

export async function applyPolicy(
  policy: ContextPolicy | null | undefined,
  state: ValueMap,
  context: StepContext,
): Promise<ValueMap> {
  if (!policy?.filter_fn) {
    const fields = listedFields(policy);
    return Object.fromEntries(Object.entries(state).filter(([field]) => !fields || fields.includes(field)));
  }
  const subject = `The filter "${policy.filter_fn}"`;
  const filter = requireRegistered(context.project, 'filters', policy.filter_fn);
  const view = await callPlugin(subject, context.signal, () => filter(structuredClone(state)));
  if (isMap(view)) return view;
  throw new StepError(`${subject} must return an object: the fields that the node may see.`, { code: 'permanent' });
}

/** Text keeps its start, and a list its first items. */
function cut(value: Value, chars: number): Value {
  if (typeof value === 'string') return value.length > chars ? `${[...value].slice(0, chars).join('')}…` : value;
  if (!Array.isArray(value)) return value;
  let left = chars;
  const fitting = value.filter((item) => {
    left -= typeof item === 'string' ? item.length : JSON.stringify(item).length;
    return left >= 0;
  });
  return fitting.length > 0 ? fitting : value.slice(0, 1).map((item) => cut(item, chars));
}

/** What a model's reply writes to the state. It can write no field but the node's `output_fields`. */
export function replyPatch(node: PipelineNode, reply: AgentResult, rescue: AgentResult | null): ValueMap {
  const { text } = rescue ?? reply;
  const fields = node.output_fields?.length ? node.output_fields : ['output'];
  if (!node.agent_loop) return fieldsIn(text, fields);
  // pawl fills in these fields itself, and ignores what a model's reply says of them.
  const facts: ValueMap = {
    final_answer: text,
    final_content: text,
    answer_status: rescue ? 'rescued' : reply.complete ? 'complete' : 'incomplete',
    stopped_by: reply.stoppedBy,
    turns_used: reply.turns + (rescue?.turns ?? 0),
    tool_calls_count: reply.toolCalls,
  };
  const asked = fields.filter((field) => !Object.hasOwn(facts, field));
  return { ...fieldsIn(text, asked), ...pick(facts, fields) };
}

/** Those of `fields` that the JSON in the text has. If it has none of them, the whole text is the first field. */
function fieldsIn(text: string, fields: string[]): ValueMap {
  const found = pick(objectIn(text), fields);
  const [first] = fields;
  return first === undefined || Object.keys(found).length > 0 ? found : { [first]: text };
}

function objectIn(text: string): ValueMap {
  const parsed = orUndefined(() => parseExactly(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1)));
  return isMap(parsed) ? parsed : {};
}

const pick = (map: ValueMap, fields: string[]) =>
  Object.fromEntries(Object.entries(map).filter(([field]) => fields.includes(field)));

const listOf = (value: Value) => (Array.isArray(value) ? value : [value]);

function mismatch(wanted: string, old: Value, written: Value): never {
  throw new Error(`It needs two ${wanted}, but the field is ${shown(old)} and the node wrote ${shown(written)}.`);
}

const BUILT_IN = new Map<string, Reducer>(
  Object.entries({
    append: (old, written) => [...listOf(old), ...listOf(written)],
    merge: (old, written) => (isMap(old) && isMap(written) ? mergeDeep(old, written) : mismatch('maps', old, written)),
    sum: (old, written) =>
      typeof old === 'number' && typeof written === 'number' ? old + written : mismatch('numbers', old, written),
  } satisfies Record<(typeof BUILT_IN_REDUCERS)[number], Reducer>),
);

/** The state with a patch taken in. A reducer that throws fails the node, and overwrites nothing. */
export async function reduce(state: ValueMap, patch: ValueMap, reducers: Record<string, string>, context: StepContext) {
  const fields = new Map(Object.entries(state));
  const reducerNames = new Map(Object.entries(reducers));
  for (const [field, written] of Object.entries(patch)) {
    const name = reducerNames.get(field);
    // An `append` field starts as an empty list, so that it is a list from its first item on.
    const old = fields.get(field) ?? (name === 'append' ? [] : null);
    if (name === undefined || old === null) fields.set(field, written);
    else {
      const reducer = BUILT_IN.get(name) ?? requireRegistered(context.project, 'reducers', name);
      fields.set(field, await callPlugin(`The reducer of "${field}"`, context.signal, () => reducer(old, written)));
    }
  }
  return Object.fromEntries(fields);
}
