import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { isAlive } from '../../../test/support/processes.ts';
import { spawnModule } from '../../../test/support/spawn-module.ts';
import { failureOf, stepContext } from '../../../test/support/step-context.ts';
import { runExec, runShell } from './process-step.ts';

const AWKWARD = `"it's" $(touch ran) \`touch ran\`\r\n😀 `.repeat(6000);
/** Prints the pids of a tree that ignores SIGTERM, with one orphan in its own session and one unmarked child. */
const TREE = `trap '' TERM
orphan=$("${process.execPath}" -p 'const c = child_process.spawn("sleep", ["60"], {detached: true, stdio: "ignore"}); c.unref(); c.pid')
env -i /bin/sleep 60 &
echo $$ $! $orphan >&2; wait`;

test('stdin arrives byte for byte, and none of it runs', async () => {
  const context = stepContext();
  const { value }: any = await runShell({ script: 'cat', stdin: AWKWARD }, context);
  expect(value.stdout).toBe(AWKWARD);
  expect(existsSync(`${context.cwd}/ran`)).toBe(false);
});

test('20 MB of multi-byte output is whole, and the log is bounded', async () => {
  const context = stepContext();
  const code = 'process.stdout.write("€".repeat(7e6)); process.stderr.write("x\\n".repeat(9000))';
  const { value }: any = await runExec({ argv: [process.execPath, '-e', code] }, context);
  expect(value.stdout === '€'.repeat(7e6)).toBe(true);
  expect(value.stderr).toHaveLength(18_000);
  expect(context.logged).toHaveLength(2001);
});

test('a non-zero exit keeps its status, value and stderr', async () => {
  const failure = await failureOf(runShell({ script: 'echo log; echo [1]; echo why >&2; exit 3' }, stepContext()));
  expect(failure).toMatchObject({ status: 3, value: { json: [1] }, message: expect.stringMatching(/code 3.*\nwhy/) });
});

test.each([
  [{ argv: ['no-such-program'] }, 'unsent', /no-such-program is not on/],
  [{ argv: ['./broken'] }, 'unsent', /interpreter/],
  [{ argv: ['true'], cwd: 'gone' }, 'unsent', /no folder/],
  [{ argv: ['true'], env: { BIG: 'x'.repeat(3e6) } }, 'unsent', /BIG.*stdin/],
  [{ argv: ['echo', null] }, 'permanent', /null/],
  [{ argv: ['cat', '/dev/zero'] }, 'error', /100 MB/],
])('failure %# names its cause', async (input: any, code, message) => {
  const context = stepContext();
  writeFileSync(`${context.cwd}/broken`, '#!/no/such/shell\n', { mode: 0o755 });
  expect(await failureOf(runExec(input, context))).toMatchObject({ code, message: expect.stringMatching(message) });
});

test('a once step records intent first, and is offered its key', async () => {
  const context = stepContext();
  context.once = { key: 'k1', intend: async () => writeFileSync(`${context.cwd}/intent`, 'yes ') };
  const { value } = await runShell({ script: 'cat intent; printf %s "$PAWL_ONCE_KEY"' }, context);
  expect(value).toMatchObject({ stdout: 'yes k1' });
});

test('an abort rejects only once the whole tree is gone', async () => {
  const stop = new AbortController();
  const context = stepContext({ signal: stop.signal });
  const failure = failureOf(runShell({ script: TREE }, context));
  await vi.waitUntil(() => context.logged.length > 0, 20_000);
  const pids = context.logged[0]!.split(' ').map(Number);
  expect(pids.filter(isAlive)).toHaveLength(3);
  stop.abort(new Error('Stopped.'));
  expect((await failure).message).toContain('Stopped.');
  expect(pids.filter(isAlive)).toEqual([]);
});

test('no child survives the SIGKILL of its worker', async () => {
  const worker = spawnModule(`
    import { runShell } from '${new URL('process-step.ts', import.meta.url)}';
    const context = { cwd: '/', env: process.env, mask: String, signal: new AbortController().signal, log: console.log };
    await runShell({ script: ${JSON.stringify(TREE)} }, context);`);
  const pids = String(await once(worker.stdout, 'data'))
    .match(/\d+/g)!
    .map(Number);
  expect(pids.filter(isAlive)).toHaveLength(3);
  worker.kill('SIGKILL');
  await vi.waitUntil(() => !pids.some(isAlive), 20_000);
});

test('a background child ends with its script; a daemon on the same pipes lives on', async () => {
  const code = `const start = (detached) => child_process.spawn('sleep', ['60'], { detached, stdio: 'inherit' }).pid;
    console.log(JSON.stringify([start(false), start(true)])); process.exit()`;
  const { value }: any = await runExec({ argv: [process.execPath, '-e', code] }, stepContext());
  const running = value.json.map(isAlive);
  process.kill(value.json[1]);
  expect(running).toEqual([false, true]);
});
