import type { Locator, Page } from 'playwright-core';
import type { Target } from '../../formats/native/schema/evaluated.ts';
import { alternativesOf, toLocator } from '../../project/chrome/locate.ts';
import type { Action } from './action.ts';

type Fields = NonNullable<Action<'extract'>['fields']>;
export type Row = Record<string, string | null>;
type Column = { name: string; selector?: string; attr?: string; absolute?: boolean };
type Reading = { rows: Row[]; notCss: string[] };

/** One row for each match of the earliest alternative that has any, as the page is now. */
export async function readRows(page: Page, target: Target, fields: Fields) {
  const columns = Object.entries(fields).map(([name, field]) => ({
    name,
    ...(typeof field === 'string' ? { selector: field } : field),
  }));
  for (const alternative of alternativesOf(target)) {
    const matches = toLocator(page, alternative);
    const rows = await readColumns(matches, columns);
    if (rows.length > 0) return { matches, rows };
  }
  return { matches: page.locator('html'), rows: [] };
}

async function readColumns(matches: Locator, columns: Column[]): Promise<Row[]> {
  const { rows, notCss } = await matches.evaluateAll(readInPage, columns);
  // Playwright's own selector syntax costs a round trip for each cell.
  for (const { name, selector = '', ...reading } of columns.filter((column) => notCss.includes(column.name))) {
    await Promise.all(
      rows.map(async (row, index) => {
        const [cell] = await readColumns(matches.nth(index).locator(selector).first(), [{ name, ...reading }]);
        row[name] = cell?.[name] ?? null;
      }),
    );
  }
  return rows;
}

function readInPage(matches: Element[], columns: Column[]): Reading {
  const notCss = new Set<string>();
  const rows = matches.map((match) => {
    const row: Row = {};
    for (const { name, selector, attr, absolute } of columns) {
      let element: Element | null = null;
      try {
        element = selector ? match.querySelector(selector) : match;
        // Only Playwright looks into shadow roots.
        if (!element && [match, ...match.querySelectorAll('*')].some((one) => one.shadowRoot)) notCss.add(name);
      } catch {
        notCss.add(name);
      }
      if (!element) row[name] = null;
      else if (attr === 'value' && element.matches('input, textarea, select'))
        row[name] = (element as HTMLInputElement).value;
      else if (attr) row[name] = element.getAttribute(attr);
      // biome-ignore lint/performance/useDomNodeTextContent: a field is the text as a reader sees it
      else row[name] = (element instanceof HTMLElement ? element.innerText : (element.textContent ?? '')).trim();
      const link = row[name];
      if (absolute && link) row[name] = URL.canParse(link, match.baseURI) ? new URL(link, match.baseURI).href : null;
    }
    return row;
  });
  return { rows, notCss: [...notCss] };
}
