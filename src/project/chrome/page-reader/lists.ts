import type { OneTarget } from '../locate.ts';
import { parentOf } from './elements.ts';
import { type Field, fieldsOf, type Sample } from './lists/fields.ts';
import { nameNext, nextControls } from './lists/next-control.ts';
import { childrenOf, isSeen, lineOf, seenText } from './lists/parts.ts';
import { selectorFor } from './lists/row-selector.ts';
import { cellsOf, flattenSections, groupChildren, isHeaderRow, isItem, type Rows } from './lists/rows.ts';
import { nameElement } from './name-element.ts';

/** `extract`, `fields` and `more` are those of an `extract` action. They hold the page's words, unquoted. */
export interface PageList {
  extract: string;
  fields: Record<string, Field>;
  more?: OneTarget;
  /** The rows that the page shows now. */
  count: number;
  /** The first of them, as the action yields it. */
  sample: Sample;
}

const MAX_LISTS = 10;
/** Where things that are alike are a means to get about or to write, and no data. */
const FURNITURE =
  'nav, [role=navigation], [role=menu], [role=menubar], [role=tablist], [role=toolbar], pre, p, svg, [contenteditable]';

const PROSE = 'p:not([class]), h1, h2, h3, h4, h5, h6, span:not([class]), b, i, em, strong, code';
const FIELD = 'input:not([type=checkbox]), textarea, select';

/** The document's lists, the weightiest first. */
export function findLists(): PageList[] {
  const lists = rowsOfLists();
  return lists.slice(0, MAX_LISTS).map((rows) => describe(rows, lists));
}

/** The list that has the element in a row or in its header, or that the element holds. A menu counts too. */
export function listAround(element: Element): PageList | undefined {
  const lists = rowsOfLists();
  const header = element.closest('tr, [role=row]');
  const holder = (header && isHeaderRow(header) && header.closest('table, [role=table], [role=grid]')) || element;
  for (const outer of lineOf(element)) {
    const rows = lists.find((list) => list.includes(outer));
    if (rows) return describe(rows, lists);
  }
  const rows = lists.find(([first]) => lineOf(first).includes(holder)) ?? groupAround(element);
  return rows && describe(rows, [...lists, rows]);
}

function groupAround(element: Element): Rows | undefined {
  const groups = lineOf(element).flatMap((row) => {
    const parent = parentOf(row);
    return parent ? groupChildren(parent).filter((rows) => rows.includes(row)) : [];
  });
  return (
    groups.find(([first]) => isItem(first)) ??
    groups.find((rows) => rows.length > 1 || /(item|row|card|entry|result)(\s|$)/.test(rows[0].className))
  );
}

/** A list inside another's rows is left to that one's fields. */
export function rowsOfLists(): Rows[] {
  const lists: Rows[] = [];
  const search = (parent: Element) => {
    if (parent.matches(FURNITURE) || !isSeen(parent)) return;
    const groups = parent.childElementCount > 0 || parent.shadowRoot ? groupChildren(parent) : [];
    const found = groups.map(flattenSections).filter(isList);
    lists.push(...found);
    const taken = new Set(found.flat().flatMap(lineOf));
    for (const child of childrenOf(parent))
      if (!taken.has(child) || (found.flat().includes(child) && child.querySelector('table'))) search(child);
  };
  search(document.body ?? document.documentElement);
  const weights = new Map(lists.map((rows) => [rows, weightOf(rows)]));
  return lists.sort((one, other) => (weights.get(other) ?? 0) - (weights.get(one) ?? 0));
}

/** What has a table or a long list of its own is a panel, of which a page may well have several. */
const isPanel = (row: Element) => row.querySelector('table, li:nth-child(3), article ~ article') !== null;

function isList(rows: Rows): boolean {
  const [first] = rows;
  if (first.matches(PROSE)) return false;
  const isForm = rows.filter((row) => [...row.querySelectorAll(FIELD)].some(isSeen)).length * 2 > rows.length;
  if (cellsOf(first).length > 1 && first.closest('table')?.querySelector('thead')) return true;
  if (isForm || (!isItem(first) && rows.length < 5 && rows.some(isPanel))) return false;
  const texts = rows.slice(0, 25).map(seenText);
  if (isBar(rows, texts) || (texts[0] && new Set(texts).size === 1)) return false;
  return rows.length >= (isItem(first) || first.querySelector('a[href]') ? 2 : 3);
}

/** A few words side by side are tabs, breadcrumbs or a pager. */
function isBar(rows: Rows, texts: string[]): boolean {
  const boxes = rows.slice(0, 25).map((row) => row.getBoundingClientRect());
  const height = Math.max(...boxes.map(({ bottom }) => bottom)) - Math.min(...boxes.map(({ top }) => top));
  const isOneLine = boxes.every(({ top }) => boxes.every(({ bottom }) => top < bottom));
  return height < 60 && isOneLine && texts.every((text) => text.length < 40);
}

/** Many rows with some text each outweigh a few long ones and a row of short links. */
function weightOf(rows: Rows): number {
  const text = rows.slice(0, 25).reduce((sum, row) => sum + Math.min(seenText(row).length, 100), 0);
  const isAside = rows[0].closest('header, footer, aside, [role=banner], [role=contentinfo], [role=complementary]');
  return text * (isAside ? 0.2 : 1) * (cellsOf(rows[0]).length > 1 ? 2 : 1);
}

function describe(rows: Rows, lists: Rows[]): PageList {
  const { fields, sample } = fieldsOf(rows);
  const more = nextOf(rows, lists);
  return { extract: selectorFor(rows), fields, ...(more && { more }), count: rows.length, sample };
}

/** A "next" control belongs to the list that is nearest to it in the document's tree. */
function nextOf(rows: Rows, lists: Rows[]): OneTarget | undefined {
  const inRows = new Set(rows);
  const ownerOf = (control: Element) => {
    const line = lineOf(control);
    // A pager's own links look like a list.
    const others = lists.filter((list) => !list.some((row) => line.includes(row)) && !isPager(list));
    for (const outer of line) {
      const owner = others.find(([first]) => lineOf(first).includes(outer));
      if (owner) return owner;
    }
  };
  const controls = nextControls().filter((one) => !lineOf(one).some((outer) => inRows.has(outer)));
  const control = controls.find((one) => ownerOf(one) === rows);
  if (!control) return undefined;
  const target = nameNext(control);
  const isAlike = (other: Element) => JSON.stringify(nameNext(other)) === JSON.stringify(target);
  const leadsAnother = controls.some((other) => isAlike(other) && ownerOf(other) !== rows);
  return target && !leadsAnother ? target : nameElement(control);
}

const isPager = (rows: Rows) => rows.filter((row) => /^\d+$/.test(seenText(row))).length * 3 >= rows.length;
