/*
 * What a list is known by. It holds only digests and numbers, so nothing that the rows say is kept. Like a fingerprint,
 * it travels by `inPage`, with `LIST_SHAPE_PARTS`, and so can import nothing.
 */

/** The rows of a list, or the cells of one of its fields. */
export interface Shape {
  tag: string;
  /** The words in the first one's classes, and in the tags and classes within it. */
  classes: string[];
  parts: string[];
  /** The first few texts. */
  texts: string[];
  /** The mean length of those, and their share of digits. */
  length: number;
  digits: number;
  /** Stands for its tag and classes, and for rows those of what they lie in. */
  mark: string;
}

export interface ListShape extends Shape {
  count: number;
  /** What the rows lie in that has an id or a class, the nearest first. */
  containers: string[];
  /** The first row's top left corner in the page. */
  corner: [number, number];
  /** The marks of the page's other lists. */
  beside: string[];
  /** By selector, the fields that every row has. `beside` has the marks of the rows' other parts. */
  fields: Record<string, FieldShape>;
}

export type FieldShape = Shape & { beside: string[]; place: number };

export function listShapeInPage(matches: Element[], selectors: string[]): ListShape | null {
  const [first] = matches;
  if (!first) return null;
  const rows = matches.slice(0, 20);
  const own = new Set(matches);
  const markOfRow = (row: Element) => digest(`${containersOf(row)[0]} ${kindMark(row)}`);
  const marks = new Set(rows.map(markOfRow));
  const others = [...(first.getRootNode() as ParentNode).querySelectorAll('*')].filter(
    (one) => one.localName === one.nextElementSibling?.localName && !own.has(one) && !isInside(one, own),
  );
  const beside = [...new Set(others.slice(0, 2000).map(markOfRow))].filter((mark) => !marks.has(mark));
  const { x, y } = first.getBoundingClientRect();
  const fields = selectors.flatMap((selector) => {
    const shape = fieldShape(rows, selector);
    return shape ? [[selector, shape] as const] : [];
  });
  return {
    ...shapeOf(rows),
    mark: markOfRow(first),
    count: matches.length,
    containers: containersOf(first),
    corner: [Math.round(x + scrollX), Math.round(y + scrollY)],
    beside: beside.slice(0, 200),
    fields: Object.fromEntries(fields),
  };
}

function fieldShape(rows: Element[], selector: string): FieldShape | undefined {
  // Playwright's own syntax is no CSS.
  if (!CSS.supports(`selector(${selector})`)) return undefined;
  const cells = rows.flatMap((row) => row.querySelector(selector) ?? []);
  if (cells.length < rows.length) return undefined;
  const own = new Set(cells.map(kindMark));
  const partsOf = (row?: Element) => [...(row?.querySelectorAll('*') ?? [])];
  const parts = rows.flatMap((row, at) =>
    partsOf(row).filter((part) => !part.contains(cells[at] ?? null) && !cells[at]?.contains(part)),
  );
  const beside = [...new Set(parts.map(kindMark))].filter((mark) => !own.has(mark));
  const place = partsOf(rows[0]).indexOf(cells[0] as Element) / partsOf(rows[0]).length;
  return { ...shapeOf(cells), beside: beside.slice(0, 200), place };
}

function shapeOf(elements: Element[]): Shape {
  const [first] = elements as [Element];
  const namesOf = (element: Element) => (element.getAttribute('class') ?? '').toLowerCase().match(/\p{L}+/gu) ?? [];
  const parts = [...first.querySelectorAll('*')].slice(0, 40).flatMap((part) => [part.localName, ...namesOf(part)]);
  const texts = elements.map((element) => (element.textContent ?? '').replace(/\s/g, '').slice(0, 400));
  const all = texts.join('');
  return {
    tag: first.localName,
    classes: [...new Set(namesOf(first))].map(digest),
    parts: [...new Set(parts)].map(digest),
    texts: texts.map(digest),
    length: Math.round(all.length / texts.length),
    digits: all.replace(/\D/g, '').length / (all.length || 1),
    mark: kindMark(first),
  };
}

function digest(text: string): string {
  return ([...text].reduce((sum, char) => Math.imul(sum + char.charCodeAt(0), 0x9e3779b1), 0) >>> 8).toString(36);
}

function kindMark(element: Element): string {
  return digest(`${element.localName} ${element.getAttribute('class')}`);
}

function containerMark(element: Element): string {
  return digest(`${element.getAttribute('id')} ${kindMark(element)}`);
}

function containersOf(row: Element): string[] {
  const marks = [];
  for (let outer = row.parentElement; outer; outer = outer.parentElement) {
    if (outer.matches('[id], [class]')) marks.push(containerMark(outer));
  }
  return marks;
}

function isInside(element: Element, rows: Set<Element>): boolean {
  return element.parentElement !== null && (rows.has(element.parentElement) || isInside(element.parentElement, rows));
}

/** Whether the page still has a list's container, and whether it styles every class that a selector names. */
export function tracesInPage(_: Element[], { container, selector }: { container?: string; selector: string }) {
  const styles = [...document.styleSheets].flatMap((sheet) => {
    try {
      return [...sheet.cssRules].map(({ cssText }) => cssText);
    } catch {
      // Another site's style sheet cannot be read.
      return [];
    }
  });
  const styled = new Set(styles.join().match(/\.[\w-]+/g));
  const classes = selector.replace(/\[.*?\]/g, '').match(/\.[\w-]+/g) ?? [];
  return {
    hasContainer: [...document.querySelectorAll('[id], [class]')].some((one) => containerMark(one) === container),
    isStyled: classes.length > 0 && classes.every((name) => styled.has(name)),
  };
}

export const LIST_SHAPE_PARTS = [digest, fieldShape, shapeOf, kindMark, containerMark, containersOf, isInside];
