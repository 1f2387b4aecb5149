import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { spawnModule } from '../../../test/support/spawn-module.ts';
import { failureOf, stepContext } from '../../../test/support/step-context.ts';
import { runRead } from './run-read.ts';
import { runWrite } from './run-write.ts';

test('a write makes folders, and a read parses what it can', async () => {
  const [context, path] = [stepContext(), { path: 'a/b.json' }];
  expect(await runWrite({ path, json: [1] }, context)).toEqual({ value: { path: `${context.cwd}/a/b.json` } });
  expect((await runRead({ path }, context)).value).toMatchObject({ json: [1] });
  await runWrite({ path, text: 'plain' }, context);
  expect((await runRead({ path }, context)).value).toEqual({ text: 'plain', json: null });
});

test('a read fails on bytes that are not UTF-8, unless the file declares them or the run began on 0.1.0', async () => {
  const [context, input] = [stepContext(), { path: { path: 'old' } }];
  writeFileSync(`${context.cwd}/old`, 'café', 'latin1');
  expect((await failureOf(runRead(input, context))).message).toContain('line 1 is not UTF-8');
  expect((await runRead(input, { ...context, planVersion: 1 })).warnings).toEqual([
    expect.stringContaining('not UTF-8'),
  ]);
  for (const encoding of ['latin1', 'utf8'] as const) {
    writeFileSync(`${context.cwd}/old`, '<meta charset=latin1>café', encoding);
    expect((await runRead(input, context)).value).toMatchObject({ text: '<meta charset=latin1>café' });
  }
});

test('a write keeps a link and the mode of its file', async () => {
  const context = stepContext();
  const real = `${context.cwd}/real`;
  writeFileSync(real, 'old', { mode: 0o600 });
  symlinkSync(real, `${context.cwd}/link`);
  await runWrite({ path: { path: 'link' }, text: 'new' }, context);
  expect([readFileSync(real, 'utf8'), statSync(real).mode & 0o777]).toEqual(['new', 0o600]);
});

test.each([
  [runRead, { path: 'none' }, 'no such file'],
  [runRead, { path: '.' }, 'is a folder'],
  [runWrite, { path: '.' }, 'is a folder'],
  [runWrite, { path: '../x', within: 'out' }, 'leads out'],
  ...(existsSync('/dev/full') ? [[runWrite, { path: '/dev/full' }, 'disk is full']] : []),
])('failure %# is put plainly', async (runner: any, path, message) => {
  expect((await failureOf(runner({ path, text: 'x' }, stepContext()))).message).toContain(message);
});

test.each([
  [0, 'line'],
  [3, 'line'],
  [5, 'line'],
  [5, '***'],
])(
  'an append killed after %i of 5 bytes, noted as %s, is there once, with another in between',
  async (bytes, shown) => {
    const context = stepContext({ mask: (text) => text.replace('line', shown) });
    const append = { path: { path: 'log' }, text: 'line\n', append: true };
    const worker = spawnModule(`
    import { writeSync } from 'node:fs';
    import { open } from 'node:fs/promises';
    import { runWrite } from '${new URL('run-write.ts', import.meta.url)}';
    const handle = await open('/dev/null');
    await handle.close();
    Object.getPrototypeOf(handle).write = function (buffer) {
      writeSync(this.fd, buffer.subarray(0, ${bytes}));
      process.kill(process.pid, 'SIGKILL');
    };
    await runWrite(${JSON.stringify(append)}, {
      ...${JSON.stringify(context)},
      mask: (text) => text.replace('line', '${shown}'),
      signal: new AbortController().signal,
    });`);
    expect(await once(worker, 'exit')).toEqual([null, 'SIGKILL']);
    expect(spawnSync('grep', ['-r', 'line', context.project.stateDir]).status).toBe(shown === 'line' ? 0 : 1);
    await runWrite(append, { ...context, visit: 'another' });
    await Promise.all([runWrite(append, context), runWrite(append, context)]);
    expect(readFileSync(`${context.cwd}/log`, 'utf8')).toBe('line\nline\n');
  },
);
