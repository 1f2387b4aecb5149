import { afterAll, expect, onTestFinished, test } from 'vitest';
import { Pawl } from '../src/client/index.ts';
import type { CommandOptions, RunningCommand } from './support/command.ts';
import { TestProject } from './support/project.ts';
import { startSite } from './support/site.ts';

const project = new TestProject();
const pawl = new Pawl({ project: project.root });
const site = await startSite();
afterAll(() => Promise.all([site.close(), pawl.close().then(() => project.close())]));

site.on('/post', { json: {} });
project.define({ id: 'post', steps: [{ http: { url: `${site.url}/post`, method: 'POST', json: '{{ input }}' } }] });
const postsOf = (input: string) => site.received('/post').filter(({ json }) => json === input).length;

/** Temporal's client speaks HTTP/2, so a command that has not loaded that has made no call of its own. */
const telltale = project.write(
  'telltale.cjs',
  `process.on('exit', () => process.moduleLoadList.includes('NativeModule http2') && console.error('OWN CALLS'));`,
);
async function command(args: string[], { env, cwd }: CommandOptions = {}) {
  const NODE_OPTIONS = `--require ${JSON.stringify(telltale)}`;
  const result = await project.spawn(args, { env: { NODE_OPTIONS, ...env }, cwd }).done;
  return { ...result, isErrand: !result.stderr.includes('OWN CALLS') };
}

/** On a loaded machine a command may lose its patience with the worker, and so it gets a few tries. */
async function errand(args: string[], options?: CommandOptions) {
  for (let tries = 0; tries < 10; tries++) {
    const result = await command(args, options);
    if (result.isErrand) return result;
  }
  throw new Error(`No worker ran \`${args.join(' ')}\`.`);
}

test("the worker runs a command's calls with that command's environment and directory", async () => {
  await project.up();
  project.write('sub/here.json', {
    id: 'here',
    steps: [{ id: 's', shell: 'echo "$WORD $PWD"' }],
    result: '{{ steps.s.stdout }}',
  });
  const { json, stderr } = await errand(['run', 'here.json'], { env: { WORD: 'mine' }, cwd: 'sub' });
  expect([json.output.trim(), stderr]).toEqual([`mine ${project.path('sub')}`, expect.stringContaining('✓ s')]);

  expect((await errand(['status', 'post'])).json).toEqual(JSON.parse(JSON.stringify(await pawl.status('post'))));
  expect((await errand(['summary'])).stdout.trim()).toBe(await pawl.summary());
});

test('a command whose settings or plugins differ gets what it would without the worker', async () => {
  await project.up();
  const elsewhere = await command(['start', 'post', '-i', 'moved'], { env: { PAWL_VALUES_DIR: 'other' } });
  expect([elsewhere.code, elsewhere.stderr]).toEqual([1, expect.stringContaining('keeps large values in')]);
  const missing = await command(['status', 'psot']);
  expect([missing.code, missing.stderr]).toEqual([2, expect.stringContaining('Did you mean "post"')]);

  const { workerPid } = await project.up();
  project.write('plugins/idle.js', 'export function register() {}');
  expect(await command(['run', 'post', '-i', 'plugged'])).toMatchObject({ code: 0, isErrand: false });
  expect((await project.status())?.workerPid).not.toBe(workerPid);
  expect([postsOf('moved'), postsOf('plugged')]).toEqual([0, 1]);
});

test("a schedule is judged by the command's time zone, and not by the worker's", async () => {
  await project.up();
  const env = { TZ: 'Pacific/Chatham' };
  project.define({ id: 'yearly', schedule: { cron: '0 9 1 6 *' }, steps: [{ wait: '1s' }] });
  await command(['schedule', 'apply', 'yearly'], { env });
  const { stdout } = await command(['summary'], { env });
  await project.pawl(['schedule', 'remove', 'yearly']);
  expect(stdout).toContain('0 9 1 6 *');
  expect(stdout).not.toContain('its definition differs');
});

test('a frozen worker holds up no look, and the start that it was sent makes one run when it thaws', async () => {
  const { workerPid } = await project.up();
  const thaw = () => void process.kill(workerPid, 'SIGCONT');
  process.kill(workerPid, 'SIGSTOP');
  onTestFinished(thaw);
  const running = command(['run', 'post', '-i', 'frozen']);
  expect(await command(['history', 'post'])).toMatchObject({ code: 0, isErrand: false });
  thaw();
  expect((await running).code).toBe(0);
  await pawl.run('post', { input: 'afterwards' });
  expect(postsOf('frozen')).toBe(1);
});

test('two tries of one start are one run', async () => {
  const options = { input: 'stamped', stamp: '20270101-000000-0a0a0a0a' };
  const [first, second] = [await pawl.run('post', options), await pawl.run('post', options)];
  expect([second.runId, postsOf('stamped')]).toEqual([first.runId, 1]);
});

test('`down --now` ends a `run` that waits through the worker, and pawl stays down', async () => {
  await project.up();
  project.define({ id: 'long', steps: [{ id: 'nap', wait: '1h' }] });
  const running = project.spawn(['run', 'long']);
  await running.printed('nap');
  await project.pawl(['down', '--now']);
  expect(await running.done).toMatchObject({ code: 1, stderr: expect.stringContaining('pawl down') });
  expect(await project.status()).toBeUndefined();
});

test('a `down` that comes while `run` loads the whole client is not undone', async () => {
  const pause = project.write(
    'pause.cjs',
    `const [Module, fs] = [require('node:module'), require('node:fs')];
    const load = Module._load;
    Module._load = (name, ...rest) => {
      if (name.endsWith('http2')) fs.writeSync(2, 'LOADING');
      while (name.endsWith('http2') && !fs.existsSync('go-on'))
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
      return load(name, ...rest);
    };`,
  );
  project.define({ id: 'slow', concurrency: 10, steps: [{ wait: '1h' }] });
  await project.up();
  const pausedAfterItsStart = async (): Promise<RunningCommand> => {
    const running = project.spawn(['run', 'slow'], { env: { NODE_OPTIONS: `--require ${JSON.stringify(pause)}` } });
    await running.printed('LOADING');
    if (running.output.stderr.includes('Started')) return running;
    running.child.kill('SIGKILL');
    return pausedAfterItsStart();
  };
  const running = await pausedAfterItsStart();
  await project.pawl(['down', '--now']);
  project.write('go-on', '');
  expect(await running.done).toMatchObject({ code: 1, stderr: expect.stringContaining('pawl down') });
  expect(await project.status()).toBeUndefined();
});
