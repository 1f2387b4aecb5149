import { parentOf } from '../elements.ts';
import { stableClasses } from '../stable-selectors.ts';
import { camelCase, nameField } from './field-names.ts';
import { cellText, childrenOf, isSeen, lineOf, placeOf, seenText, stepsFor } from './parts.ts';
import { cellsOf, isHeaderRow, type Rows } from './rows.ts';

export type Field = string | { selector: string; attr?: string; absolute?: true; all?: true };
export type Sample = Record<string, string | null | (string | null)[]>;

/** One place in a row, and what is there in each of the rows that were looked at. */
export interface Column {
  selector: string;
  elements: Element[];
  all?: true;
  header?: string;
}

const ROWS_LOOKED_AT = 25;
const MAX_COLUMNS = 12;
/** What is there to be operated, and what the user may have typed. */
const CONTROL = 'button, input, select, textarea, svg, [role=button]:not(a), [contenteditable]';
const DATED = 'time, [datetime]';

/** Named fields for the rows, and what `extract` reads with them from the first row. */
export function fieldsOf(all: Rows): { fields: Record<string, Field>; sample: Sample } {
  const rows = all.slice(0, ROWS_LOOKED_AT) as Rows;
  const columns = cellsOf(rows[0]).length > 1 ? tableColumns(rows) : freeColumns(rows, (row) => row);
  const telling = columns.filter((column) => column.header || tellsSomething(column, rows)).slice(0, MAX_COLUMNS);
  if (telling.length === 0) telling.push({ selector: '', elements: rows });
  const title = titleAmong(telling, rows);

  const fields = new Map<string, Field>();
  const add = (wanted: string, field: Field) => {
    let name = wanted;
    for (let count = 2; fields.has(name); count++) name = `${wanted}${count}`;
    fields.set(name, field);
    return name;
  };
  for (const column of telling) {
    const name = add(column.header || (column === title ? 'title' : nameField(column)), readingOf(column));
    const link = column.all ? undefined : linkSelector(column, rows);
    if (link === undefined || !(column === title || varies(rows.map((row) => hrefAt(row, link))))) continue;
    add(column === title ? 'url' : `${name}Url`, { selector: link, attr: 'href', absolute: true });
  }
  const sample = [...fields].map(([name, field]) => [name, read(rows[0], field)]);
  return { fields: Object.fromEntries(fields), sample: Object.fromEntries(sample) };
}

function tableColumns(rows: Rows): Column[] {
  const headers = headersOf(rows[0]);
  return cellsOf(rows[0]).flatMap((_, index) => {
    const cellOf = (row: Element) => cellsOf(row)[index] ?? row;
    const cells = rows.map(cellOf) as Rows;
    const header = camelCase(headers[index] ?? '');
    const inner = freeColumns(rows, cellOf);
    if (!header) return inner;
    if (!cells[0].checkVisibility() || (inner.length === 0 && cells.some((cell) => cell.querySelector(CONTROL))))
      return [];
    // A cell's text takes in what is only off the screen, such as the links that show under the mouse.
    const hasUnseen = cells.some((cell) => cellText(cell).replace(/\s/g, '') !== seenText(cell).replace(/\s/g, ''));
    const [main] = inner.filter(({ elements }) => elements.length === rows.length);
    if (main && (hasUnseen || (inner.length === 1 && main.elements[0]?.matches(`img, ${DATED}`))))
      return [{ ...main, header }];
    return [{ selector: cellSelector(rows, cells), elements: cells, header }];
  });
}

/** The words above each cell of the row. */
function headersOf(row: Element): string[] {
  const table = row.closest('table, [role=table], [role=grid], [role=treegrid]');
  const spread = (one: Element) => cellsOf(one).flatMap((cell) => Array<Element>(spanOf(cell)).fill(cell));
  const heads = [...(table?.querySelectorAll('tr, [role=row]') ?? [])].filter(
    (one) => isHeaderRow(one) && one.compareDocumentPosition(row) & Node.DOCUMENT_POSITION_FOLLOWING,
  );
  const places = spread(row);
  const fitting = heads.map(spread).filter((cells) => cells.length === places.length);
  // A header may also have a row of groups above its names, or one of filters below them.
  const namesIn = (cells: Element[]) => new Set(cells.map(seenText)).size;
  const above = fitting.sort((one, other) => namesIn(one) - namesIn(other)).at(-1) ?? [];
  return cellsOf(row).map((cell) => {
    const head = above[places.indexOf(cell)];
    return head ? seenText(head) || cellText(head) : '';
  });
}

const spanOf = (cell: Element) => (cell instanceof HTMLTableCellElement ? cell.colSpan : 1);

