import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { holderOf } from '../src/project/chrome/chrome-process.ts';
import { freePort, QUIET_FLAGS, startCdpProxy, startChrome } from './support/chrome.ts';
import { isAlive, signal, untilGone } from './support/processes.ts';
import { TestProject } from './support/project.ts';
import { startSite } from './support/site.ts';

function projectWith(targets: Record<string, unknown>) {
  const project = new TestProject();
  const pids: number[] = [];
  onTestFinished(async () => {
    for (const pid of pids) signal(-pid, 'SIGKILL');
    await untilGone(...pids);
    await project.close();
  });
  project.write('config/browser-targets.json', { targets });
  const quietChrome = `#!/bin/sh
echo "$@" > "$HOME/chrome-args"
env > "$HOME/chrome-env"
PATH=/usr/bin:/bin exec '${process.env.CHROME_BIN}' ${QUIET_FLAGS.join(' ')} "$@"`;
  project.env.CHROME_BIN = project.write(join(project.home, 'chrome'), quietChrome);
  async function setUp(...args: string[]) {
    const result = await project.pawl(['setup-chrome', '--headless', ...args]);
    for (const { pid } of result.json?.targets ?? []) if (pid) pids.push(pid);
    return result;
  }
  return { project, setUp, pids };
}

test('setup-chrome starts, pins, connects, leaves alone and resets; doctor tells which', async () => {
  const [cdpPort, proxy] = [await freePort(), await startSite()];
  onTestFinished(proxy.close);
  const { project, setUp } = projectWith({
    x: { cdpPort, proxy: proxy.url },
    other: { cdpPort, profile: 'elsewhere' },
  });
  project.write('agent-browser.json', { headed: true });
  project.write(join(project.bin, 'agent-browser'), '#!/bin/sh\necho "$@" >> calls');
  const down = await project.pawl(['doctor', '--check-cdp']);
  expect(down).toMatchObject({ code: 1, stdout: expect.stringMatching(/XX CDP x +port \d+ unreachable/) });

  const [first] = (await setUp()).json.targets;
  expect(first).toMatchObject({ platform: 'x', status: 'started' });
  expect(project.read(join(project.home, 'chrome-args'))).toContain(`--proxy-server=${proxy.url}`);
  expect(JSON.parse(project.read('agent-browser.json'))).toEqual({ headed: true, cdp: String(cdpPort) });
  expect(project.read('calls')).toContain(`close --all\nconnect ${cdpPort}\n`);
  expect((await setUp()).json.targets).toMatchObject([{ status: 'running' }]);
  expect(project.read('calls').match(/close --all/g)).toHaveLength(1);

  const shared = await project.pawl(['doctor', '--check-cdp']);
  expect(shared).toMatchObject({ code: 1, stdout: expect.stringMatching(/XX CDP other .*has another profile/) });
  expect(shared.stdout).toMatch(/OK CDP x +up on/);
  expect(await setUp('--target', 'other')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('has another profile'),
  });
  const foreign = await setUp('--target', 'other', '--reset');
  expect(foreign).toMatchObject({ code: 1, stderr: expect.stringContaining('has another profile') });
  expect(isAlive(first.pid)).toBe(true);

  const leftover = project.write(join(first.profile, 'leftover'), '');
  expect((await setUp('--reset')).json.targets).toMatchObject([{ status: 'started' }]);
  expect([isAlive(first.pid), existsSync(leftover)]).toEqual([false, false]);
});

test('a scheduled run after a reboot starts Chrome as it was set up, and without the run’s secrets', async () => {
  const site = await startSite({ '/': { html: 'Hello' } });
  onTestFinished(site.close);
  const { project, setUp, pids } = projectWith({ shop: { cdpPort: await freePort() } });
  project.env.TZ = 'Asia/Tokyo';
  const [{ pid, profile }] = (await setUp()).json.targets;
  signal(-pid, 'SIGKILL');
  await untilGone(pid);

  Object.assign(project.env, { CHROME_BIN: '/gone', TZ: undefined });
  project.write('.env', 'SHOP_TOKEN=tiger');
  const tell = '() => fetch("/zone?is=" + Intl.DateTimeFormat().resolvedOptions().timeZone).then(() => 1)';
  const steps = [{ browser: [{ open: site.url }, { eval: tell }] }];
  project.define({ id: 'look', platform: 'shop', schedule: { every: '3s' }, steps });
  expect((await project.pawl(['schedule', 'apply'])).code).toBe(0);
  const visit = await site.arrived('/zone');
  pids.push(Number(holderOf(profile)!.pid));
  // Or the schedule would start Chrome again as the test ends it.
  await project.kill('supervisor', 'worker', 'server');
  expect([visit.query.is, visit.headers['user-agent']]).toEqual(['Asia/Tokyo', expect.stringContaining('Headless')]);
  expect(project.read(join(project.home, 'chrome-env'))).not.toContain('tiger');
});

test('a Chrome behind a tunnel counts as running, since its profile cannot be told', async () => {
  const chrome = await startChrome();
  onTestFinished(chrome.close);
  const tunnel = await startCdpProxy(chrome.cdpPort);
  onTestFinished(tunnel.close);
  const { project, setUp } = projectWith({ far: { cdpPort: tunnel.port } });
  expect((await setUp()).json.targets).toMatchObject([{ status: 'running' }]);
  const up = await project.pawl(['doctor', '--check-cdp']);
  expect(up).toMatchObject({ code: 0, stdout: expect.stringContaining(`up on ${tunnel.port}`) });
});

test('--all reports a taken port and a folder that is no profile, and starts the rest', async () => {
  const squatter = await startSite();
  onTestFinished(squatter.close);
  const { project, setUp } = projectWith({
    taken: { cdpPort: Number(new URL(squatter.url).port) },
    papers: { cdpPort: await freePort(), profile: 'papers' },
    fine: { cdpPort: await freePort() },
  });
  const thesis = project.write('papers/thesis.txt', 'years of work');
  const { code, json } = await setUp('--all', '--reset');
  expect(code).toBe(1);
  expect(json.targets).toMatchObject([
    { error: expect.stringContaining('another program has that port') },
    { error: expect.stringContaining('is not a Chrome profile') },
    { status: 'started' },
  ]);
  expect(readFileSync(thesis, 'utf8')).toBe('years of work');
});

test('doctor needs agent-browser only for executors with a platform', async () => {
  const { project } = projectWith({ x: { cdpPort: await freePort() } });
  expect((await project.pawl(['doctor'])).code).toBe(0);
  project.write('workflows/old.json', { id: 'old', platform: 'x', executor: 'old.ts', config: {} });
  project.write('workflows/old.ts', '');
  const { code, stdout } = await project.pawl(['doctor']);
  expect(code).toBe(1);
  expect(stdout).toMatch(/XX agent-browser +not on PATH/);
  expect(stdout).toMatch(/!! cdp pin/);
});
