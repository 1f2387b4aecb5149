import { existsSync, rmSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { eventually } from './support/eventually.ts';
import { TestProject } from './support/project.ts';
import { onScreen } from './support/terminal.ts';

const project = new TestProject({ ownProcesses: 'once' });
afterAll(() => project.close());

const pawl = (...args: string[]) => project.pawl(args);

/** Posts each item of its input to the file `<id>.posts`. While `<id>.fail` exists, the script then exits 1. */
function definePoster(id: string, before: object[] = []) {
  const post = {
    id: 'post',
    shell: 'echo "$ITEM" >> "$BASE.posts"; test ! -e "$BASE.fail"',
    env: { ITEM: '{{ item }}', BASE: project.path(id) },
    once: { settle: '1ms' },
  };
  const dedup = { store: id, key: '{{ item }}' };
  project.define({ id, steps: [{ each: '{{ input }}', as: 'item', dedup, steps: [...before, post] }] });
  return {
    run: (...items: string[]) => pawl('run', id, '-i', JSON.stringify(items)),
    posts: () => (existsSync(project.path(`${id}.posts`)) ? project.read(`${id}.posts`).trim().split('\n') : []),
  };
}

test('status gives the very command that settles an unknown effect', async () => {
  const poster = definePoster('doubt');
  const [odd, plain, third] = ["-it's #1 🙂", 'plain', 'third'];
  const fail = project.write('doubt.fail', '');
  expect(await poster.run(odd, plain, third)).toMatchObject({ code: 3, json: { reason: 'unknown-effect' } });
  rmSync(fail);

  const { unknownEffects } = (await pawl('status', 'doubt')).json;
  expect(unknownEffects).toHaveLength(3);
  const { commands } = unknownEffects.find(({ key }: any) => key.startsWith(odd));
  const script = `pawl() { node "$PAWL" "$@"; }; ${commands.done}`;
  const typed = await project.start('sh', ['-c', script], { env: { PAWL: `${process.cwd()}/bin/pawl.js` } }).done;
  expect(typed.json).toMatchObject({ state: 'done' });

  expect((await pawl('resolve', 'doubt', plain, '--not-done')).json).toMatchObject({ state: 'free' });
  expect((await pawl('ledger', 'forget', 'doubt', third)).code).toBe(0);
  expect((await pawl('resolve', '--not-done', '--', 'doubt', odd)).code).toBe(1);
  expect((await pawl('status', 'doubt')).json.unknownEffects).toEqual([]);

  expect((await poster.run(odd, plain, third)).code).toBe(0);
  expect(poster.posts()).toEqual([odd, plain, third, plain, third]);
});

test.runIf(process.platform === 'linux')('the inbox shows a person an unknown effect', async () => {
  const poster = definePoster('waits');
  project.write('waits.fail', '');
  await poster.run('a');
  await onScreen(project, 'inbox').after(/pawl resolve waits a#post --not-done/);
  expect((await pawl('inbox')).json).toEqual([]);
  await pawl('resolve', 'waits', 'a', '--done');
});

test('a forgotten item is done again, unless an import has brought it back', async () => {
  const poster = definePoster('saved');
  await poster.run('a', 'b');
  const saved = (await pawl('ledger', 'export', 'saved')).stdout;
  project.write('saved.json', saved);

  await Promise.all([pawl('ledger', 'forget', 'saved', 'a'), pawl('ledger', 'forget', 'saved', 'b')]);
  await poster.run('a');
  expect((await pawl('ledger', 'import', 'saved.json')).json).toEqual({ imported: 2, skipped: 2 });
  expect((await pawl('ledger', 'import', 'saved.json')).json).toEqual({ imported: 0, skipped: 4 });
  await poster.run('a', 'b');
  expect(poster.posts()).toEqual(['a', 'b', 'a']);

  const { json } = await pawl('ledger', 'list', 'saved');
  expect(json.map(({ key, state }: any) => `${key} ${state}`)).toEqual([
    'a done',
    'a#post done',
    'b done',
    'b#post done',
  ]);
});

test('a key that a run holds is not forgotten', async () => {
  definePoster('busy', [{ wait: { signal: 'go' } }]);
  const { runId } = (await pawl('start', 'busy', '-i', '["a"]')).json;
  await eventually(async () =>
    expect((await pawl('ledger', 'list', 'busy')).json).toMatchObject([{ state: 'claimed' }]),
  );
  expect(await pawl('ledger', 'forget', 'busy', 'a')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(runId),
  });
  expect((await pawl('ledger', 'forget', 'busy', 'b')).code).toBe(2);
});
