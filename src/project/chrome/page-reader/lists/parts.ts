import { ancestorsOf } from '../elements.ts';
import { isAuthored, stableClasses } from '../stable-selectors.ts';

/** Simple selectors that the element matches, the most telling first. */
export function stepsFor(element: Element): string[] {
  const marks = ['data-testid', 'itemprop', 'data-field', 'data-label', 'role'].flatMap((name) => {
    const value = element.getAttribute(name);
    return value && isAuthored(value) ? [`[${name}=${value}]`] : [];
  });
  return [...marks, ...stableClasses(element).map((name) => `.${name}`), CSS.escape(element.localName)];
}

/** Not by `children`, which in a form is its field of that name. */
export const childrenOf = (element: Element) => nodesOf(element).filter((node) => node instanceof Element);

export const nodesOf = (element: Element) => [...(element.shadowRoot?.childNodes ?? []), ...element.childNodes];

/** The element and those around it, from the inside out. */
export const lineOf = (element: Element) => [element, ...ancestorsOf(element)];

/** The text that `extract` reads. */
export const cellText = (element: Element) =>
  // biome-ignore lint/performance/useDomNodeTextContent: a field is the text as a reader sees it
  (element instanceof HTMLElement ? element.innerText : (element.textContent ?? '')).trim();

/** False too for what is only there for a screen reader, or pushed off the page. */
export function isSeen(element: Element): boolean {
  const { display, overflow } = getComputedStyle(element);
  if (display === 'contents') return true;
  if (!element.checkVisibility({ visibilityProperty: true })) return false;
  const { width, height, right } = element.getBoundingClientRect();
  return right + scrollX > -2000 && (overflow === 'visible' || (width > 1 && height > 1));
}

/** The words that a person sees in it, without what they could have typed. */
export function seenText(element: Element): string {
  if (element.matches('textarea, select, script, style') || !isSeen(element)) return '';
  const parts = nodesOf(element).map((node) =>
    node instanceof Element ? seenText(node) : node instanceof Text ? node.data : '',
  );
  return parts.join(' ').replace(/\s+/g, ' ').trim();
}

export function placeOf(element: Element): string {
  const sameTag = [...(element.parentNode?.querySelectorAll(CSS.escape(element.localName)) ?? [])].filter(
    (one) => one.parentNode === element.parentNode,
  );
  return sameTag.length > 1 ? `${element.localName}:nth-of-type(${sameTag.indexOf(element) + 1})` : element.localName;
}
