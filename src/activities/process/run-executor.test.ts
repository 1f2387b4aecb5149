import { mkdirSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { failureOf, stepContext } from '../../../test/support/step-context.ts';
import { runExecutor } from './run-executor.ts';

/** Runs the first of the files. */
function run(files: Record<string, string>, context = stepContext(), config = {}) {
  mkdirSync(`${context.cwd}/workflows`);
  for (const [name, text] of Object.entries(files)) writeFileSync(`${context.cwd}/workflows/${name}`, text);
  return runExecutor({ script: Object.keys(files)[0]!, config }, context);
}

test.each([{}, { 'package.json': '{"type": "commonjs"}' }])(
  'TypeScript is an ES module beside %j',
  async (extra: any) => {
    const main = `#!/usr/bin/env bun\nimport { two } from './two';
    const stepsTotal: number = await two;
    console.log(JSON.stringify({ stepsCompleted: 1, stepsTotal, url: import.meta.url, cwd: process.cwd() }));`;
    const context = stepContext({ env: { PATH: '' } });
    expect(await run({ 'main.ts': main, 'two.ts': 'export const two = await 2;', ...extra }, context)).toMatchObject({
      counts: { completed: 1, total: 2 },
      value: { url: `file://${context.cwd}/workflows/main.ts`, cwd: context.cwd },
    });
  },
);

test('a CommonJS script stays one', async () => {
  const { value } = await run({
    'old.js': 'if (require.main === module) console.log(JSON.stringify({ os: !!require("os") }))',
  });
  expect(value).toEqual({ os: true });
});

test.each([null, 'theirs'])('the target wins over config, its proxy %j only if set', async (proxy) => {
  const target = { platform: 'x', cdpPort: 9, profile: '/p', device: 'ios', proxy } as const;
  const { value } = await run({ echo: '#!/usr/bin/env sh\necho "$2"' }, stepContext({ target }), {
    cdpPort: 1,
    proxy: 'mine',
  });
  expect(value).toEqual({ ...target, proxy: proxy ?? 'mine' });
});

test.each(['null', 'garbage'])('a last line of %s is a warning', async (line) => {
  expect(await run({ 'a.sh': `echo ${line}` })).toEqual({
    value: { rawOutput: line },
    counts: { completed: 0, total: 0 },
    warnings: [expect.stringContaining(line)],
  });
});

test('a failure keeps the summary', async () => {
  expect(await failureOf(run({ 'a.sh': `echo '{"stepsTotal": 2}'; echo why >&2; exit 4` }))).toMatchObject({
    output: { stepsTotal: 2 },
    counts: { completed: 0, total: 2 },
    message: expect.stringMatching(/exit code 4.*\nwhy/),
  });
});
