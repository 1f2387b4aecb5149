import type { Frame, Page } from 'playwright-core';
import { bestEffort } from '../../system/poll.ts';
import { askPage } from '../ask-page.ts';
import { type Found, isForeign, locateNow, type OneTarget, wholeOf } from '../locate.ts';
import type { Fingerprint, Remembered } from '../page-reader/fingerprint.ts';
import type { Candidate } from '../page-reader/successors.ts';
import { clearBest, rank } from './likeness.ts';
import { fitToKeep, type Hide } from './remember-element.ts';

export interface Proposal {
  /** It matches the element, and nothing else. */
  target: OneTarget;
  found: Found;
  element: Fingerprint;
}

export interface Proposing {
  hide?: Hide;
  /** Is asked if no candidate is clearly the best. It yields a place among them, or undefined for none. */
  choose?(best: Fingerprint[]): Promise<number | undefined>;
}

type Placed = Candidate & { frame: Frame };

const OFFERED = 10;
const FRAME_PATIENCE_MS = 5000;

/** A target for the element of this page that is clearly the remembered one. Other sites' frames are not searched. */
export async function proposeTarget(page: Page, was: Remembered, how: Proposing = {}): Promise<Proposal | undefined> {
  const frames = page.frames().filter((frame) => !isForeign(frame) && frame.url() !== '');
  const candidates = await Promise.all(frames.map((frame) => candidatesIn(frame, was, how.hide)));
  const ranked = rank(was, candidates.flat());
  const offered = ranked
    .filter(({ stoodBeside }) => !stoodBeside)
    .slice(0, OFFERED)
    .map(({ candidate }) => candidate);
  const chosen = clearBest(ranked, isNested) ?? (offered[0] && offered[(await how.choose?.(offered)) ?? -1]);
  if (!chosen) return undefined;

  const { frame, index, inside: _, ...element } = chosen;
  const target = await askPage(wholeOf(frame), 'nameCandidate', { index });
  const found = target && (await locateNow(page, target, { visible: was.kind !== 'file' && was.kind !== 'choice' }));
  const isRight = found && found.frame === frame && (await askPage(found, 'isCandidate', { index }));
  return target && found && isRight ? { target, found, element } : undefined;
}

async function candidatesIn(frame: Frame, { kind, tag }: Remembered, hide?: Hide): Promise<Placed[]> {
  const listing = askPage(wholeOf(frame), 'listCandidates', { kind, tag });
  const candidates = await (frame.parentFrame() ? bestEffort(listing, FRAME_PATIENCE_MS) : listing);
  return (candidates ?? []).map((candidate) => ({ ...fitToKeep(candidate, hide), frame }));
}

const isNested = (a: Placed, b: Placed) =>
  a.frame === b.frame && (a.inside.includes(b.index) || b.inside.includes(a.index));
