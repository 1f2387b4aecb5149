import type { OneTarget } from '../locate.ts';
import { ancestorsOf, elementsIn, hasOwnText, isVisible } from './elements.ts';
import { type Fingerprint, fingerprintOf, kindOf } from './fingerprint.ts';
import { fieldsOf } from './lists/fields.ts';
import { nameElement } from './name-element.ts';

/** An element that may be the successor of a remembered one. */
export interface Candidate extends Fingerprint {
  /** Its place among its document's candidates, and the places of those that it lies in. */
  index: number;
  inside: number[];
}

const MOST_CANDIDATES = 3000;

/** The isolated world keeps the latest candidates from one call to the next. */
const world = globalThis as { candidates?: Element[] };

export function listCandidates(_: Element[], { kind, tag }: Pick<Fingerprint, 'kind' | 'tag'>): Candidate[] {
  const fits = (element: Element) => {
    const its = kindOf(element);
    // A page that draws its own box or file button hides the real one.
    if (kind === 'file' || kind === 'choice') return its === kind;
    if (!isVisible(element) || element.parentElement?.isContentEditable) return false;
    if (kind === 'field' || its !== 'other') return its === kind || (its === 'control' && kind === 'other');
    if (kind === 'control' && ancestorsOf(element).some((outer) => kindOf(outer) === 'control')) return false;
    if (kind === 'control') {
      const wrapsControl = () => elementsIn(element).some((inner) => kindOf(inner) === 'control');
      return getComputedStyle(element).cursor === 'pointer' && !wrapsControl();
    }
    return element.localName === tag || hasOwnText(element) || element.matches('[id], [data-testid], [title], [role]');
  };
  const elements = elementsIn(document.body).filter(fits).slice(0, MOST_CANDIDATES);
  world.candidates = elements;
  const places = new Map(elements.map((element, index) => [element, index]));
  return elements.map((element, index) => ({
    ...fingerprintOf(element),
    index,
    inside: ancestorsOf(element).flatMap((outer) => places.get(outer) ?? []),
  }));
}

export function nameCandidate(_: Element[], { index }: { index: number }): OneTarget | null {
  const element = world.candidates?.[index];
  return element?.isConnected ? nameElement(element, { withoutText: kindOf(element) === 'field' }) : null;
}

/** Whether the matches are that candidate and no other. */
export const isCandidate = (matches: Element[], { index }: { index: number }) =>
  matches.length === 1 && matches[0] === world.candidates?.[index];

/** The selectors, within a row, of all that these rows show. */
export function fieldSelectors([first, ...rest]: Element[]): string[] {
  const fields = first ? Object.values(fieldsOf([first, ...rest]).fields) : [];
  return [...new Set(fields.map((field) => (typeof field === 'string' ? field : field.selector)))].filter(Boolean);
}