function cellSelector(rows: Rows, cells: Rows): string {
  const isOnly = (step: string) =>
    rows.every((row, at) => find(row, step).length === 1 && find(row, step)[0] === cells[at]);
  return (
    stepsFor(cells[0]).slice(0, -1).find(isOnly) ?? `:scope > :nth-child(${childrenOf(rows[0]).indexOf(cells[0]) + 1})`
  );
}

/** A column for each place under `partOf` a row that holds a text, a date or a picture in any of the rows. */
function freeColumns(rows: Rows, partOf: (row: Element) => Element): Column[] {
  const columns: Column[] = [];
  const covered = new Set<Element>();
  for (const row of rows) {
    for (const holder of holdersIn(partOf(row))) {
      if (covered.has(holder) || columns.length > 3 * MAX_COLUMNS) continue;
      const column = columnFor(holder, row, rows);
      const isNew = !column.elements.some((element) => covered.has(element));
      for (const element of column.elements) covered.add(element);
      if (isNew) columns.push(column);
    }
  }
  // A link in a sentence is a field only if most rows have it.
  const isInSentence = ({ elements: [first] }: Column) =>
    columns.some(({ elements }) => elements.some((outer) => outer !== first && outer.contains(first ?? null)));
  return columns.filter((column) => column.elements.length * 2 > rows.length || !isInSentence(column));
}

function holdersIn(element: Element): Element[] {
  if (element.matches(CONTROL) || !isSeen(element)) return [];
  if (element.matches('img')) return element.getBoundingClientRect().width >= 32 ? [element] : [];
  const inner = childrenOf(element).flatMap(holdersIn);
  const isWhole = element.matches(`${DATED}, a[href], h1, h2, h3, h4, h5, h6`);
  const texts = inner.filter((holder) => !holder.matches('img'));
  if (element.matches(DATED) || (isWhole && texts.length === 1 && !texts[0]?.matches('a[href]')))
    return [...inner.filter((holder) => holder.matches('img')), element];
  const hasWords = [...element.childNodes].some((node) => node instanceof Text && /[\p{L}\p{N}]/u.test(node.data));
  if (!hasWords) return inner;
  return [element, ...inner.filter((holder) => holder.matches(`a[href], img, ${DATED}`) || stableClasses(holder)[0])];
}

