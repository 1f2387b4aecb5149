import { shown } from '../../formats/check-shape.ts';
import type { BUILT_IN_REDUCERS } from '../../formats/pipeline/operations.ts';
import type { Reducer } from '../../project/catalog/plugins/plugin-types.ts';
import { isMap, mergeDeep, type Value, type ValueMap } from '../../protocol/value.ts';
import { callPlugin, requireRegistered } from '../plugins/call-plugin.ts';
import type { StepContext } from '../step-runner.ts';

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
    // So that the field is a list from its first item on.
    const old = fields.get(field) ?? (name === 'append' ? [] : null);
    if (name === undefined || old === null) fields.set(field, written);
    else {
      const reducer = BUILT_IN.get(name) ?? requireRegistered(context.project, 'reducers', name);
      fields.set(field, await callPlugin(`The reducer of "${field}"`, context.signal, () => reducer(old, written)));
    }
  }
  return Object.fromEntries(fields);
}
