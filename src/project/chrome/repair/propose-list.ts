import type { Page } from 'playwright-core';
import { askPage } from '../ask-page.ts';
import { inPage, type Matches } from '../in-page.ts';
import { isForeign, locateNow, wholeOf } from '../locate.ts';
import {
  type FieldShape,
  LIST_SHAPE_PARTS,
  type ListShape,
  listShapeInPage,
  type Shape,
  tracesInPage,
} from '../page-reader/list-shape.ts';
import { ratio } from './likeness.ts';

/** Something is the like of what was remembered from this score on, and is its successor if it leads by this much. */
const ALIKE = 0.45;
const LEAST_LEAD = 0.1;
/** A selector with one of these picks rows by their state, so that to find none is an answer. */
const FILTER =
  /text[=(-]|"(text|name)":|:(checked|disabled|empty)|\b(un)?(read|seen|paid|done)\b|\b(new|open|closed|active|selected|pending|overdue|error|failed|warning|sale|sold|available)\b/i;

/** `unclear` says that its like is on the page, but more than once. */
export type Successor = { selector: string; matches: Matches; count: number } | 'unclear' | undefined;

/** @param selectors Those of the fields. */
export async function rememberList(rows: Matches, selectors: string[] = []): Promise<ListShape | undefined> {
  return (await inPage(rows, listShapeInPage, selectors, LIST_SHAPE_PARTS)) ?? undefined;
}

/** The list that has taken the place of a remembered one. Undefined if that one may merely be empty. */
export async function proposeList(page: Page, was: ListShape, target: string): Promise<Successor> {
  const question = { container: was.containers[0], selector: target };
  const { hasContainer, isStyled } = await inPage(wholeOf(page.mainFrame()), tracesInPage, question, LIST_SHAPE_PARTS);
  const scored = [];
  for (const frame of page.frames().filter((one) => !isForeign(one) && one.url() !== '')) {
    for (const { extract: selector } of await askPage(wholeOf(frame), 'readLists')) {
      const matches = await locateNow(page, selector, { visible: false });
      const now = matches && (await rememberList(matches));
      if (!matches || !now || was.beside.includes(now.mark)) continue;
      // Rows that are somewhere else while the old place is still there, empty, are another list.
      if (hasContainer && !now.containers.includes(was.containers[0] ?? '')) continue;
      // Rows of the old kind in the old place, which the target passes over, are in another state.
      const isOldKind = now.tag === was.tag && now.classes.every((name) => was.classes.includes(name));
      if (hasContainer && (isOldKind || isStyled || FILTER.test(target))) continue;
      if (!hasContainer && isStyled && FILTER.test(target)) continue;
      const nearness = Math.max(0, 1 - Math.hypot(now.corner[0] - was.corner[0], now.corner[1] - was.corner[1]) / 500);
      scored.push({ selector, matches, count: now.count, score: shapeLikeness(was, now, nearness) });
    }
  }
  return successorAmong(scored);
}

/** The part of these rows that has taken the place of a remembered field. Its selector is within a row. */
export async function proposeField(rows: Matches, was: FieldShape, taken: string[]): Promise<Successor> {
  const selectors = (await askPage(rows, 'fieldSelectors')).filter((selector) => !taken.includes(selector));
  const { fields = {}, count = 0 } = (await rememberList(rows, selectors)) ?? {};
  const scored = Object.entries(fields)
    .filter(([, now]) => !was.beside.includes(now.mark))
    .map(([selector, now]) => {
      const matches = { ...rows, all: rows.all.locator(selector) };
      return { selector, matches, count, score: shapeLikeness(was, now, 1 - Math.abs(was.place - now.place)) };
    });
  return successorAmong(scored);
}

export const isFilter = (selector: string) => FILTER.test(selector);

function successorAmong(scored: (Exclude<Successor, string | undefined> & { score: number })[]): Successor {
  const [best, next] = scored.filter(({ score }) => score >= ALIKE).sort((a, b) => b.score - a.score);
  return best && next && best.score - next.score < LEAST_LEAD ? 'unclear' : best;
}

/** Texts that were there before are the best sign, but a list's texts may all be new. */
function shapeLikeness(was: Shape, now: Shape, nearness: number): number {
  const features: [weight: number, similarity: number | undefined][] = [
    [1, Number(was.tag === now.tag)],
    [1, shared(was.classes, now.classes)],
    [2, shared(was.parts, now.parts)],
    [1.5, ratio(was.length, now.length)],
    [1.5, Math.max(0, 1 - 3 * Math.abs(was.digits - now.digits))],
    [1, nearness],
  ];
  const known = features.filter(([, similarity]) => similarity !== undefined);
  const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);
  const form = sum(known.map(([weight, similarity = 0]) => weight * similarity)) / sum(known.map(([weight]) => weight));
  return 0.8 * form + 0.5 * (shared(was.texts, now.texts) ?? 0);
}

function shared(ours: string[], theirs: string[]): number | undefined {
  const both = ours.filter((one) => theirs.includes(one)).length;
  return ours.length === 0 ? undefined : Math.min(1, (2 * both) / (ours.length + theirs.length));
}
