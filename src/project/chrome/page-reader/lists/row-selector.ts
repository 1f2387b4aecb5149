import { ancestorsOf, elementsIn, parentOf } from '../elements.ts';
import { stableSelector } from '../stable-selectors.ts';
import { childrenOf, lineOf, placeOf, stepsFor } from './parts.ts';
import { cellsOf, type Rows } from './rows.ts';

/**
 * A selector for just these rows. It asks as little of a row as it can, since a class that all have today may tell of
 * a state, which those on the next page do not share.
 */
export function selectorFor(rows: Rows): string {
  const [first] = rows;
  const lines = rows.map(lineOf);
  const around = ancestorsOf(first);
  const container = around.find((outer) => lines.every((line) => line.includes(outer))) ?? document.documentElement;
  const sections = around
    .slice(0, around.indexOf(container))
    .map((section) => section.localName)
    .reverse();
  const peers = sections
    .reduce((outer, tag) => outer.flatMap(childrenOf).filter((child) => child.localName === tag), [container])
    .flatMap(childrenOf);

  const wanted = new Set(rows);
  const strays = (step: string) => peers.filter((peer) => peer.matches(step) && !wanted.has(peer));
  const steps = rowSteps(first).filter((step) => rows.every((row) => row.matches(step)));
  const exact = steps.find((step) => strays(step).length === 0);
  const shown = steps.find((step) => !strays(step).some((stray) => stray.checkVisibility()));
  const fewest = steps.toSorted((one, other) => strays(one).length - strays(other).length)[0];
  return [pathTo(container), ...sections, exact ?? (shown ? `${shown}:visible` : fewest)].join(' > ');
}

function rowSteps(row: Element): string[] {
  const tag = CSS.escape(row.localName);
  const marksOf = (element: Element) => stepsFor(element).slice(0, -1);
  const cells = cellsOf(row).length;
  const parts = [...row.querySelectorAll('*')].slice(0, 20).flatMap(stepsFor);
  return [
    tag,
    ...(cells > 0 ? [`${tag}:has(> td)`, `${tag}:has(> td:nth-child(${cells}))`] : []),
    ...marksOf(row).map((mark) => tag + mark),
    `${tag}:not([class])`,
    ...parts.map((part) => `${tag}:has(${part})`),
  ];
}

/** A selector for one element: by its own id or class if it can, else by those of an element around it, and only then by its place. */
export function pathTo(element: Element, everything = elementsIn()): string {
  const ownSelector = (one: Element) => {
    const selector = stableSelector(one, everything);
    return selector === one.localName && !one.matches('body, main') ? undefined : selector;
  };
  const own = ownSelector(element);
  if (own) return own;
  for (const outer of ancestorsOf(element)) {
    const anchor = ownSelector(outer);
    const inner = anchor && stableSelector(element, elementsIn(outer));
    if (inner) return `${anchor} ${inner}`;
  }
  const parent = parentOf(element);
  if (!parent) return ':root';
  return `${pathTo(parent, everything)} > ${stableSelector(element, childrenOf(parent)) ?? placeOf(element)}`;
}
