import type { Page } from 'playwright-core';
import type { Target } from '../../formats/native/schema/evaluated.ts';
import { editDistance } from '../../plan/nearest.ts';
import { inPage } from '../../project/chrome/in-page.ts';
import { alternativesOf, type OneTarget, wholeOf } from '../../project/chrome/locate.ts';

const SHOWN = 5;
const CONTROLS = new Set([
  'button',
  'link',
  'textbox',
  'searchbox',
  'combobox',
  'checkbox',
  'radio',
  'menuitem',
  'tab',
]);

type AriaNode = string | { role: string; name?: string; children?: AriaNode[] };
type Candidate = { role: string; name?: string } | { testId: string };

/** The elements most like a target that matched nothing, each written as a target that would match it. */
export async function nearestCandidates(page: Page, target: Target): Promise<string[]> {
  const wanted = alternativesOf(target);
  const tree = (await page.ariaSnapshotJSON()) as AriaNode[];
  const candidates = flatten(tree);
  if (/test-?id/i.test(JSON.stringify(wanted))) {
    const ids = await inPage(
      wholeOf(page.mainFrame()),
      () => [...document.querySelectorAll<HTMLElement>('[data-testid]')].map((one) => one.dataset.testid ?? ''),
      null,
    );
    candidates.push(...ids.map((testId) => ({ testId })));
  }
  const ranked = candidates
    .map((candidate) => ({ candidate, score: Math.max(...wanted.map((one) => likeness(one, candidate))) }))
    .sort((a, b) => b.score - a.score);
  return [...new Set(ranked.map(({ candidate }) => JSON.stringify(candidate)))].slice(0, SHOWN);
}

function flatten(nodes: AriaNode[]): Candidate[] {
  return nodes.flatMap((node) => {
    if (typeof node === 'string') return [];
    const { role, name, children = [] } = node;
    const nameable = name ? name.length <= 120 : CONTROLS.has(role);
    return [...(nameable ? [{ role, name }] : []), ...flatten(children)];
  });
}

function likeness(target: OneTarget, candidate: Candidate): number {
  const sought = wordsOf(typeof target === 'string' ? target.replace(/data-testid/, '') : labelOf(target));
  const offered = wordsOf(labelOf(candidate));
  const [a, b] = [sought.join(' '), offered.join(' ')];
  const spelling = 1 - editDistance(a, b) / Math.max(a.length, b.length, 1);
  const shared = sought.filter((word) => offered.includes(word)).length / Math.max(sought.length, 1);
  if (!('role' in candidate)) return spelling + shared;
  const sameRole =
    typeof target === 'string' ? sought.includes(candidate.role) : 'role' in target && target.role === candidate.role;
  return spelling + shared + (sameRole ? 0.5 : 0) + (CONTROLS.has(candidate.role) ? 0.1 : 0);
}

function labelOf(target: Exclude<OneTarget, string>): string {
  if ('role' in target) return target.name ?? '';
  if ('label' in target) return target.label;
  return 'text' in target ? target.text : target.testId;
}

function wordsOf(text: string): string[] {
  const spaced = text.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2');
  return spaced.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}
