import type { ValueMap } from '../../../protocol/value.ts';

/* Edits to a Flow as it is written, so that keys which pawl does not know stay as they are. */

export type WrittenFlow = ValueMap & { components: ValueMap[] };

export const GOTOS = ['goto_true', 'goto_false'] as const;

/** An id or goto that is left out is 0. */
export const numberIn = (component: ValueMap, key: string) => Number(component[key] ?? 0);
export const idOf = (component: ValueMap) => numberIn(component, 'id');
export const promptOf = ({ prompt, base_prompt }: ValueMap) => String(prompt ?? base_prompt ?? '');
export const kindOf = ({ type, mode }: ValueMap) =>
  String(type === 'dialog' ? (mode ?? 'Build') : type === 'logic' ? 'Logic' : type);

export function addComponent(flow: WrittenFlow, type: 'dialog' | 'logic'): WrittenFlow {
  const last = flow.components.at(-1);
  const id = last ? idOf(last) + 1 : 0;
  // The usual check: go on if the last step worked, and else do it again.
  const added: ValueMap =
    type === 'dialog'
      ? { type, id, mode: 'Build', prompt: '' }
      : { type, id, prompt: '', goto_true: id + 1, goto_false: last ? idOf(last) : id };
  return withComponents(flow, [...flow.components, added]);
}

export function changeComponent(flow: WrittenFlow, index: number, change: ValueMap): WrittenFlow {
  return withComponents(
    flow,
    flow.components.map((component, at) => (at === index ? { ...component, ...change } : component)),
  );
}

export function changeId(flow: WrittenFlow, index: number, id: number): WrittenFlow {
  const before = flow.components[index];
  return before ? redirect(changeComponent(flow, index, { id }), idOf(before), id) : flow;
}

/** Removes a component. Gotos that led to it then lead to the component that followed it, if one did. */
export function removeComponent(flow: WrittenFlow, index: number): WrittenFlow {
  const [removed, next] = flow.components.slice(index);
  const rest = withComponents(flow, flow.components.toSpliced(index, 1));
  return removed && next ? redirect(rest, idOf(removed), idOf(next)) : rest;
}

function redirect(flow: WrittenFlow, from: number, to: number): WrittenFlow {
  // If another component has the same id, the gotos now lead to that one and stay as they are.
  if (flow.components.some((component) => idOf(component) === from)) return flow;
  const follow = (component: ValueMap) => {
    const moved = GOTOS.filter((key) => component.type === 'logic' && numberIn(component, key) === from);
    return { ...component, ...Object.fromEntries(moved.map((key) => [key, to])) };
  };
  return withComponents(flow, flow.components.map(follow));
}

export function withComponents(flow: ValueMap, components: ValueMap[]): WrittenFlow {
  return { ...flow, components: components.toSorted((a, b) => idOf(a) - idOf(b)) };
}

/** Where a component is that one version has and the other lacks, or has otherwise. -1 if there is none. */
export function changedComponent(before: WrittenFlow, after: WrittenFlow): number {
  const isNew = (describe: (component: ValueMap) => unknown) => {
    const known = new Set(before.components.map(describe));
    return after.components.findIndex((component) => !known.has(describe(component)));
  };
  const added = isNew(idOf);
  return added >= 0 ? added : isNew((component) => JSON.stringify(component));
}

/** The open Flow, for the tree, the form and the graph to share. */
export interface FlowEditing {
  flow: WrittenFlow;
  /** The place of the selected component. */
  index: number;
  editable: boolean;
  select(index: number): void;
  /** `select` is a place in the changed Flow, and `field` names what is being typed into. */
  change(flow: WrittenFlow, how?: { select?: number; field?: string }): void;
}
