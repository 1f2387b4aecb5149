import type { Locator, Page } from 'playwright-core';
import type { Target } from '../../formats/native/schema/evaluated.ts';

export type OneTarget = Exclude<Target, unknown[]>;

export const alternativesOf = (target: Target): OneTarget[] => (Array.isArray(target) ? target : [target]);

export function toLocator(page: Page, target: OneTarget): Locator {
  if (typeof target === 'string') return page.locator(target);
  if ('testId' in target) return page.getByTestId(target.testId);
  const { exact } = target;
  if ('label' in target) return page.getByLabel(target.label, { exact });
  if ('text' in target) return page.getByText(target.text, { exact });
  return page.getByRole(target.role as Parameters<Page['getByRole']>[0], { name: target.name, exact });
}

/** What the earliest alternative that matches anything matches right now. It does not wait. */
export async function locateNow(
  page: Page,
  target: Target,
  { visible }: { visible: boolean },
): Promise<Locator | undefined> {
  const locators = alternativesOf(target)
    .flatMap(exactFirst)
    .map((alternative) => toLocator(page, alternative))
    .map((locator) => (visible ? locator.filter({ visible }) : locator));
  const earliest = async (among: Locator[]) => {
    for (const matches of among) if ((await matches.count()) > 0) return matches;
  };
  try {
    const found = await earliest(locators);
    // The page may have drawn them all just after the earlier ones were counted.
    return found && ((await earliest(locators.slice(0, locators.indexOf(found)))) ?? found);
  } catch (error) {
    return ignoreNavigation(error);
  }
}

/** A look at the page fails when the page navigates under it. Whoever polls just looks again. */
export function ignoreNavigation(error: unknown): undefined {
  if (error instanceof Error && /context was destroyed|Cannot find context|navigat/.test(error.message)) return;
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
