import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { packageRoot } from '../src/project/folder/build.ts';

const compose = process.env.PAWL_TEST_COMPOSE;

test.skipIf(!compose)('docker-compose.yml is valid, with pinned images and ports on loopback', () => {
  const args = ['--env-file', '/dev/null', 'config', '--format', 'json'];
  const { services } = JSON.parse(execFileSync(compose!, args, { cwd: packageRoot, env: {}, encoding: 'utf8' }));
  expect(Object.keys(services).sort()).toEqual(['postgres', 'temporal', 'temporal-ui', 'ui-front', 'worker']);
  expect(services['temporal-ui'].ports).toBeUndefined();
  for (const { image, build, ports = [] } of Object.values<any>(services)) {
    if (!build) expect(image).toMatch(/:\d+\.\d+/);
    for (const port of ports) expect(port.host_ip).toBe('127.0.0.1');
  }
});
