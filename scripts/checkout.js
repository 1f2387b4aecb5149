import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

export const inCheckout = (...names) => join(root, ...names);

/** Imports a file of the checkout, such as one that has only just been built. */
export const load = (file) => import(pathToFileURL(inCheckout(file)).href);

/** Set-up speaks on stderr only, as stdout belongs to the command that follows it. */
export const say = (text) => process.stderr.write(`${text}\n`);

/** Runs a set-up step to its end, with its output on stderr. Throws if it fails. */
export function run(program, args, env = {}) {
  const options = { cwd: root, env: { ...process.env, ...env }, stdio: ['ignore', 2, 2] };
  const { status, signal, error } = spawnSync(program, args, options);
  if (status === 0) return;
  throw new Error(`\`${[program, ...args].join(' ')}\` failed: ${error?.message ?? signal ?? `exit status ${status}`}`);
}

/** Runs a script's work, and ends with the message and no stack trace if it fails. */
export async function main(work) {
  try {
    await work();
  } catch (error) {
    say(`error: ${error.message}`);
    process.exit(1);
  }
}
