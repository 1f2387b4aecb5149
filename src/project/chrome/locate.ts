import type { Frame, FrameLocator, Locator, Page } from 'playwright-core';
import type { Target } from '../../formats/native/schema/evaluated.ts';
import { bestEffort } from '../system/poll.ts';
import type { Matches } from './in-page.ts';
import { isSameSite } from './same-site.ts';

export type OneTarget = Exclude<Target, unknown[]>;

export interface Found extends Matches {
  /** The frame that it is in, unless the target itself names one. */
  frame: Frame;
}

export interface Search {
  visible: boolean;
  /** Also look into the frames of other sites, which may be anybody's advertisement. */
  foreign?: boolean;
  /** Words that an editor still holds as a draft do not count. */
  published?: boolean;
  /** Take a name that only contains the words together with those that are whole. */
  loosely?: boolean;
  /** Throw if the page navigates meanwhile, where by default nothing is found. */
  strict?: boolean;
}

/** A frame that has not loaded, or is busy, must not hold up the search. */
const FRAME_PATIENCE_MS = 1000;
/** What follows a frame's element in a selector. The longer form is Playwright's own. */
const INTO_FRAME =
  /\s*>>\s*internal:control=enter-frame\s*>>\s*|(?<=(?:^|[\s>])i?frame(?:[#.:][\w-]+|\[[^\]]*\])*)\s*>>\s*(?!\s|nth=|visible=|internal:)/;

export const alternativesOf = (target: Target): OneTarget[] => (Array.isArray(target) ? target : [target]);

/** The frames in which a target has been found. They are searched from then on, whatever their site. */
const entered = new WeakSet<Frame>();

export function isForeign(frame: Frame): boolean {
  const parent = frame.parentFrame();
  if (!parent) return false;
  return /^https?:/.test(frame.url()) ? !isSameSite(frame.url(), frame.page().url()) : isForeign(parent);
}

export function wholeOf(frame: Frame): Matches {
  const root = frame.locator(':root').first();
  return { all: root, first: root, root };
}

/** What the earliest alternative that matches anything matches right now, in the page or else in a frame. It does not wait. */
export async function locateNow(page: Page, target: Target, search: Search): Promise<Found | undefined> {
  const frames = page.frames().filter((frame) => search.foreign || entered.has(frame) || !isForeign(frame));
  const wanted = alternativesOf(target).flatMap((alternative) =>
    search.loosely ? [alternative] : exactFirst(alternative),
  );
  const candidates = frames.flatMap((frame) => wanted.map((one) => matchesOf(frame, one, search)));
  const earliest = async (among: Found[]) => {
    for (const found of among) if (await hasMatch(found)) return found;
  };
  try {
    const first = await earliest(candidates);
    // The page may have drawn them all just after the earlier ones were counted.
    const found = first && ((await earliest(candidates.slice(0, candidates.indexOf(first)))) ?? first);
    if (found) entered.add(found.frame);
    return found;
  } catch (error) {
    if (search.strict) throw error;
    return ignoreNavigation(error);
  }
}

/** How often the target matches in the page's other frames, if it was found in a frame. */
export async function countElsewhere({ frame }: Found, target: Target): Promise<number> {
  const others = frame.parentFrame() ? frame.page().frames() : [];
  const counts = others
    .filter((other) => other !== frame && other.parentFrame())
    .flatMap((other) => alternativesOf(target).map((one) => hasMatch(matchesOf(other, one, { visible: true }))));
  return (await Promise.all(counts)).filter(Boolean).length;
}

async function hasMatch({ frame, all, root }: Found): Promise<boolean> {
  if (!frame.parentFrame()) return (await all.count()) > 0;
  const isShown = async () => (await all.count()) > 0 && (await root.isVisible());
  return frame.url() !== '' && (await bestEffort(isShown(), FRAME_PATIENCE_MS)) === true;
}

function matchesOf(frame: Frame, target: OneTarget, { visible, published }: Search): Found {
  const way = typeof target === 'string' ? target.split(INTO_FRAME) : [];
  const scope = way.slice(0, -1).reduce<Frame | FrameLocator>((outer, inner) => outer.frameLocator(inner), frame);
  const any = toLocator(scope, way.at(-1) ?? target);
  const isText =
    typeof target === 'string' ? /(^|>>\s*)text=|:(has-)?text(-is|-matches)?\(/.test(target) : 'text' in target;
  const outside = published && isText ? any.and(scope.locator(':not(:read-write)')) : any;
  const all = visible ? outside.filter({ visible }) : outside;
  return { frame, all, first: all.first(), root: scope.locator(':root').first() };
}

function toLocator(scope: Frame | FrameLocator, target: OneTarget): Locator {
  if (typeof target === 'string') return scope.locator(target);
  if ('testId' in target) return scope.getByTestId(target.testId);
  const { exact } = target;
  if ('label' in target) return scope.getByLabel(target.label, { exact });
  if ('text' in target) return scope.getByText(target.text, { exact });
  return scope.getByRole(target.role as Parameters<Page['getByRole']>[0], { name: target.name, exact });
}

/** A look at the page fails when the page navigates or a popup closes under it. Whoever polls just looks again. */
export function ignoreNavigation(error: unknown): undefined {
  if (
    error instanceof Error &&
    /context was destroyed|Cannot find context|navigat|was detached|been closed/.test(error.message)
  )
    return;
  throw error;
}

export function describeTarget(target: Target): string {
  return alternativesOf(target)
    .map((one) => {
      if (typeof one === 'string') return one;
      if ('role' in one) return one.name === undefined ? one.role : `${one.role} "${one.name}"`;
      if ('label' in one) return `label "${one.label}"`;
      return 'text' in one ? `text "${one.text}"` : `testId "${one.testId}"`;
    })
    .join(' or ');
}

/** Words match as part of a name, but a button "Reply" must win over one called "3 Replies. Reply". */
function exactFirst(target: OneTarget): OneTarget[] {
  if (typeof target === 'string' || 'testId' in target || target.exact !== undefined) return [target];
  return 'role' in target && target.name === undefined ? [target] : [{ ...target, exact: true }, target];
}
