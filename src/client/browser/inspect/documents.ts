import type { FrameLocator, Page } from 'playwright-core';
import { askPage } from '../../../project/chrome/ask-page.ts';
import type { Matches } from '../../../project/chrome/in-page.ts';
import type { OneTarget } from '../../../project/chrome/locate.ts';
import { quoted } from '../../../project/chrome/page-reader/stable-selectors.ts';
import { bestEffort } from '../../../project/system/poll.ts';

/** The page's own document, or a frame's. */
export interface PageDocument {
  whole: Matches;
  /** What a selector needs ahead of it to look there. Empty for the page's own. */
  way: string;
}

const FRAMES = 'iframe, frame';
const MAX_DEPTH = 3;
/** A frame that has not loaded, or is busy, must not hold up the others. */
export const FRAME_PATIENCE_MS = 10_000;

/** The page's document, and those of the frames that it shows. */
export async function documentsOf(scope: Page | FrameLocator, way = '', depth = 0): Promise<PageDocument[]> {
  const root = scope.locator(':root').first();
  const documents = [{ whole: { all: root, first: root, root }, way }];
  const frames = scope.locator(FRAMES).filter({ visible: true });
  const namesOfFrames = async () =>
    depth < MAX_DEPTH && (await frames.count()) > 0
      ? askPage({ all: frames, first: frames.first(), root }, 'nameFrames')
      : [];
  for (const [at, name] of ((await bestEffort(namesOfFrames(), FRAME_PATIENCE_MS)) ?? []).entries()) {
    const step = name ?? `${FRAMES} >> visible=true >> nth=${at} >> internal:control=enter-frame`;
    documents.push(...(await documentsOf(frames.nth(at).contentFrame(), `${way}${step} >> `, depth + 1)));
  }
  return documents;
}

/** The target with its frame named ahead of it. One that is no selector finds its frame by itself. */
export function inDocument({ way }: PageDocument, target: OneTarget): OneTarget {
  if (typeof target === 'string') return way + target;
  return way && 'role' in target && target.name ? `${way}role=${target.role}[name=${quoted(target.name)}]` : target;
}
