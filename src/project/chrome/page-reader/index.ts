// The code that reads a page from inside it. scripts/build-page-scripts.js bundles it, and `askPage` calls these.
import { listControls } from './controls.ts';
import { findLists, listAround } from './lists.ts';
import { type Naming, nameElement, nameFrame } from './name-element.ts';
import { awaitPick } from './picker.ts';

export const nameElements = (matches: Element[], naming: Naming) => matches.map((match) => nameElement(match, naming));

export const nameFrames = (matches: Element[]) => matches.map((match) => nameFrame(match) ?? null);

export const readLists = () => findLists();

export const listsAround = (matches: Element[]) => matches.map((match) => listAround(match) ?? null);
export { fieldSelectors, isCandidate, listCandidates, nameCandidate } from './successors.ts';

export const readControls = (_: Element[], naming: Naming) => listControls(naming);

export const readPick = (_: Element[], naming: Naming) => awaitPick(naming);
