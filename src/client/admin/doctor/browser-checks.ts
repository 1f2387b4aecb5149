import { listDefinitions } from '../../../project/catalog/catalog.ts';
import { type BrowserTarget, defaultDevice, readTargets } from '../../../project/chrome/browser-targets.ts';
import { findChrome, missingChromeAdvice, probeChrome } from '../../../project/chrome/chrome.ts';
import { foreignChromeAdvice } from '../../../project/chrome/chrome-process.ts';
import { messageOf } from '../../../protocol/errors.ts';
import { findAgentBrowser, PINNED_PLATFORM, readSettings, runAgentBrowser } from '../browser/agent-browser.ts';
import { type Check, type CheckContext, critical, ok, type Verdict, warning } from './check.ts';

export const BROWSER_CHECKS: Check[] = [
  {
    name: 'Chrome binary',
    run({ project, env }) {
      const program = findChrome(env);
      if (program) return ok(program);
      const needed = listDefinitions(project).some(({ platform }) => platform);
      return (needed ? critical : warning)(missingChromeAdvice(env));
    },
  },
  { name: 'device', run: ({ env }) => ok(defaultDevice(env)) },
  { name: 'agent-browser', run: checkAgentBrowser },
  {
    name: 'browser targets',
    async run(context) {
      const targets = Object.values(readTargets(context.project, context.env));
      const pinned = targets.find(({ platform }) => platform === PINNED_PLATFORM);
      const none = (context.checkCdp ? warning : ok)('none in config/browser-targets.json');
      return [
        targets.length > 0 ? ok(targets.map(({ platform }) => platform).join(', ')) : none,
        ...(pinned && hasBrowserExecutors(context) ? [{ name: 'cdp pin', ...checkPin(context, pinned) }] : []),
        ...(context.checkCdp ? await checkEndpoints(targets) : []),
      ];
    },
  },
];

function hasBrowserExecutors({ project }: CheckContext): boolean {
  return listDefinitions(project).some(({ traits, platform }) => traits.hasExecutor && platform);
}

async function checkAgentBrowser(context: CheckContext): Promise<Verdict> {
  const { project, env } = context;
  const needed = hasBrowserExecutors(context);
  const program = findAgentBrowser(project, env);
  if (!program) {
    return needed
      ? critical("not on PATH, and this project's executors drive Chrome with it. Run `npm install -g agent-browser`.")
      : ok('not installed; only executors with a platform need it');
  }
  return runAgentBrowser(program, ['--version'], project, env).then(ok, (error) =>
    (needed ? critical : warning)(messageOf(error)),
  );
}

function checkPin({ project }: CheckContext, { platform, cdpPort }: BrowserTarget): Verdict {
  try {
    if (String(readSettings(project).cdp) === String(cdpPort)) return ok(`agent-browser.json has port ${cdpPort}`);
    return warning(`agent-browser.json lacks port ${cdpPort}. Run \`pawl setup-chrome --target ${platform}\`.`);
  } catch (error) {
    return warning(messageOf(error));
  }
}

/** Few people use every target at once, so one that is down is critical only if all are. */
async function checkEndpoints(targets: BrowserTarget[]): Promise<Verdict[]> {
  const chromes = await Promise.all(targets.map(({ cdpPort }) => probeChrome(cdpPort)));
  const down = chromes.some(Boolean) ? warning : critical;
  const check = async (target: BrowserTarget, chrome: (typeof chromes)[number]) => {
    const { platform, cdpPort } = target;
    if (!chrome) return down(`port ${cdpPort} unreachable. Run \`pawl setup-chrome --target ${platform}\`.`);
    const foreign = await foreignChromeAdvice(target, chrome.endpoint);
    return foreign ? critical(foreign) : ok(`up on ${cdpPort} (${chrome.version})`);
  };
  return Promise.all(
    targets.map(async (target, index) => ({
      name: `CDP ${target.platform}`,
      ...(await check(target, chromes[index])),
    })),
  );
}
