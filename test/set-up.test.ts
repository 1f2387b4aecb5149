import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { packageRoot } from '../src/project/folder/build.ts';
import { TestProject } from './support/project.ts';

let project: TestProject;
beforeEach(() => {
  project = new TestProject({ ownProcesses: true });
});
afterEach(() => project.close());

test('init adds what is missing and overwrites nothing', async () => {
  project.write('.gitignore', 'mine\n.env');
  project.write('definitions/hello.yaml', 'my own');
  await project.pawl(['init']);
  expect(project.read('definitions/hello.yaml')).toBe('my own');
  expect(project.read('.gitignore')).toMatch(/^mine\n\.env\n\.pawl\/\nworkflows/);
  expect(JSON.parse(project.read('config/browser-targets.json')).targets.x.cdpPort).toBe(9222);

  const again = await project.pawl(['init']);
  expect(new Set(again.json.files.map((file: any) => file.action))).toEqual(new Set(['kept']));
});

test("init does not shadow the project's own definitions", async () => {
  const own = project.write('workflows/mine.json', { id: 'x-search-reply', executor: 'mine.sh' });
  const { json } = await project.pawl(['init']);
  expect(json.files.filter((file: any) => file.action === 'skipped')).toEqual([
    {
      file: 'definitions/shipped/x-search-reply.yaml',
      action: 'skipped',
      reason: expect.stringContaining('mine.json'),
    },
  ]);
  expect((await project.pawl(['show', 'x-search-reply'])).json.file).toBe(own);
});

test('a project made by init runs the example that it suggests', async () => {
  await project.pawl(['init']);
  const { json } = await project.pawl(['run', 'hello', '--set', 'name=Ada']);
  expect(json).toMatchObject({ status: 'success', output: { greetings: ['Hello, Ada!', 'Hola, Ada!', 'Ciao, Ada!'] } });
});

test('doctor prints a line a check and starts nothing', async () => {
  const { code, stdout } = await project.pawl(['doctor']);
  expect(stdout).toContain(`OK ${'Node'.padEnd(26)} ${process.version}\n`);
  expect(stdout).toMatch(/^!! \.env /m);
  expect(stdout).toMatch(/DOCTOR: all critical checks passed\n$/);
  expect(code).toBe(0);
  expect(existsSync(project.stateDir)).toBe(false);
});

test('doctor fails on a critical check', async () => {
  const { code, stdout } = await project.pawl(['doctor'], { env: { PAWL_TEMPORAL_BIN: '/no/such/temporal' } });
  expect(stdout).toMatch(/^XX temporal program +PAWL_TEMPORAL_BIN is \/no\/such\/temporal/m);
  expect(stdout).toMatch(/DOCTOR: critical checks FAILED\n$/);
  expect(code).toBe(1);
});

test.each([
  ['PAWL_PORT', 'http'],
  ['PAWL_IDLE_MINUTES', 'soon'],
])('a bad %s is named', async (name, value) => {
  const { code, stderr } = await project.pawl(['up'], { env: { [name]: value } });
  expect([code, stderr]).toEqual([2, expect.stringContaining(`${name} is "${value}"`)]);
});

test('the check of the import rules finds each kind of violation', async () => {
  project.write('src/plan/a.ts', "import { p } from '../protocol/p.ts';\nimport {\n  x,\n} from '../project/x.ts';\n");
  project.write(
    'src/protocol/activity-types.ts',
    "import type { T } from '../plan/t.ts';\nexport * from '../plan/t.ts';\n",
  );
  project.write('src/cli/deep/a.ts', "await import('../../worker/w.ts');\nimport '../../worker/w.ts';\n");
  project.write('src/project/folder/a.ts', "import '../system/s.ts';\nimport '../temporal/t.ts';\n");
  project.write('src/project/loose.ts', '');
  project.write('src/mcp/a.ts', "import type { B } from './b.ts';\n");
  project.write('src/mcp/b.ts', "import { a } from './a.ts';\n");
  const { code, stderr } = await project.start('node', [join(packageRoot, 'scripts/check-imports.js'), 'src']).done;
  expect(stderr.match(/^src\S+/gm)?.sort()).toEqual([
    'src/cli/deep/a.ts:2:',
    'src/plan/a.ts:2:',
    'src/project/folder/a.ts:2:',
    'src/project/loose.ts:',
    'src/protocol/activity-types.ts:2:',
  ]);
  expect(stderr).toContain('mcp/a.ts -> mcp/b.ts -> mcp/a.ts');
  expect(code).toBe(1);
});
