import { pathsIn } from '../../formats/names-read.ts';
import type { Plan, PlanNode } from '../../plan/plan.ts';
import type { Template } from '../../plan/template.ts';
import { stepsOf, stepsWithin } from '../../plan/walk.ts';
import { LINK_FIELDS, webAddress } from '../../protocol/receipt.ts';
import { isMap, mergeDeep, type Value, type ValueMap } from '../../protocol/value.ts';

/** What a step's value must look like for the steps after it. A field is a path such as `json.url`. */
export interface ReceiptShape {
  /** The fields that later steps cannot do without. */
  needed: string[];
  /** The fields in which a permalink belongs. With none, the permalink is the whole value. */
  links: string[];
  /** A later step reads some field, so a bare permalink would not do. */
  isRead: boolean;
}

export const ANY_SHAPE: ReceiptShape = { needed: [], links: [], isRead: false };

/** Of a reply's addresses only these are of what was made. `json.user.url` is not. */
const LINK_OWNERS = /^(json\.)?((data|result)\.)?$/;

export function receiptShape(plan: Plan, node: PlanNode): ReceiptShape {
  const reads = readsOf(plan, node, new Set());
  const fields = reads.map(({ field }) => field);
  const isLeaf = (field: string) => !fields.some((other) => other.startsWith(`${field}.`));
  const needed = reads.filter(({ field, isOptional }) => !isOptional && isLeaf(field)).map(({ field }) => field);
  const links = [fields, usualFieldsOf(node), fields.length > 0 ? ['url'] : []].map(linksAmong);
  return { needed: [...new Set(needed)], links: links.find(({ length }) => length) ?? [], isRead: fields.length > 0 };
}

/** Puts the permalink where later steps look for it. What the receipt says itself is kept. */
export function shapeReceipt({ links, isRead }: ReceiptShape, receipt: Value = null, link?: string): Value {
  if (link === undefined) {
    const isBareLink = isRead && typeof receipt === 'string' && webAddress(receipt);
    return isBareLink ? withFields(links.map((field) => [field, receipt])) : receipt;
  }
  if (receipt === null && links.length === 0) return link;
  const linked = withFields((links.length > 0 ? links : ['url']).map((field) => [field, link]));
  return isMap(receipt) ? mergeDeep(linked, receipt) : (receipt ?? linked);
}

export function withFields(fields: [field: string, value: Value][]): ValueMap {
  const nested = fields.map(([field, value]) =>
    field.split('.').reduceRight((inner, key) => ({ [key]: inner }), value),
  );
  return nested.filter(isMap).reduce((all, one) => mergeDeep(all, one), {});
}

export function lackingIn(receipt: Value | undefined, { needed }: ReceiptShape): string[] {
  const at = (field: string) => field.split('.').reduce((map, key) => (isMap(map) ? map[key] : undefined), receipt);
  return needed.filter((field) => at(field) === undefined);
}

/** If both `url` and `html_url` are read, they are two addresses, and the permalink is the page for people. */
function linksAmong(fields: string[]): string[] {
  const named = (name: string) =>
    fields.filter((field) => field.endsWith(name) && LINK_OWNERS.test(field.slice(0, -name.length)));
  return [...new Set(LINK_FIELDS.map(named).find(({ length }) => length))];
}

/** Where the step's own value has its link. A loop's values reach their readers under names that no one can follow. */
function usualFieldsOf(node: PlanNode): string[] {
  if (node.kind !== 'do') return [];
  const { receipt, proof } = node.once ?? {};
  if (receipt) return 'map' in receipt ? Object.keys(receipt.map) : [];
  return proof ? ['url'] : node.activity === 'http' ? ['json.url'] : [];
}

/** The fields of the step's value that its definition reads, and those that its callers do if it hands the value on. */
function readsOf(plan: Plan, node: PlanNode, seen: Set<PlanNode>): { field: string; isOptional: boolean }[] {
  if (seen.has(node)) return [];
  seen.add(node);
  return Object.entries(plan.procedures).flatMap(([name, { body, result }]) => {
    const steps = stepsWithin(plan, body, { throughCalls: false });
    if (!steps.includes(node)) return [];
    const templates = [...steps.flatMap((step) => Object.values(step)), result];
    const written = JSON.stringify(templates);
    const value = `steps.${node.id}`;
    const own = pathsIn(templates)
      .filter((path) => path.startsWith(`${value}.`))
      .map((path) => ({
        field: path.slice(value.length + 1).replaceAll('?', ''),
        isOptional: path.includes('?') || written.includes(`has(${path})`),
      }));
    const isValue = (template?: Template) => template && 'expr' in template && template.expr.trim() === value;
    const isHandedOn =
      (result ? isValue(result) : stepsOf(plan, body).at(-1) === node) ||
      steps.some((step) => step.kind === 'exit' && isValue(step.value));
    const calls = isHandedOn ? plan.nodes.filter((call) => call.kind === 'call' && call.procedure === name) : [];
    return [...own, ...calls.flatMap((call) => readsOf(plan, call, seen))];
  });
}
