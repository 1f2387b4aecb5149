import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { packageRoot } from '../project/folder/build.ts';

const inClient = (file: string) => join(packageRoot, 'src/client', file);
const FILES = ['pawl.ts', 'flows/flows.ts', 'triggers/schedules/types.ts', 'triggers/starters/types.ts'];
const METHOD = /^(?: {2}\/\*\*((?:(?!\*\/).)*)\*\/\n)? {2}(?:async )?(?!constructor)(\w+)\(/gms;

const methods = FILES.flatMap((file) =>
  [...readFileSync(inClient(file), 'utf8').matchAll(METHOD)].map(([, comment = '', name]) => ({
    name,
    example: comment.split('@example')[1]?.replace(/^ +\*/gm, '') ?? '',
  })),
);

test('each public method has an example that calls it', () => {
  expect(methods.length).toBeGreaterThan(50);
  expect(methods.filter(({ name, example }) => !example.includes(`.${name}(`))).toEqual([]);
});

test('the examples compile', { timeout: 60_000 }, () => {
  const folder = mkdtempSync(join(tmpdir(), 'pawl-examples-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const program = [
    "import { readFileSync, writeFileSync } from 'node:fs';",
    `import type { InboxItem, Pawl } from ${JSON.stringify(inClient('index.js'))};`,
    'declare const pawl: Pawl, item: InboxItem, runId: string, sessionId: string;',
    ...methods.map(({ example }) => `{${example}}`),
  ];
  writeFileSync(join(folder, 'examples.mts'), program.join('\n'));
  const compilerOptions = { noEmit: true, rootDir: '/', typeRoots: [join(packageRoot, 'node_modules/@types')] };
  const include = ['examples.mts', join(packageRoot, 'src/plan/**/*.d.ts')];
  const config = { extends: join(packageRoot, 'tsconfig.json'), compilerOptions, include };
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify(config));
  const { status, stdout } = spawnSync(join(packageRoot, 'node_modules/.bin/tsc'), ['-p', folder], {
    encoding: 'utf8',
  });
  expect([stdout, status]).toEqual(['', 0]);
});
