import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { TestProject } from '../../../../test/support/project.ts';
import { type Site, startSite } from '../../../../test/support/site.ts';
import { provideTemporal } from './temporal-program.ts';
import { TEMPORAL_RELEASE } from './temporal-release.ts';

const PROGRAM = '#!/bin/sh\necho temporal version 9\n';

let project: TestProject;
let site: Site;
let env: NodeJS.ProcessEnv;
let cached: string;

beforeEach(async () => {
  project = new TestProject();
  site = await startSite();
  env = { HOME: project.home, PATH: project.bin, PAWL_TEMPORAL_DOWNLOAD: site.url };
  cached = join(project.home, '.cache/pawl/bin/temporal');
  vi.spyOn(process.stderr, 'write').mockReturnValue(true);
});
afterEach(async () => {
  vi.restoreAllMocks();
  await Promise.all([project.close(), site.close()]);
});

test('the setting comes before PATH, and PATH before the cache', async () => {
  project.write(cached, PROGRAM);
  expect(await provideTemporal(env)).toBe(cached);
  const onPath = project.write(join(project.bin, 'temporal'), PROGRAM);
  expect(await provideTemporal(env)).toBe(onPath);
  const chosen = project.write('chosen', PROGRAM);
  expect(await provideTemporal({ ...env, PAWL_TEMPORAL_BIN: chosen })).toBe(chosen);
  expect(site.received()).toEqual([]);
});

function serveRelease(version: string, program: string) {
  project.write('temporal', program);
  const body = execFileSync('tar', ['-czf', '-', '-C', project.root, 'temporal']);
  site.on(`/cli/archive/v${version}`, { body });
  const sum = createHash('sha256').update(body).digest('hex');
  return { version, sha256: Object.fromEntries(Object.keys(TEMPORAL_RELEASE.sha256).map((machine) => [machine, sum])) };
}

test('a download that is not the pinned release is neither run nor kept', async () => {
  serveRelease(TEMPORAL_RELEASE.version, `#!/bin/sh\ntouch "${project.path('ran')}"\n`);
  await expect(provideTemporal(env)).rejects.toThrow(`something other than release ${TEMPORAL_RELEASE.version}`);
  expect([existsSync(project.path('ran')), readdirSync(join(cached, '..'))]).toEqual([false, []]);
});

test('a missing program is downloaded once', async () => {
  expect(await provideTemporal(env, serveRelease('9.0.0', PROGRAM))).toBe(cached);
  expect(await provideTemporal(env)).toBe(cached);
  expect(execFileSync(cached, { encoding: 'utf8' })).toBe('temporal version 9\n');
  expect(site.received().map(({ query }) => query.platform)).toEqual([process.platform]);
});

test('a failed download falls through to conda-forge, and no other channel', async () => {
  const program = project.write('temporal', PROGRAM);
  const installer = `#!/bin/sh\necho "$@" > "$HOME/args"\nmkdir -p "$5/bin" && cp "${program}" "$5/bin"\n`;
  project.write(join(project.bin, 'mamba'), installer);
  expect(await provideTemporal(env)).toBe(cached);
  expect(execFileSync(cached, { encoding: 'utf8' })).toBe('temporal version 9\n');
  expect(project.read(join(project.home, 'args'))).toMatch(
    /--override-channels -c conda-forge temporalio-cli=[\d.]+\n$/,
  );
});

test("a captive portal's page is not kept, and the error tells what was tried", async () => {
  site.on('*', { html: 'Please log in' });
  await expect(provideTemporal(env)).rejects.toThrow(
    /127\.0\.0\.1.*something other.*\n.*none of micromamba.*\nInstall it/,
  );
  expect(readdirSync(join(cached, '..'))).toEqual([]);
});
