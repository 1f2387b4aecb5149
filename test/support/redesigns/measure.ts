import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import { attachTab, openLink, openSession } from '../../../src/project/chrome/attach-tab.ts';
import { describeTarget, locateNow, type OneTarget } from '../../../src/project/chrome/locate.ts';
import type { Remembered } from '../../../src/project/chrome/page-reader/fingerprint.ts';
import { proposeTarget } from '../../../src/project/chrome/repair/propose-target.ts';
import { rememberElement } from '../../../src/project/chrome/repair/remember-element.ts';
import { startChrome } from '../chrome.ts';
import { eventually } from '../eventually.ts';
import type { Change, Redesign } from './labels.ts';
import { APPS, visitScreens } from './screens.ts';

export interface Trial {
  name: string;
  hasSuccessor: boolean;
  outcome: 'right' | 'wrong' | 'none';
  /** What was proposed once the successor had been deleted from the page. */
  afterDeletion?: string;
}

/** Remembers each target on the old version, and asks for a proposal on the new one, with no model. */
export async function measure({ app, from, to, screens }: Redesign): Promise<Trial[]> {
  const chrome = await startChrome();
  try {
    const link = (await openLink(chrome.cdpPort))!;
    const targetId = await link.createTab({ background: false });
    const { page } = await attachTab(link, targetId, await openSession(link, targetId));
    await page.setViewportSize({ width: 1280, height: 800 });
    page.on('dialog', (dialog) => dialog.accept());

    const memory = new Map<Change, Remembered>();
    await visitScreens(page, APPS[app], from, Object.keys(screens), async (screen) => {
      for (const change of screens[screen]!) {
        await eventually(async () => expect(await matches(page, change[0]), describeTarget(change[0])).toBe(true), {
          timeoutMs: 20_000,
        });
        memory.set(change, (await rememberElement(page, change[0]))!);
      }
    });
    const trials: Trial[] = [];
    await visitScreens(page, APPS[app], to, Object.keys(screens), async (screen) => {
      for (const change of screens[screen]!) {
        const name = `${app}, ${screen}: ${describeTarget(change[0])}`;
        expect(await matches(page, change[0]), name).toBe(false);
        trials.push({ name, ...(await trial(page, memory.get(change)!, change[1])) });
      }
    });
    return trials;
  } finally {
    await chrome.close();
  }
}

const matches = async (page: Page, target: OneTarget) =>
  (await locateNow(page, target, { visible: true })) !== undefined;

async function trial(page: Page, was: Remembered, successor: string | null): Promise<Omit<Trial, 'name'>> {
  if (successor === null) return { hasSuccessor: false, outcome: (await proposeTarget(page, was)) ? 'wrong' : 'none' };
  const labelled = page.locator(successor).filter({ visible: true });
  await labelled.first().waitFor();
  const proposal = await proposeTarget(page, was);
  const isRight = proposal && (await proposal.found.first.and(labelled.or(labelled.locator('*'))).count()) > 0;

  const places = await page.evaluateHandle(
    (elements) =>
      elements.map((element) => {
        const place = document.createComment('');
        (element as Element).replaceWith(place);
        return { place, element };
      }),
    await labelled.elementHandles(),
  );
  const instead = await proposeTarget(page, was);
  await places.evaluate((all) => all.map(({ place, element }) => place.replaceWith(element)));
  return {
    hasSuccessor: true,
    outcome: isRight ? 'right' : proposal ? 'wrong' : 'none',
    afterDeletion: instead && describeTarget(instead.target),
  };
}
