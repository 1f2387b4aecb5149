import type { Command } from 'commander';
import type { ChromeSetup, SetupOptions } from '../../client/admin/browser/setup-chrome.ts';
import { adviceWithoutWindow } from '../../client/browser/no-window.ts';
import { PawlError } from '../../protocol/errors.ts';
import { clientAction, projectOf } from '../context.ts';
import { untilInterrupted } from '../interrupts.ts';
import { EXIT, note, printJson, printResult, wantsJson } from '../output.ts';
import { oneLine } from '../text.ts';
import { inspectionView } from '../views/inspection.ts';

export function registerSetupChrome(program: Command): void {
  program
    .command('setup-chrome')
    .description("start a browser target's Chrome, with a profile of its own")
    .option('--target <platform>', 'a target in config/browser-targets.json (default: x, else the first)')
    .option('--all', 'every target')
    .option('--headless', 'without a window')
    .option('--reset', 'end that Chrome and delete its profile first, with all its logins')
    .action(async (options: SetupOptions, command: Command) => {
      const { setupChrome } = await import('../../client/admin/browser/setup-chrome.ts');
      const targets = await setupChrome(projectOf(command), options);
      for (const target of targets) note(describe(target));
      if (wantsJson(command)) printJson({ targets });
      if (targets.some(({ status }) => status === 'failed')) process.exitCode = EXIT.failed;
    });
}

function describe(setup: ChromeSetup): string {
  if (setup.status === 'failed') return `${setup.platform}: ${setup.error}`;
  if (setup.status === 'running') return `${setup.platform}: Chrome is already running on port ${setup.cdpPort}`;
  return `${setup.platform}: started Chrome on port ${setup.cdpPort}, with the profile ${setup.profile}`;
}

export function registerLogin(program: Command): void {
  const command = program
    .command('login')
    .description("log in to a platform's site, and let the runs that wait for it go on")
    .argument('<platform>', 'a target in config/browser-targets.json')
    .option('--practice', 'log in to the practice sites instead');
  clientAction(command, async (pawl, platform: string, { practice }: { practice?: true }) => {
    const result = await pawl.login(platform, {
      practice,
      onPage({ url, headless, cdpPort }) {
        note(`Log in at ${url}, which is open in the Chrome for "${platform}". Waiting…`);
        if (headless) note(adviceWithoutWindow(cdpPort));
      },
    });
    printResult(command, result, () =>
      [`"${platform}" is logged in.`, ...result.resumed.map((runId) => `Resumed ${oneLine(runId)}`)].join('\n'),
    );
  });
}

export function registerInspect(program: Command): void {
  const command = program
    .command('inspect')
    .description("print a page's controls and lists as actions to paste")
    .argument('<url>', 'the page')
    .option('--platform <platform>', 'a target in config/browser-targets.json (default: web)')
    .option('--pick', 'print only the element that you click, and the list around it');
  clientAction(command, async (pawl, url: string, { platform, pick }: { platform?: string; pick?: true }) => {
    const signal = untilInterrupted();
    const inspecting = pawl.inspect(url, {
      platform,
      pick,
      signal,
      onBusy: (runId) => note(`Waiting for the browser, which ${oneLine(runId)} is using…`),
      onPick({ headless, cdpPort }) {
        note('Click an element in the page. To use the page first, as to open a menu, press F2 before and after.');
        if (headless) note(adviceWithoutWindow(cdpPort));
      },
    });
    const inspection = await inspecting.catch((error) => {
      throw signal.aborted ? new PawlError('refused', 'Interrupted.') : error;
    });
    printResult(command, inspection, () => inspectionView(inspection));
  });
}