/** The selector that finds this holder in its row, and its like in the most other rows. */
function columnFor(holder: Element, row: Element, rows: Rows): Column {
  if (holder === row) return { selector: '', elements: rows };
  const way = wayDown(row, holder);
  const kind = kindOf(row, holder);
  const own = [...stepsFor(holder), ...(holder.hasAttribute('class') ? [] : [`${holder.localName}:not([class])`])];
  const scoped = way
    .slice(0, -1)
    .flatMap((outer) => stepsFor(outer).flatMap((step) => own.map((one) => `${step} ${one}`)));
  const placed = `:scope > ${way.map(placeOf).join(' > ')}`;

  let best = { selector: placed, elements: [holder], merit: Number.NEGATIVE_INFINITY } as Column & { merit: number };
  for (const selector of [...own, ...scoped, `:scope > ${way.map((one) => one.localName).join(' > ')}`, placed]) {
    if (find(row, selector)[0] !== holder) continue;
    const found = rows.map((one) => ({ one, matches: find(one, selector) })).filter(({ matches }) => matches[0]);
    const right = found.filter(({ one, matches }) => kindOf(one, matches[0] as Element) === kind);
    const isSeries = isSeriesIn(found.map(({ matches }) => matches));
    const isAmbiguous = !isSeries && found.some(({ matches }) => matches.length > 1);
    // A place holds something in every row, but may hold another thing where a row lacks a part.
    const doubt =
      (selector === placed ? rows.length : 0) + (isAmbiguous ? 0.5 : 0) + (/^[.[]/.test(selector) ? 0 : 0.2);
    const merit = right.length - 2 * (found.length - right.length) - doubt;
    if (merit <= best.merit) continue;
    const elements = right.flatMap(({ matches }) => (isSeries ? matches : matches.slice(0, 1)));
    best = { selector, elements, merit, ...(isSeries && { all: true }) };
  }
  return best;
}

/** Whether rows have several of one thing, as they have tags. */
function isSeriesIn(found: Element[][]): boolean {
  const sameKind = (one: Element, other: Element) =>
    one.localName === other.localName && stableClasses(one)[0] === stableClasses(other)[0];
  const near = (one: Element, other: Element) =>
    parentOf(one) === parentOf(other) || parentOf(one)?.parentElement === parentOf(other)?.parentElement;
  return (
    found.some((matches) => matches.length > 1) &&
    found.every(([first, ...rest]) => first && rest.every((other) => sameKind(first, other) && near(first, other))) &&
    (varies(found.map((matches) => matches.length)) ||
      found.flat().every((one) => /tag|label|categor/i.test(one.className)))
  );
}

function wayDown(row: Element, inner: Element): Element[] {
  const parent = parentOf(inner);
  return parent && inner !== row ? [...wayDown(row, parent), inner] : [];
}

/** Two elements are the same part of their rows if the same tags lead to them, through the same cell. */
function kindOf(row: Element, inner: Element): string {
  const way = wayDown(row, inner);
  return [way[0] && cellsOf(row).indexOf(way[0]), ...way.map((one) => one.localName)].join(' ');
}

/** Words that every row has alike, such as "Edit" or "Price:", are the page's and not the row's. */
function tellsSomething(column: Column, rows: Rows): boolean {
  const { elements } = column;
  if (elements.length < 2 || elements[0]?.matches(`img, ${DATED}`) || varies(elements.map(cellText))) return true;
  const links = elements.map((element) => element.closest('a'));
  const isCommand = links.some((link) => link && !leadsAway(link)) || varies(links.map((link) => link?.href));
  if (isCommand || cellText(elements[0] as Element).endsWith(':')) return false;
  return elements.length < rows.length || nameField(column) !== 'text';
}

/** The column that says which thing a row is about. */
function titleAmong(columns: Column[], rows: Rows): Column | undefined {
  const meritOf = (column: Column) => {
    const { elements, header = '' } = column;
    const [first] = elements;
    if (!first || column.all || first.matches(`img, ${DATED}`) || elements.length * 2 < rows.length) return 0;
    const texts = elements.map(cellText);
    const isHeading = wayDown(rows[0], first)
      .slice(-2)
      .some((one) => one.matches('h1, h2, h3, h4, h5, h6'));
    const isCalledSo = /title|subject|headline|name$/i.test(
      header || `${first.className} ${parentOf(first)?.className}`,
    );
    const isLink = linkSelector(column, rows) !== undefined;
    if (!(isHeading || isCalledSo || isLink) || !/\p{L}/u.test(texts.join(''))) return 0;
    const length = Math.min(texts.join('').length / texts.length, 40) / 40;
    return Number(isHeading || isCalledSo) + Number(isLink) + (2 * new Set(texts).size) / texts.length + length;
  };
  return columns.filter((column) => meritOf(column) > 0).sort((one, other) => meritOf(other) - meritOf(one))[0];
}

/** Where the link is that the column's text is, has or lies in. */
function linkSelector({ selector, elements: [first], header }: Column, rows: Rows): string | undefined {
  const row = first && rows.find((one) => lineOf(first).includes(one));
  if (!first || !row || first.matches('img')) return undefined;
  if (first.matches('a[href]')) return leadsAway(first) ? selector : undefined;
  const inner = [...first.querySelectorAll('a[href]')];
  if (header && inner.length === 1 && inner.every(leadsAway)) return `${selector} a`;
  const outer = first.closest('a[href]');
  return outer && lineOf(outer).includes(row) && leadsAway(outer) ? columnFor(outer, row, rows).selector : undefined;
}

const leadsAway = (link: Element) => !/^(#?$|javascript:)/i.test(link.getAttribute('href') ?? '');
const hrefAt = (row: Element, selector: string) => find(row, selector)[0]?.getAttribute('href') ?? undefined;
const varies = (values: unknown[]) => new Set(values.filter((value) => value !== undefined)).size > 1;

function readingOf({ selector, elements: [first], all }: Column): Field {
  const many = all && { all };
  if (first?.matches('img')) return { selector, attr: 'src', absolute: true, ...many };
  if (first?.hasAttribute('datetime')) return { selector, attr: 'datetime', ...many };
  return many ? { selector, ...many } : selector;
}

/** Looks in a row as `extract` does: into its shadow roots only if it has no match outside them. */
function find(row: Element, selector: string): Element[] {
  if (selector === '') return [row];
  const found = [...row.querySelectorAll(selector)];
  if (found.length > 0) return found;
  return [row, ...row.querySelectorAll('*')].flatMap((host) => [
    ...(host.shadowRoot?.querySelectorAll(selector) ?? []),
  ]);
}

function read(row: Element, field: Field): Sample[string] {
  const { selector, attr, absolute, all } =
    typeof field === 'string' ? ({ selector: field } as Exclude<Field, string>) : field;
  const cells = find(row, selector).map((element) => {
    const cell = attr ? element.getAttribute(attr) : cellText(element);
    return absolute && cell ? (URL.parse(cell, element.baseURI)?.href ?? null) : cell;
  });
  return all ? cells : (cells[0] ?? null);
}
