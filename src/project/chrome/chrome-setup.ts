import { join } from 'node:path';
import { z } from 'zod';
import { isOfMachine, isProxy, type Variables, variablesIn } from '../folder/variable-kinds.ts';
import { isProgram } from '../system/find-program.ts';
import type { BrowserTarget } from './browser-targets.ts';
import { launchChrome } from './chrome.ts';
import { findChrome } from './find-chrome.ts';
import { memoryFile } from './memory-file.ts';

/** The record of `pawl setup-chrome`. It lies in the profile, so that it is deleted with the logins there. */
export const SETUP_FILE = 'pawl-setup.json';

const setupSchema = z.object({
  headless: z.boolean(),
  program: z.string().optional(),
  /** The variables that decide how Chrome shows itself to sites. */
  env: z.record(z.string(), z.string()),
});

const setupOf = ({ profile }: BrowserTarget) => memoryFile(join(profile, SETUP_FILE), setupSchema, { lasting: true });
const isOfLocale = (name: string) => /^(TZ|LANG|LANGUAGE|LC_(ALL|MESSAGES))$/.test(name);

export const wasSetUp = (target: BrowserTarget) => setupOf(target).read() !== undefined;

/** Notes how a person had the target's Chrome started, for `startAsSetUp`. */
export function noteSetup(target: BrowserTarget, env: Variables, { headless = false } = {}): void {
  // Chrome takes no password from a proxy's variable.
  const proxies = Object.entries(variablesIn(env, isProxy)).map(([name, url]) => [name, url.replace(/[^/]*@/, '')]);
  const kept = { ...variablesIn(env, isOfLocale), ...Object.fromEntries(proxies) };
  setupOf(target).write({ headless, program: findChrome(env), env: kept });
}

/** Starts the target's Chrome as it was last set up, if ever. Chrome outlives the run, so it gets no secret of it. */
export async function startAsSetUp(target: BrowserTarget, env: Variables): Promise<void> {
  const setup = setupOf(target).read();
  if (!setup) return;
  const { headless, program } = setup;
  const machine = variablesIn(env, (name) => isOfMachine(name) && !isOfLocale(name) && !name.startsWith('PAWL_'));
  const chosen = program && isProgram(program) ? { CHROME_BIN: program } : {};
  await launchChrome(target, { env: { ...machine, ...setup.env, ...chosen }, headless });
}
