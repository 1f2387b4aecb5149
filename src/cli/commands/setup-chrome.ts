import type { Command } from 'commander';
import type { ChromeSetup, SetupOptions } from '../../client/admin/browser/setup-chrome.ts';
import { projectOf } from '../context.ts';
import { EXIT } from '../exit-status.ts';
import { note, printJson, wantsJson } from '../output.ts';

export function register(program: Command): void {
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
