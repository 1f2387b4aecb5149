import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { stepContext } from '../../../test/support/step-context.ts';
import { findTarget, readTargets } from './browser-targets.ts';

function projectWith(text: string) {
  const { project } = stepContext();
  mkdirSync(join(project.root, 'config'));
  writeFileSync(join(project.root, 'config/browser-targets.json'), text);
  return project;
}

test('fills in profiles, devices and proxies', () => {
  const project = projectWith(`{"targets": { // a comment
    "x": {"cdpPort": 9222, "useLegacyProfile": true, "proxy": " http://127.0.0.1:1 ", "account": "me"},
    "a": {"cdpPort": 9223, "proxy": " ", "device": "watch", "profile": ""},
    "b": {"cdpPort": 9224, "device": "ios", "profile": " ~/b "},
  }}`);
  const { x, a, b } = readTargets(project, { HOME: '/home/me', DEVICE_PROFILE: ' Android ' });
  expect(x).toMatchObject({
    proxy: 'http://127.0.0.1:1',
    profile: expect.stringMatching(/^\/home\/me\/.*\/locoagent-chrome-profile$/),
  });
  expect(a).toEqual({ platform: 'a', cdpPort: 9223, proxy: null, device: 'android', profile: `${x!.profile}-a` });
  expect(b).toMatchObject({ device: 'ios', profile: '~/b' });
});

test.runIf(process.platform === 'linux')('a snap gets a folder that it may use, and a used profile stays', () => {
  const project = projectWith('{"targets": {"x": {"cdpPort": 9222}}}');
  const at = (path: string) => join(project.root, path);
  const add = (file: string) => {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, '', { mode: 0o755 });
  };
  const profile = (env = {}) => findTarget(project, 'x', { HOME: project.root, PATH: at('bin'), ...env }).profile;
  const [usual, ofSnap] = ['.local/share', 'snap/chromium/common'].map((base) =>
    at(`${base}/locoagent-chrome-profile-x`),
  );
  add(at('bin/snap'));
  symlinkSync('snap', at('bin/chromium'));
  add(`${usual}/pawl-chrome.log`);
  for (const program of ['bin/chromium-browser', 'own/chromium']) add(at(program));
  const chosen = ['', 'chromium-browser', at('own/chromium')];
  expect(chosen.map((CHROME_BIN) => profile({ CHROME_BIN }))).toEqual([ofSnap, ofSnap, usual]);
  add(at('bin/google-chrome-stable'));
  expect(profile()).toBe(usual);
  add(`${ofSnap}/Local State`);
  expect(profile()).toBe(ofSnap);
  add(`${usual}/Local State`);
  expect(profile({ CHROME_BIN: 'chromium' })).toBe(usual);
});

test.each([
  ['{\n"targets": {', /browser-targets.json:2:\d+: error: .*JSON/],
  [
    '{"targets": {"x": {"cdpPort": 1}, "x": {"cdpPort": 2}}}',
    /browser-targets.json:1:\d+: error: .*"x" is already set/,
  ],
  ['', /is not valid. the file: Expected the form \{"targets"/],
  ['{}', /browser-targets.json is not valid. targets: Expected the form/],
  ['{"targets": {"x": {"cdpPort": "9222"}}}', /targets.x.cdpPort: Expected a port number without quotes/],
  ['{"targets": {"x": {"cdpPort": 1, "login": {"url": "https://a.test"}}}}', /Give loggedIn, loggedOut or both/],
  ['{"targets": {"x": {"cdpPort": 1, "login": {"url": "${SITE}/in", "loggedOut": "/in"}}}}', /is not filled in here/],
  ['{"targets": {"y": {"cdpPort": 9222}}}', /Unknown platform "x".* has y.*"x": \{"cdpPort": 9223\}/],
])('explains %s', (text, message) => {
  expect(() => findTarget(projectWith(text), 'x', {})).toThrow(message);
});

test('a project may have no targets', () => {
  const { project } = stepContext();
  expect(readTargets(project, {})).toEqual({});
  expect(() => findTarget(project, 'constructor', {})).toThrow(/does not exist. Create it/);
});
