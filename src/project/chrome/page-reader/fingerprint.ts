/*
 * What an element is known by when its target no longer finds it. Every run takes fingerprints, so these functions
 * travel by `inPage`, without the bundle: they use nothing but each other, and all are in `FINGERPRINT_PARTS`.
 */

/** Texts are as the page has them, so that secrets in them can be found. What a field holds is never among them. */
export interface Fingerprint {
  /** What one does with it. A field is never taken for anything else. */
  kind: 'field' | 'choice' | 'file' | 'control' | 'other';
  tag: string;
  /** The `role` attribute, or else the `type`. */
  type: string;
  /** What a person would call it: its label, or its text. */
  words: string;
  /** Its tooltip, its placeholder, and the names of its icon. */
  hints: string;
  id: string;
  name: string;
  testId: string;
  classes: string;
  /** The path of a link. */
  href: string;
  /** The text around it. */
  near: string;
  /** The ids and classes of what it lies in. */
  within: string;
  /** Left, top, width and height in the page. */
  box: [number, number, number, number];
  /** Digests of its words, and of those with the text around it. */
  marks: [string, string];
}

export interface Remembered extends Fingerprint {
  /** The marks of the others of its kind that were on the page. What stood beside it is not its successor. */
  beside: string[];
}

export function rememberInPage([match]: Element[]): Remembered | null {
  if (!match) return null;
  const element = (match instanceof HTMLLabelElement && match.control) || match;
  const own = fingerprintOf(element);
  const root = element.getRootNode() as ParentNode;
  const all = [...root.querySelectorAll(own.kind === 'other' ? CSS.escape(own.tag) : `${controls()}, ${fields()}`)];
  const at = all.indexOf(element);
  const others = all
    .slice(Math.max(0, at - 60), at + 60)
    .filter((other) => !other.contains(element) && !element.contains(other));
  const beside = others.map((other) => {
    const mark = markOf(other);
    return mark === own.marks[0] ? markOf(other, nearOf(other)) : mark;
  });
  return { ...own, beside: [...new Set(beside)].filter((mark) => !own.marks.includes(mark)) };
}

export function fingerprintOf(element: Element): Fingerprint {
  const read = (name: string) => element.getAttribute(name) ?? '';
  const { x, y, width, height } = element.getBoundingClientRect();
  const near = nearOf(element);
  const outer = [];
  for (let at = element.parentElement; at && outer.length < 5; at = at.parentElement) outer.push(at);
  return {
    kind: kindOf(element),
    tag: element.localName,
    type: read('role') || read('type'),
    words: wordsOf(element),
    hints: hintsOf(element),
    id: read('id'),
    name: read('name'),
    testId: read('data-testid'),
    classes: read('class'),
    href: read('href').replace(/^\w+:\/\/[^/]*|\?.*/g, ''),
    near,
    within: outer.map((one) => `${one.getAttribute('id') ?? ''} ${one.getAttribute('class') ?? ''}`).join(' '),
    box: [Math.round(x + scrollX), Math.round(y + scrollY), Math.round(width), Math.round(height)],
    marks: [markOf(element), markOf(element, near)],
  };
}

function controls(): string {
  const roles = 'button link tab menuitem menuitemcheckbox menuitemradio option treeitem'.split(' ');
  const inputs = 'input:is([type=submit], [type=button], [type=reset], [type=image])';
  return `a, button, summary, ${inputs}, ${roles.map((role) => `[role=${role}]`).join()}`;
}

function fields(): string {
  return 'input, textarea, select, iframe, [contenteditable]:read-write, [role=textbox], [role=combobox]';
}

export function kindOf(element: Element): Fingerprint['kind'] {
  if (element.matches('input[type=file]')) return 'file';
  if (element.matches('[type=checkbox], [type=radio], [role=checkbox], [role=radio], [role=switch]')) return 'choice';
  if (element.matches(controls())) return 'control';
  return element.matches(fields()) ? 'field' : 'other';
}

function wordsOf(element: Element): string {
  const root = element.getRootNode() as Document | ShadowRoot;
  const named = (element.getAttribute('aria-labelledby') ?? '')
    .split(' ')
    .flatMap((id) => root.getElementById(id) ?? []);
  const labels = named.length > 0 ? named : [...((element as HTMLInputElement).labels ?? [])];
  const isButtonInput = element instanceof HTMLInputElement && kindOf(element) === 'control';
  return (
    element.getAttribute('aria-label')?.trim() ||
    labels.map((label) => pageText(label)).join(' ') ||
    (isButtonInput ? element.value : pageText(element)) ||
    element.getAttribute('placeholder') ||
    element.getAttribute('title') ||
    element.querySelector('img')?.alt ||
    ''
  );
}

function hintsOf(element: Element): string {
  const isIconic = kindOf(element) === 'control' || element.childElementCount <= 1;
  const icons =
    isIconic && kindOf(element) !== 'field' ? [...element.querySelectorAll('i, svg, use, img')].slice(0, 3) : [];
  return [
    ...['title', 'placeholder', 'alt'].map((name) => element.getAttribute(name)),
    ...icons.flatMap((icon) => ['class', 'alt', 'href'].map((name) => icon.getAttribute(name))),
  ]
    .filter(Boolean)
    .join(' ');
}

/** The text of the nearest thing around the element that has any besides the element's own. */
function nearOf(element: Element): string {
  let text = '';
  for (let at = element.parentElement, up = 0; at && up < 4 && !text; at = at.parentElement, up++) {
    text = pageText(at, element);
  }
  return text;
}

/** The start of an element's text, without what a person could have typed or chosen there. */
export function pageText(element: Element, except?: Element): string {
  let text = '';
  const visit = (node: Node) => {
    if (node instanceof Text) text += node.data.replace(/\s+/g, ' ').slice(0, 2000);
    if (!(node instanceof Element) || node === except) return;
    if (node.matches('script, style, noscript, textarea, select, output, :read-write')) return;
    for (let child = node.firstChild; child && text.length < 400; child = child.nextSibling) visit(child);
    if (!node.matches('b, i, em, strong, mark, span, u')) text += ' ';
  };
  visit(element);
  return text.replace(/\s+/g, ' ').trim();
}

/** A redesign changes classes, spaces and colons sooner than it changes words and icons. */
function markOf(element: Element, near = ''): string {
  const names = () => ['id', 'name', 'class'].map((name) => element.getAttribute(name)).join();
  const said = `${kindOf(element)}/${wordsOf(element) || hintsOf(element) || names()}/${near}`;
  return digestOf(said.replace(/[\s:]+/g, '').toLowerCase());
}

/** Too short to give a text away, and long enough to tell a page's elements apart. */
export function digestOf(text: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (hash >>> 8).toString(36);
}

export const FINGERPRINT_PARTS = [
  fingerprintOf,
  controls,
  fields,
  kindOf,
  wordsOf,
  hintsOf,
  nearOf,
  pageText,
  markOf,
  digestOf,
];
