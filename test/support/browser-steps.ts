import { afterAll, afterEach, beforeAll, beforeEach } from 'vitest';
import { closeTab, disconnectBrowsers, runBrowser } from '../../src/activities/browser/run-browser.ts';
import type { StepContext } from '../../src/activities/step-runner.ts';
import type { BrowserTarget } from '../../src/project/chrome/browser-targets.ts';
import { startChrome, type TestChrome } from './chrome.ts';
import { type Site, startSite } from './site.ts';
import { failureOf, stepContext } from './step-context.ts';

/** For a file that calls `runBrowser` itself: one Chromium, and for each test a new site, project and tab. */
export function browserSteps(chromeFlags: string[] = []) {
  const bench = {
    chrome: undefined as unknown as TestChrome,
    site: undefined as unknown as Site,
    target: undefined as unknown as BrowserTarget,
    context: undefined as unknown as ReturnType<typeof stepContext>,
    /** Serves a page, and yields the action that opens it. */
    page(html: string, path = '/page') {
      bench.site.on(`GET ${path}`, { html: `<!doctype html>${html}` });
      return { open: bench.site.url + path };
    },
    async run(actions: any[], overrides: Partial<StepContext> = {}): Promise<any> {
      return (await runBrowser({ actions }, { ...bench.context, target: bench.target, ...overrides })).value;
    },
    fail: (actions: any[], overrides: Partial<StepContext> = {}) => failureOf(bench.run(actions, overrides)),
  };
  beforeAll(async () => {
    bench.chrome = await startChrome(chromeFlags);
  });
  beforeEach(async () => {
    const { cdpPort, profile } = bench.chrome;
    bench.target = { platform: 'shop', cdpPort, profile, proxy: null, device: 'desktop' };
    bench.site = await startSite();
    bench.context = stepContext();
  });
  afterEach(async () => {
    await closeTab(bench.context.project, bench.target);
    await disconnectBrowsers();
    await bench.site.close();
  });
  afterAll(() => bench.chrome.close());
  return bench;
}
