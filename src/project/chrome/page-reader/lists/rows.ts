import { stableClasses } from '../stable-selectors.ts';
import { childrenOf, isSeen, nodesOf, seenText } from './parts.ts';

/** Elements that are alike and follow one another. They are siblings, or the siblings of several such groups. */
export type Rows = [Element, ...Element[]];

/** The share of their parts that two rows have in common, at the least. */
const ALIKE = 0.5;
const SHAPE_DEPTH = 4;
/** Elements that say themselves that they are one of many. */
const ITEM = 'li, tr, article, [role=listitem], [role=row], [role=article], [role=treeitem]';
const NEVER_A_ROW =
  'td, th, thead, tfoot, option, label, button, svg *, [role=cell], [role=gridcell], [role=columnheader]';
const CELL = 'td, th, [role=cell], [role=gridcell], [role=rowheader], [role=columnheader]';

export const isItem = (element: Element) => element.matches(ITEM);
export const cellsOf = (row: Element) =>
  row.matches('tr, [role=row]') ? childrenOf(row).filter((child) => child.matches(CELL)) : [];

export function isHeaderRow(row: Element): boolean {
  const cells = cellsOf(row);
  if (cells.length === 0) return false;
  const heads = cells.filter((cell) => cell.matches('th:not([scope=row]), [role=columnheader]'));
  return row.parentElement?.matches('thead, tfoot') || heads.length === cells.length;
}

/** The children that show something, in groups of those that are alike. A group may have one member. */
export function groupChildren(parent: Element): Rows[] {
  const groups: { rows: Rows; shapes: Set<string>[] }[] = [];
  for (const child of childrenOf(parent)) {
    if (child.matches(NEVER_A_ROW) || isHeaderRow(child) || !showsSomething(child)) continue;
    const shape = shapeOf(child);
    const group = groups.find(({ rows, shapes }) => isAlike(rows[0], child, shapes, shape));
    if (!group) groups.push({ rows: [child], shapes: [shape] });
    else if (group.rows.push(child) <= 5) group.shapes.push(shape);
  }
  return groups.map(({ rows }) => rows);
}

/**
 * The rows of all sections together, if these rows are only sections: a table's bodies, a grid's lines, or the days
 * of a diary. Otherwise the rows as they are.
 */
export function flattenSections(sections: Rows): Rows {
  if (sections.length < 2) return sections;
  const inner = sections.map(mainRowsIn);
  const [model] = inner.toSorted((one, other) => other.length - one.length);
  if (!model?.[0] || model.length < 2 || !isRecord(model[0])) return sections;
  const shapes = model.slice(0, 5).map(shapeOf);
  const fits = inner.every(([first]) => first && isAlike(model[0] as Element, first, shapes, shapeOf(first)));
  return fits ? flattenSections(inner.flat() as Rows) : sections;
}

/** The group inside a section that has most of its text, but for a heading. */
function mainRowsIn(section: Element): Element[] {
  if (section.matches('tr, [role=row]')) return [];
  const lengthOf = (rows: Element[]) => rows.reduce((sum, row) => sum + seenText(row).length, 0);
  const groups = groupChildren(section).filter(([first]) => !first.matches('h1, h2, h3, h4, h5, h6, header'));
  const main = groups.find((rows) => lengthOf(rows) > 0.7 * lengthOf(groups.flat()));
  if (!main) return [];
  const isWrapper = main.length === 1 && !isItem(main[0]);
  const deeper = isWrapper ? mainRowsIn(main[0]) : [];
  return deeper.length > 1 || deeper.some(isItem) ? deeper : main;
}

/** Tells a row from a mere line or paragraph of one. */
const isRecord = (element: Element) =>
  element.matches('tr, article') ||
  (element.matches(`[class], ${ITEM}`) && element.querySelector('a[href], h2, h3, h4') !== null);

function showsSomething(element: Element): boolean {
  if (element.matches('textarea, select') || !isSeen(element)) return false;

  const shows = (node: Node) =>
    node instanceof Element ? showsSomething(node) : node instanceof Text && /\S/.test(node.data);
  return element.matches('img') || nodesOf(element).some(shows);
}

function isAlike(first: Element, other: Element, shapes: Set<string>[], shape: Set<string>): boolean {
  if (first.localName !== other.localName) return false;
  const cells = cellsOf(first).length;
  if (cells > 0) return cells === cellsOf(other).length;
  const [ours, theirs] = [stableClasses(first), stableClasses(other)];
  const sharesClass = ours.some((name) => theirs.includes(name));
  if (isItem(first) && (sharesClass || ours.length === 0 || theirs.length === 0)) return true;
  const likeness = Math.max(...shapes.map((known) => overlap(known, shape)));
  return likeness >= (sharesClass || ours.length + theirs.length === 0 ? ALIKE : 0.9);
}

/** The kinds of element that it is made of. */
function shapeOf(row: Element): Set<string> {
  const shape = new Set<string>();
  const add = (element: Element, depth: number) => {
    shape.add(`${depth} ${element.localName}`);
    for (const name of stableClasses(element).slice(0, 2)) shape.add(`${depth} .${name}`);
    if (depth < SHAPE_DEPTH && element.localName !== 'svg')
      for (const child of childrenOf(element)) add(child, depth + 1);
  };
  add(row, 0);
  return shape;
}

function overlap(one: Set<string>, other: Set<string>): number {
  const shared = [...one].filter((part) => other.has(part)).length;
  return shared / (one.size + other.size - shared);
}
