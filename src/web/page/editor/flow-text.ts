import { findNodeAtLocation, type Node, parseTree } from 'jsonc-parser';
import { orUndefined } from '../../../protocol/errors.ts';
import { parseExactly } from '../../../protocol/exact-json.ts';
import { isMap, type Value, type ValueMap } from '../../../protocol/value.ts';
import { type WrittenFlow, withComponents } from './flow-edits.ts';

/* The form changes only the characters that it must, so a file keeps its layout and merges with another's change. */

/** The key of a component's own text. A copy of the component keeps it, and JSON leaves it out. */
const SOURCE = Symbol();
type Component = ValueMap & { [SOURCE]?: string };

/** Reads a Flow with its components in id order. Undefined for text that the form cannot show. */
export function parseFlow(text: string): WrittenFlow | undefined {
  const flow = orUndefined((): Value => parseExactly(text));
  const components = isMap(flow) ? (flow.components ?? []) : undefined;
  if (!isMap(flow) || !Array.isArray(components) || !components.every(isMap)) return undefined;
  if (!components.every((component) => Number.isInteger(component.id ?? 0))) return undefined;
  const nodes = nodeAt(text, 'components')?.children ?? [];
  if ([nodeAt(text), ...nodes].some(repeatsKey)) return undefined;
  const sources = nodes.map((node) => sourceOf(text, node));
  return withComponents(
    flow,
    components.map((component, at): Component => ({ ...component, [SOURCE]: sources[at] })),
  );
}

/** The text with the components of `flow`, which was made from it. */
export function writeFlow(text: string, { components }: WrittenFlow): string {
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '';
  const spell = (value: Value, depth: number) =>
    JSON.stringify(value, null, unit).replaceAll('\n', `\n${unit.repeat(depth)}`);
  const list = nodeAt(text, 'components');
  if (!list?.children?.length || components.length === 0) return withKey(text, 'components', spell(components, 1));
  return withItems(
    text,
    list,
    components.map((component) => respell(component) ?? spell(component, 2)),
  );
}

export const withName = (text: string, name: string) => withKey(text, 'name', JSON.stringify(name));

function respell(component: Component): string | undefined {
  const source = component[SOURCE];
  if (source === undefined) return undefined;
  const written = parseExactly(source) as ValueMap;
  return Object.entries(component)
    .filter(([key, value]) => JSON.stringify(value) !== JSON.stringify(written[key]))
    .reduce((text, [key, value]) => withKey(text, key, JSON.stringify(value)), source);
}

/** Sets a key of the map that `text` is. */
function withKey(text: string, key: string, value: string): string {
  const [map, old] = [nodeAt(text), nodeAt(text, key)];
  if (old) return text.slice(0, old.offset) + value + text.slice(endOf(old));
  const entries = map?.children?.map((entry) => sourceOf(text, entry)) ?? [];
  return map ? withItems(text, map, [...entries, `"${key}": ${value}`]) : text;
}

/** Replaces what a list or map holds, and keeps its spacing. */
function withItems(text: string, { offset, children = [] }: Node, items: string[]): string {
  const [first, second] = children;
  const last = children.at(-1);
  const [from, to] = first && last ? [first.offset, endOf(last)] : [offset + 1, offset + 1];
  const gap = first && second ? text.slice(endOf(first), second.offset) : `,${text.slice(offset + 1, from)}`;
  return text.slice(0, from) + items.join(gap) + text.slice(to);
}

function nodeAt(text: string, ...path: string[]): Node | undefined {
  const root = parseTree(text);
  return root && findNodeAtLocation(root, path);
}

function repeatsKey(map: Node | undefined): boolean {
  const keys = map?.children?.map((entry) => entry.children?.[0]?.value) ?? [];
  return new Set(keys).size < keys.length;
}

const endOf = ({ offset, length }: Node) => offset + length;
const sourceOf = (text: string, node: Node) => text.slice(node.offset, endOf(node));
