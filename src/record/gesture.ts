import { describeTarget, type OneTarget } from '../project/chrome/locate.ts';
import type { Remembered } from '../project/chrome/page-reader/fingerprint.ts';
import type { PageGesture, Sign } from './messages.ts';

/** A request that a page has sent to its own site, and that may have changed it. */
export interface Write {
  method: string;
  url: string;
  kind: 'page' | 'request' | 'message';
  /** The typed texts and the files that it held. */
  carries: Gesture[];
  /** The page also sends this by itself, as a heartbeat. */
  isRoutine: boolean;
  /** It went to another site, or over a socket. */
  isForeign: boolean;
  status?: number;
  wasRedirected?: true;
}

export type Act = PageGesture | { verb: 'open'; url: string } | { verb: 'download'; target: OneTarget; name: string };

/** One thing that the user did, and what came of it. */
export type Gesture = Act & {
  tab: string;
  /** The address that the tab showed. */
  page: string;
  at: number;
  writes: Write[];
  /** What its target matched, for a repair after the site has changed. */
  element?: Remembered | null;
  /** The page that it made the tab load. */
  ledTo?: string;
  openedTab?: string;
  acceptedDialog?: true;
  changedPage?: true;
  closedOverlay?: true;
  isDouble?: true;
  /** Since the page loaded, the user has done nothing else but close overlays. */
  isFirstOnPage?: true;
  /** The user came back here from a popup that did not close itself. */
  leftPopup?: true;
  sign?: Sign;
};

export type GestureOf<Verb extends Act['verb']> = Extract<Gesture, { verb: Verb }>;
export type Fill = GestureOf<'fill'>;

export const isFill = (gesture: Gesture | undefined): gesture is Fill => gesture?.verb === 'fill';
export const isSecret = (gesture: Gesture): gesture is Fill & { purpose: 'password' | 'login-password' | 'code' } =>
  isFill(gesture) && ['password', 'login-password', 'code'].includes(gesture.purpose);
export const isPress = (gesture: Gesture | undefined): gesture is GestureOf<'click' | 'press'> =>
  gesture?.verb === 'click' || gesture?.verb === 'press';

/** Whether a gesture puts something into a form that is meant to reach the site. */
export const isEntry = (gesture: Gesture) =>
  gesture.verb === 'upload' || (isFill(gesture) && gesture.purpose !== 'search' && gesture.text.trim() !== '');

export const hasSameTarget = (a: Gesture, b: Gesture) =>
  'target' in a && 'target' in b && JSON.stringify(a.target) === JSON.stringify(b.target);

/** One line for the toolbar and the terminal. It holds no typed text. */
export function describeGesture(gesture: Gesture): string {
  if (gesture.verb === 'open') return `open ${gesture.url}`;
  if (gesture.verb === 'press') return `press ${gesture.key}`;
  if (gesture.verb === 'unrecorded') return `not recorded: ${gesture.what}`;
  return `${gesture.verb} ${describeTarget(gesture.target)}`;
}

/** The writes that a gesture is answerable for. */
export const ownWrites = ({ writes }: Gesture) =>
  writes.filter(({ isRoutine, carries }) => carries.length > 0 || !isRoutine);

/** Whether a click only closed what the page showed by itself, and may not show again. */
export const closesBanner = (gesture: Gesture) => gesture.closedOverlay === true && gesture.isFirstOnPage === true;

/** What the user has typed after a text that was the site's, if that is all that they did to it. */
export function addedText({ text, before }: Fill): string | undefined {
  const kept = before.trimEnd();
  return kept.length > 3 && text.startsWith(kept) ? text.slice(kept.length) : undefined;
}

/** Whether the user has worked into a text that was the site's, elsewhere than at its end. */
export const keepsPart = (fill: Fill) =>
  addedText(fill) === undefined &&
  fill.before.split('\n').some((line) => line.trim().length > 7 && fill.text.includes(line));

export const withoutLogin = (url: string) => url.replace(/^(https?:\/\/)[^/?#]*@/, '$1');
