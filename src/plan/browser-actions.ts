import type { Value } from '../protocol/value.ts';
import type { GuardedPath } from './guarded-path.ts';

type OneTarget =
  | string
  | { role: string; name?: string; exact?: boolean }
  | { label: string; exact?: boolean }
  | { text: string; exact?: boolean }
  | { testId: string };

/** A Playwright selector, a description, or alternatives in order of preference. */
export type Target = OneTarget | OneTarget[];

/** A selector (its text), or a selector and an attribute. An empty or absent selector is the match itself. */
export type Field = string | { selector?: string; attr?: string; absolute?: boolean };

type Verb =
  /** A page with a status of 400 or more fails the action, unless `expect` lists it. */
  | { open: string; expect?: { status: number | number[] } }
  | { click: Target }
  | { fill: Target; text: string }
  | { press: string }
  | { select: Target; value: string | string[] }
  | { upload: Target; files: GuardedPath[] }
  /** Text that starts with `http://` or `https://` is a URL to fetch with the browser's cookies. */
  | { download: Target; saveTo: GuardedPath }
  /** With `login`, to wait in vain means that the right account is not logged in. */
  | { waitFor: Target; state?: 'visible' | 'hidden' | 'enabled'; login?: boolean }
  /** A number is pixels downward. */
  | { scroll: 'top' | 'bottom' | 'up' | 'down' | number | Target }
  | { extract: Target; fields?: Record<string, Field>; more?: 'scroll' | Target; uniqueBy?: string; max?: number }
  | { response: string; method?: string }
  | { snapshot: Target }
  | { screenshot: GuardedPath }
  | { eval: string; args?: Value };

/**
 * One action of a browser step. The step's templates are evaluated before it starts, so `if` is a boolean by now;
 * the compiler leaves the rest of an action unevaluated when its `if` is false, and sends only `{if: false}`.
 */
export type BrowserAction = Verb & {
  if?: boolean;
  as?: string;
  commit?: boolean;
  /** How long this action may wait, such as "5s". */
  timeout?: string | number;
  /** The answer to a `confirm` or `prompt` that this action raises. The default is to dismiss it. */
  dialog?: 'accept' | 'dismiss';
};
