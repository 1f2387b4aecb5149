import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { afterAll, afterEach, expect } from 'vitest';
import { launchViewer } from './console.ts';

/** For a file that looks at the console: one Chromium, in which any of the `mishaps` fails the test that caused it. */
export function useViewer() {
  let browser: Browser | undefined;
  /** The pages' uncaught errors, and whatever a file adds. */
  const mishaps: string[] = [];
  afterEach(() => expect(mishaps.splice(0)).toEqual([]));
  afterAll(() => browser?.close());

  /** A tab that shares no storage with the others. */
  async function openElsewhere(options?: BrowserContextOptions): Promise<Page> {
    const context = await browser!.newContext({ reducedMotion: 'reduce', ...options });
    context.setDefaultTimeout(120_000);
    context.on('weberror', (error) => mishaps.push(String(error.error())));
    return context.newPage();
  }

  return {
    openElsewhere,
    mishaps,
    /** Starts it, and yields its first tab. */
    async open(options?: BrowserContextOptions): Promise<Page> {
      browser = await launchViewer();
      return openElsewhere(options);
    },
  };
}
