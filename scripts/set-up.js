import { load, say } from './checkout.js';
import { compile } from './compile.js';
import { installPackages } from './install-packages.js';
import { provideChromium } from './provide-chromium.js';
import { provideSites, provideXvfb } from './provide-from-debian.js';

export async function setUp() {
  await installPackages();
  await compile();
}

/** Also gets the programs that tests and benchmarks run, and names them in this process's environment. */
export async function setUpForTests() {
  await setUp();
  const { env } = process;
  const { provideTemporal } = await load('dist/project/system/programs/temporal-program.js');
  env.PAWL_TEMPORAL_BIN = await provideTemporal(env);
  env.CHROME_BIN = await provideChromium();
  env.PAWL_TEST_SITES ??= provideSites(env) ? 'there' : '';
  env.PAWL_TEST_XVFB ??= provideXvfb(env) ? 'there' : '';
  // Empty means that it was tried and cannot be had.
  env.PAWL_TEST_GITEA ??= await provideForTests('gitea', 'gitea', env);
  env.PAWL_TEST_WEED ??= await provideForTests('weed', 'seaweedfs', env);
  env.PAWL_TEST_COMPOSE ??= await provideForTests('docker-compose', 'docker-compose', env);
  env.PAWL_TEST_NTFY ??= await provideForTests('ntfy', 'ntfy', env);
  env.PAWL_TEST_MAILPIT ??= await provideForTests('mailpit', 'mailpit', env);
}

async function provideForTests(program, from, env) {
  const { findOnPath } = await load('dist/project/system/find-program.js');
  const { provideFromCondaForge } = await load('dist/project/system/programs/conda-forge.js');
  try {
    return findOnPath(program, env) ?? (await provideFromCondaForge(program, from, env));
  } catch (error) {
    const problem = `${program} is not on PATH and could not be installed from conda-forge (${error.message})`;
    if (env.CI) throw new Error(`${problem}, and in CI no test may be skipped.`);
    say(`${problem}, so the tests that need it are skipped.`);
    return '';
  }
}
