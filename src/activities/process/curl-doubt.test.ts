import { afterAll, expect, test } from 'vitest';
import { startSite } from '../../../test/support/site.ts';
import { failureOf, stepContext } from '../../../test/support/step-context.ts';
import { runExec, runShell } from './process-step.ts';

const site = await startSite({
  '/drop': (visit) => {
    visit.drop();
    return 'hold';
  },
  '/hold': 'hold',
  '/502': { status: 502 },
  '/504': { status: 504 },
  '/500': { status: 500 },
  '/422': { status: 422 },
});
afterAll(() => site.close());

test.each([
  ['/drop', '-s', 'lost'],
  ['/hold', '-m0.2', 'timeout'],
  ['/502', '-f', 'lost'],
  ['/504', '-fsS', 'lost'],
  ['/500', '-f', undefined],
  ['/422', '-f', undefined],
])('curl that posts to %s with %s leaves the doubt %s', async (path, flags, doubt) => {
  const argv = ['curl', flags, '-d', 'x', site.url + path];
  expect((await failureOf(runExec({ argv }, stepContext()))).doubt).toBe(doubt);
  expect((await failureOf(runShell({ script: `${argv.join(' ')}\necho sent` }, stepContext()))).doubt).toBe(doubt);
});

test("curl's exit codes mean nothing from another program", async () => {
  expect((await failureOf(runShell({ script: 'exit 52' }, stepContext()))).doubt).toBeUndefined();
});
