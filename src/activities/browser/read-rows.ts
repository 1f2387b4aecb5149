import type { Page } from 'playwright-core';
import type { Target } from '../../formats/native/schema/evaluated.ts';
import { inPage, type Matches } from '../../project/chrome/in-page.ts';
import { locateNow, wholeOf } from '../../project/chrome/locate.ts';

type Cell = string | null;
export type Row = Record<string, Cell | Cell[]>;
type Column = { name: string; selector?: string; attr?: string; absolute?: boolean; all?: boolean };
type Fields = Record<string, string | Omit<Column, 'name'>>;
export type Screen = { matches: Matches; rows: Row[] };
type Reading = { rows: Row[]; notCss: string[] };

/** One row for each match of the earliest alternative that has any, as the page is now. */
export async function readRows(page: Page, target: Target, fields: Fields): Promise<Screen> {
  const columns = Object.entries(fields).map(([name, field]) => ({
    name,
    ...(typeof field === 'string' ? { selector: field } : field),
  }));
  const matches = await locateNow(page, target, { visible: false, loosely: true, strict: true });
  return matches
    ? { matches, rows: await readColumns(matches, columns) }
    : { matches: wholeOf(page.mainFrame()), rows: [] };
}

async function readColumns(matches: Matches, columns: Column[]): Promise<Row[]> {
  const { rows, notCss } = await inPage(matches, readInPage, columns);
  // Playwright's own selector syntax costs a round trip for each cell.
  for (const { name, selector = '', all, ...reading } of columns.filter((column) => notCss.includes(column.name))) {
    await Promise.all(
      rows.map(async (row, index) => {
        const inner = matches.all.nth(index).locator(selector);
        const found = { ...matches, all: all ? inner : inner.first() };
        const cells = (await readColumns(found, [{ name, ...reading }])).map((cell) => cell[name] as Cell);
        row[name] = all ? cells : (cells[0] ?? null);
      }),
    );
  }
  return rows;
}

function readInPage(matches: Element[], columns: Column[]): Reading {
  // Chrome gives no text for what `content-visibility: auto` has put off drawing. An animation undoes that unseen.
  const around = new Set<Element>();
  for (const match of matches) {
    for (const inner of match.querySelectorAll('*')) around.add(inner);
    for (let outer: Element | null = match; outer; outer = outer.parentElement) around.add(outer);
  }
  const shown = [...around]
    .filter((element) => getComputedStyle(element).contentVisibility === 'auto')
    .map((element) => element.animate({ contentVisibility: ['visible', 'visible'] }, 1000));

  const cellOf = (element: Element, { attr, absolute }: Column): Cell => {
    const isValue = attr === 'value' && element.matches('input, textarea, select');
    // biome-ignore lint/performance/useDomNodeTextContent: a field is the text as a reader sees it
    const textOf = () => (element instanceof HTMLElement ? element.innerText : (element.textContent ?? '')).trim();
    const cell = isValue ? (element as HTMLInputElement).value : attr ? element.getAttribute(attr) : textOf();
    if (!absolute || !cell) return cell;
    return URL.canParse(cell, element.baseURI) ? new URL(cell, element.baseURI).href : null;
  };
  const notCss = new Set<string>();
  const rows = matches.map((match) => {
    const row: Row = {};
    for (const column of columns) {
      const { name, selector, all } = column;
      let elements: Element[] = [];
      try {
        elements = selector ? [...match.querySelectorAll(selector)].slice(0, all ? undefined : 1) : [match];
        // Only Playwright looks into shadow roots.
        const mayMiss = selector && (all || elements.length === 0);
        if (mayMiss && [match, ...match.querySelectorAll('*')].some((one) => one.shadowRoot)) notCss.add(name);
      } catch {
        notCss.add(name);
      }
      const cells = elements.map((element) => cellOf(element, column));
      row[name] = all ? cells : (cells[0] ?? null);
    }
    return row;
  });
  for (const animation of shown) animation.cancel();
  return { rows, notCss: [...notCss] };
}
