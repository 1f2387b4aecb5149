import type { Locator, Selectors } from 'playwright-core';

/*
 * Runs pawl's own functions beside a page: with its DOM, but apart from its scripts, which may have replaced `Map` or
 * `JSON`. Playwright's `evaluate` runs among them, and first loads 350 kB of itself there. A selector engine is the one
 * kind of code that it runs apart, so the function travels as a selector, and its result as an element's text.
 */

/** What a target matches, and the root of the document that it was looked for in. */
export interface Matches {
  all: Locator;
  first: Locator;
  root: Locator;
}

const ENGINE = 'pawl';
const PATIENCE_MS = 30_000;

function engine() {
  let gathered: Element[] = [];
  return {
    queryAll(element: Element, call: string): Element[] {
      if (call === 'gather') {
        gathered.push(element);
        return [];
      }
      const matches = gathered;
      gathered = [];
      const [source, argument] = JSON.parse(atob(call));
      const output = document.createElement('output');
      output.textContent = JSON.stringify(new Function(source)()(matches, argument) ?? null);
      return [output];
    },
  };
}

let registered: Promise<void> | undefined;

/** Must be awaited before Playwright connects. */
export function prepareInPage(selectors: Selectors): Promise<void> {
  registered ??= selectors.register(ENGINE, engine, { contentScript: true });
  return registered;
}

/**
 * Calls a function with the matches as they are now. It takes and yields JSON.
 * @param helpers The declared functions that it calls. It may refer to nothing else outside itself.
 */
export function inPage<Argument, Result>(
  matches: Matches,
  work: (matches: Element[], argument: Argument) => Result,
  argument: Argument,
  helpers: ((...args: never[]) => unknown)[] = [],
): Promise<Result> {
  return runInPage(matches, `${helpers.join('\n')}\nreturn ${work}`.replace(/^ +/gm, ''), argument);
}

/** @param source A function body that returns the function to call. */
export async function runInPage<Result>({ all, root }: Matches, source: string, argument: unknown): Promise<Result> {
  // JSON in ASCII needs no decoding in the page but `atob`.
  const escaped = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const call = btoa(JSON.stringify([source, argument]).replace(/[^ -~]/g, escaped));
  const output = all.locator(`${ENGINE}=gather`).or(root).locator(`${ENGINE}=${call}`);
  const text = await output.textContent({ timeout: PATIENCE_MS }).catch((error: Error) => {
    // Its call log quotes the argument and the result, in a form that would not be masked.
    error.message = error.message.replace(/\nCall log:[\s\S]*/, '');
    throw error;
  });
  return JSON.parse(text ?? 'null');
}
