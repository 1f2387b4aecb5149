import type { Page } from 'playwright-core';
import type { Target } from '../../formats/native/schema/evaluated.ts';

/*
 * A shortcut for the commonest target. A locator loads 350 kB of script into each new page and takes several round
 * trips; plain CSS takes one. Wherever Playwright might match otherwise, these yield undefined, and the caller asks it.
 */

/** Calls `use` in the page, with all that the target's first alternative matches. */
export function withPlainMatches<Result, Argument>(
  page: Page,
  target: Target,
  use: (matches: Element[], argument: Argument) => Result,
  argument: Argument,
): Promise<Result | undefined> {
  return evaluateOn(page, target, (matches) => `(${use})(${matches}, JSON.parse(${asLiteral(argument)}))`);
}

/** Calls `use` in the page with the first match, if that is plainly visible. */
export function withPlainElement<Result>(
  page: Page,
  target: Target,
  use: (element: Element) => Result,
): Promise<Result | undefined> {
  return evaluateOn(page, target, (matches) => `(${use})((${firstIfVisible})(${matches}))`);
}

async function evaluateOn<Result>(page: Page, target: Target, script: (matches: string) => string) {
  const [selector] = [target].flat();
  // Playwright adds pseudo-classes of its own.
  if (typeof selector !== 'string' || selector.includes(':')) return undefined;
  return page.evaluate<Result>(script(`(${query})(${JSON.stringify(selector)})`)).catch(() => undefined);
}

const asLiteral = (value: unknown) => JSON.stringify(JSON.stringify(value));

/** Throws if the selector is no CSS, or there are shadow roots to look into. */
function query(selector: string): Element[] {
  for (const element of document.querySelectorAll('*')) if (element.shadowRoot) throw new Error('A shadow root.');
  return [...document.querySelectorAll(selector)];
}

function firstIfVisible([element]: Element[]): Element {
  const box = element?.getBoundingClientRect();
  if (box?.width && box.height && element?.checkVisibility({ visibilityProperty: true })) return element;
  throw new Error('Not plainly visible.');
}
