import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runBrowser } from '../../src/activities/browser/run-browser.ts';
import { VERBS } from '../../src/formats/native/browser-actions.ts';
import { spotsOf } from '../../src/formats/native/target-spots.ts';
import { browserSteps } from './browser-steps.ts';

/** `browserSteps` for steps that remember their targets. */
export function changingSite() {
  const bench = browserSteps();
  const writes = () =>
    bench.site
      .received()
      .filter(({ method }) => method !== 'GET')
      .map(({ path }) => path);

  /** A step of a definition. Call what this yields with the page's HTML, once for each visit. */
  function step(written: any[], { readOnly = undefined as true | undefined, ...overrides }: any = {}) {
    const actions = [{ open: `${bench.site.url}/page` }, ...written];
    const { root } = bench.context.project;
    mkdirSync(join(root, 'definitions'), { recursive: true });
    writeFileSync(join(root, 'definitions/a.json'), JSON.stringify({ steps: [{ browser: actions }] }));
    const spots = actions.flatMap((action, at) => spotsOf(VERBS.find((verb) => verb in action)!, action, at + 1));
    const repairs = {
      workflow: 'a',
      file: 'definitions/a.json',
      name: 'it',
      path: ['steps', 0, 'browser'],
      spots,
      readOnly,
    };
    bench.site.on('POST /*', { html: '<p id=done>Done</p>' });
    let isKnown = false;
    return async (html: string, rules = {}): Promise<any> => {
      bench.page(html);
      // A miss is known only when its time is up.
      const timed = actions.map((action) => (isKnown && !action.open ? { timeout: 2000, ...action } : action));
      isKnown = true;
      const context = { ...bench.context, target: bench.target, repairs: { ...repairs, ...rules }, ...overrides };
      return runBrowser({ actions: timed }, context).catch((error) => error.failure ?? Promise.reject(error));
    };
  }
  return { bench, step, writes };
}

export const targetsOf = ({ repair }) => repair?.changes.map(({ to }) => to);
