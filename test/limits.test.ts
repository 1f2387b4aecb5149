import { afterAll, expect, test } from 'vitest';
import { Pawl } from '../src/client/index.ts';
import { TestProject } from './support/project.ts';

// A refusal that took more memory than this would kill its process.
const project = new TestProject({ env: { NODE_OPTIONS: '--max-old-space-size=512' }, ownProcesses: true });
const pawl = new Pawl({ project: project.root });
afterAll(() => pawl.close().then(() => project.close()));

const levels = (count, line) => Array.from({ length: count }, (_, n) => line(n + 1, n)).join('\n');
const doubled = (times) => `[1]${'.map(x, [x, x])'.repeat(times)}`;

test('a file past a limit is refused, with the cause', async () => {
  const files = {
    'large.json': [JSON.stringify({ steps: [], description: 'x'.repeat(6e6) }), /larger than 5 MB/],
    'deep.json': [`{"config": {"a": ${'['.repeat(300)}${']'.repeat(300)}}, "steps": []}`, /more than 200 deep/],
    'deeper.yaml': [`config: {a: ${'['.repeat(20_000)}${']'.repeat(20_000)}}`, /deep/],
    'laughs.yaml': [`a0: &a0 [x, x]\n${levels(40, (n, last) => `a${n}: &a${n} [*a${last}, *a${last}]`)}`, /alias/],
    'merges.yaml': [
      `a0: &a0 {x: 1}\n${levels(40, (n, last) => `a${n}: &a${n} {<<: [*a${last}, *a${last}]}`)}`,
      /alias/,
    ],
    'echoes.yaml': [
      `a: &a ${'x'.repeat(1e6)}\nb: [${'*a,'.repeat(5000)}]`,
      /aliases written out, it is larger than 5 MB/,
    ],
  };
  for (const [name, [text, cause]] of Object.entries(files)) {
    const { code, stdout } = await project.pawl(['validate', project.write(`bad/${name}`, text)]);
    expect([name, code, stdout]).toEqual([name, 2, expect.stringMatching(cause)]);
  }
});

test('an anchor may be used hundreds of times', async () => {
  const file = project.write('anchors.yaml', `config: {a: &a 1, b: [${'*a,'.repeat(500)}]}\nsteps: [{return: 1}]`);
  expect(await pawl.validate([file])).toMatchObject([{ broken: false }]);
});

test('runs past a limit fail by its name, and neither they nor an endless loop stall another', async () => {
  const growing = (value) => [{ set: { x: ['ab'] } }, { id: 'grow', set: { x: value } }, { goto: 'grow' }];
  const hoard = [
    { set: { x: `{{ ['${'x'.repeat(1000)}']${'.map(x, x + x)'.repeat(15)}[0] }}` } },
    ...Array.from({ length: 9 }, (_, n) => ({ id: `copy${n}`, set: { y: '{{ vars.x }}' } })),
  ];
  const runs = {
    busy: [[{ return: '{{ [range(9000)].map(r, r.map(a, r.exists(b, false))) }}' }], /2,000,000 operations/],
    searching: [[{ return: '{{ [range(90000)].map(r, r.map(a, r.indexOf(-1))) }}' }], /2,000,000 operations/],
    shared: [[{ return: `{{ toJson(${doubled(100)}) }}` }], /larger than 100 MB/],
    replacing: [[{ return: `{{ [range(90000).join('')].map(t, t.replace('1', t)) }}` }], /larger than 100 MB/],
    doubling: [growing('{{ [vars.x, vars.x] }}'), /larger than 100 MB/],
    nesting: [growing('{{ [vars.x] }}'), /more than 200 deep/],
    long: [[{ each: '{{ range(100000) + [0] }}', steps: [{ return: 1 }] }], /at most 100,000 items/],
    hoarding: [[...hoard, { id: 'spin', set: { n: '{{ size(range(90000)) }}' } }, { goto: 'spin' }], /250 MB/],
    splitting: [[{ return: `{{ [range(90000).join('')].map(t, (t + t + t).split('')) }}` }], /1,000,000 parts/],
    weighing: [[{ return: `{{ range(90000).join('').weightedLength() }}` }], /300,000 characters/],
    matching: [[{ return: `{{ range(90000).join('').capture('(.{1000})x') }}` }], /2,000,000 operations/],
    calling: [[{ call: 'calling' }], /more than 50 deep/],
    deep: [[{ exec: ['node', '-p', '"[".repeat(999) + "]".repeat(999)'] }], /more than 200 deep/],
  };
  for (const [id, [steps]] of Object.entries(runs)) project.define({ id, steps });
  project.define({ id: 'endless', steps: [{ id: 'spin', set: { n: '{{ size(range(1000)) }}' } }, { goto: 'spin' }] });
  project.define({ id: 'good', steps: [{ exec: ['echo', 'fine'] }] });
  const { workerPid } = await project.up();
  const options = { env: project.env };

  const endless = await pawl.start('endless', options);
  expect(await pawl.run('good', options)).toMatchObject({ status: 'success' });
  await pawl.stopRun(endless.runId);
  expect(await pawl.wait(endless.runId)).toMatchObject({ reason: 'stopped' });
  for (const [id, [, cause]] of Object.entries(runs)) {
    expect(await pawl.run(id, options)).toMatchObject({ id, status: 'failed', error: expect.stringMatching(cause) });
  }
  expect((await project.status()).workerPid).toBe(workerPid);
});
