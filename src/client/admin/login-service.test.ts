import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { installLoginService, removeLoginService } from './login-service.ts';

const HOME = realpathSync(mkdtempSync(join(tmpdir(), 'pawl-home-')));
afterAll(() => rmSync(HOME, { recursive: true }));

const project = { root: '/srv/R&D "50%" $off', stateDir: '/srv/state' };
const env = { HOME, PATH: '/my bin', OPENAI_API_KEY: 'a-secret', TEMPORAL_API_KEY: 'a-secret' };

test('a systemd unit is quoted, enabled and free of secrets, and can be written again and removed', () => {
  const machine = { platform: 'linux', env } as const;
  installLoginService(project, machine);
  const file = installLoginService(project, machine);
  const unit = readFileSync(file, 'utf8');
  const wants = join(HOME, '.config/systemd/user/default.target.wants');
  expect(unit).toContain('"--project" "/srv/R&D \\"50%%\\" $$off" "up" "--foreground"\n');
  expect(unit).toContain('Environment="PATH=/my bin"\n');
  expect(unit).not.toContain('a-secret');
  expect(realpathSync(join(wants, basename(file)))).toBe(file);

  expect([removeLoginService(project, machine), removeLoginService(project, machine)]).toEqual([file, undefined]);
  expect(readdirSync(dirname(wants), { recursive: true })).toEqual([basename(wants)]);
});

test('a launchd agent is escaped and free of secrets', () => {
  const file = installLoginService(project, { platform: 'darwin', env });
  expect(dirname(file)).toBe(join(HOME, 'Library/LaunchAgents'));
  expect(readFileSync(file, 'utf8')).toContain('<string>/srv/R&#38;D "50%" $off</string>');
  expect(readFileSync(file, 'utf8')).not.toContain('a-secret');
});
