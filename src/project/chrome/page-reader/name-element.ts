import type { OneTarget } from '../locate.ts';
import { ancestorsOf, elementsIn, hasOwnText, isVisible, oneLine, textOf } from './elements.ts';
import { isAriaHidden, labelsOf, nameOf, roleOf } from './roles.ts';
import { quoted, stableClasses, stableSelector, stableSelectors } from './stable-selectors.ts';

export interface Naming {
  /** Yield a selector, as a target must be that follows the name of its frame. */
  asSelector?: boolean;
  /** Texts that tell a list's row best, such as the cells of the user's table. */
  knownTexts?: string[];
  /** The element's text is about to change, as an editor's is. */
  withoutText?: boolean;
}

/** One way to say which element is meant. */
interface Way {
  target?: OneTarget;
  /** The same in Playwright's selector language, which can stand behind a scope. */
  selector?: string;
  fits(other: Element): boolean;
}

const LONGEST_NAME = 100;

/** The target that a careful person would write for an element: one that matches it alone in its document. */
export function nameElement(element: Element, naming: Naming = {}): OneTarget {
  const ways = waysTo(element, naming);
  // A file input or a checkbox that the page draws itself is looked for among the hidden elements too.
  const isRival = (other: Element) => other !== element && (isHiddenChoice(element) || isVisible(other));
  const everything = elementsIn();
  const rivals = new Map(ways.map((way) => [way, everything.filter((other) => way.fits(other) && isRival(other))]));
  const selectors = ways.filter(({ selector }) => selector !== undefined);

  const alone = (among: Way[], scope?: Element) =>
    among.find((way) => !rivals.get(way)?.some((other) => !scope || ancestorsOf(other).includes(scope)));
  // A bare tag that happens to be the only one says less than a name inside a scope.
  const telling = ways.slice(0, -1);
  const whole = alone(naming.asSelector ? telling.filter((way) => selectors.includes(way)) : telling);
  if (whole) return (naming.asSelector ? whole.selector : (whole.target ?? whole.selector)) as OneTarget;

  for (const among of [selectors.slice(0, -1), selectors]) {
    for (const scope of ancestorsOf(element)) {
      const way = alone(among, scope);
      const outer = way && nameScope(scope, everything, naming);
      if (outer) return `${outer} >> ${way.selector}`;
    }
  }
  const [way] = selectors as [Way];
  const position = everything.filter((other) => way.fits(other) && isVisible(other)).indexOf(element);
  return `${way.selector} >> visible=true >> nth=${Math.max(position, 0)}`;
}

const isHiddenChoice = (element: Element) => element.matches('input:is([type=file], [type=checkbox], [type=radio])');

function waysTo(element: Element, { withoutText }: Naming): Way[] {
  // Playwright has a name of its own for a file input.
  const role =
    isAriaHidden(element) || !isVisible(element) || element.matches('[type=file]') ? undefined : roleOf(element);
  const isField = element.matches('input, select, textarea, :read-write') && role !== 'button';
  const [label] = isField || element.matches('[type=file]') ? labelsOf(element) : [];
  // The text of a label around a `<select>` takes in all its options.
  const isCaption = !role || label === nameOf(element);
  const testId = element.getAttribute('data-testid');
  const text = isField || withoutText || !hasOwnText(element) ? '' : textOf(element);
  const byText: Way = { target: { text }, selector: `text=${quoted(text)}`, fits: (other) => shows(other, text) };
  return [
    ...(isName(label) && isCaption
      ? [{ target: { label }, fits: (other: Element) => labelsOf(other).includes(label) }]
      : []),
    ...(role ? waysByRole(element, role) : []),
    ...(isName(testId) && !/\d{3}/.test(testId)
      ? [{ ...byCss(`[data-testid=${quoted(testId)}]`), target: { testId } }]
      : []),
    ...(isName(text) && element.childElementCount === 0 ? [byText] : []),
    ...stableSelectors(element).slice(0, -1).map(byCss),
    ...(isName(text) && element.childElementCount > 0 ? [{ ...byText, selector: undefined }] : []),
    byCss(CSS.escape(element.localName)),
  ];
}

const isName = (text: string | null | undefined): text is string =>
  typeof text === 'string' && text.length <= LONGEST_NAME && /[\p{L}\p{N}]/u.test(text);

const byCss = (selector: string): Way => ({ selector, fits: (other) => other.matches(selector) });

const shows = (element: Element, text: string) => hasOwnText(element) && textOf(element) === text;

function waysByRole(element: Element, role: string): Way[] {
  const name = nameOf(element);
  if (!isName(name)) return [];
  const has = (other: Element, isFit: (name: string) => boolean) =>
    roleOf(other) === role && !isAriaHidden(other) && isFit(nameOf(other));
  const whole: Way = {
    target: { role, name },
    selector: `role=${role}[name=${quoted(name)}]`,
    fits: (other) => has(other, (its) => its === name),
  };
  const words = withoutOrnaments(element, name);
  if (words === name || !isName(words)) return [whole];
  const part: Way = {
    target: { role, name: words },
    selector: `role=${role}[name*=${quoted(words)}]`,
    fits: (other) => has(other, (its) => its.toLowerCase().includes(words.toLowerCase())),
  };
  return [part, whole];
}

/** A name without an icon font's characters, and without a badge's count, which the next run would change. */
function withoutOrnaments(element: Element, name: string): string {
  const counts = elementsIn(element)
    .map(textOf)
    .filter((text) => /^\(?\d[\d.,]*k?\)?$/.test(text));
  const [longest = ''] = counts
    .reduce((rest, count) => rest.replace(count, '\n'), name)
    .split(/[\n\p{Co}]/u)
    .sort((a, b) => b.length - a.length);
  return oneLine(longest);
}

/** A selector for a part of the page: by its own name, or, for a row of a list, by a text that only it shows. */
function nameScope(scope: Element, everything: Element[], { knownTexts = [] }: Naming): string | undefined {
  const [kind] = stableClasses(scope);
  const css = `${CSS.escape(scope.localName)}${kind ? `.${kind}` : ''}`;
  const siblings = everything.filter(
    (other) => other !== scope && other.parentNode === scope.parentNode && other.matches(css),
  );
  const isRow = scope.matches('tr, li, article, [role=row], [role=listitem]') || (kind && siblings.length > 0);
  const own = stableSelector(scope, everything);
  if (!isRow) return own === 'html' || own === 'div' || own === 'span' ? undefined : own;

  const leavesOf = (row: Element) =>
    elementsIn(row)
      .filter((inner) => inner.childElementCount === 0)
      .map(textOf);
  const elsewhere = new Set(everything.filter((row) => row !== scope && row.matches(css)).flatMap(leavesOf));
  const texts = leavesOf(scope).filter((text) => isName(text) && !elsewhere.has(text));
  const text = texts.find((one) => knownTexts.includes(one)) ?? texts.find((one) => /\p{L}/u.test(one)) ?? texts[0];
  return text === undefined ? own : `${css}:has(:text-is(${quoted(text)}))`;
}

/** What to put ahead of ` >> ` to look inside this frame. Undefined if only its position tells it from the others. */
export function nameFrame(frame: Element): string | undefined {
  const others = elementsIn().filter((other) => other !== frame && other.matches('iframe, frame'));
  const [address] = /^[^?#\d"\\\s]+/.exec(frame.getAttribute('src') ?? '') ?? [];
  const selectors = stableSelectors(frame);
  if (address) selectors.splice(-1, 0, `${frame.localName}[src^=${quoted(address)}]`);
  return selectors.find((css) => !/\].*\]/.test(css) && !others.some((other) => other.matches(css)));
}
