/* The page as Playwright's selectors see it: one tree that goes on inside each open shadow root. */

/** The elements under a root, in the page's order. */
export function elementsIn(root: ParentNode = document): Element[] {
  const own = root instanceof Element && root.shadowRoot ? elementsIn(root.shadowRoot) : [];
  return [
    ...own,
    ...[...root.querySelectorAll('*')].flatMap((e) => (e.shadowRoot ? [e, ...elementsIn(e.shadowRoot)] : e)),
  ];
}

export function parentOf(element: Element): Element | undefined {
  const { parentElement, parentNode } = element;
  return parentElement ?? (parentNode instanceof ShadowRoot ? parentNode.host : undefined);
}

/** An element's ancestors, the nearest first. */
export function ancestorsOf(element: Element): Element[] {
  const parent = parentOf(element);
  return parent ? [parent, ...ancestorsOf(parent)] : [];
}

/** Playwright's rule, by which an element that is transparent or off the screen is visible. */
export function isVisible(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  return width > 0 && height > 0 && element.checkVisibility({ visibilityProperty: true });
}

export const oneLine = (text: string) =>
  text
    .replace(/[\u200b\u00ad]/g, '')
    .replace(/\s+/g, ' ')
    .trim();

/** The text that Playwright matches: all of it, shown or not, but for scripts and styles. */
export function textOf(element: Element): string {
  const inner = (node: Node): string => {
    if (node instanceof Text) return node.data;
    if (!(node instanceof Element) || node.matches('script, style, noscript')) return '';
    return [...node.childNodes, ...(node.shadowRoot?.childNodes ?? [])].map(inner).join('');
  };
  return oneLine(inner(element));
}

/** Whether the element shows text that none of its children shows alone. */
export const hasOwnText = (element: Element) =>
  [...element.childNodes].some((node) => node instanceof Text && node.data.trim() !== '');
