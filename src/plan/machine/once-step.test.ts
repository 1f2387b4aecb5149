import { beforeEach, describe, expect, test } from 'vitest';
import { fails, World, yields } from '../../../test/support/simulation.ts';

let world: World;
beforeEach(() => {
  world = new World();
});

const posting = (once = 'true', more = '', items = '[a]') => `
  steps:
    - id: all
      each: ${items}
      dedup: {store: s, key: "{{ item }}"}
      ${more}
      steps:
        - {id: post, exec: [post, "{{ item }}"], once: ${once}, retry: {attempts: 3}, onError: partial}
  result: "{{ items.all.map(i, i.status) }}"`;
const posts = () => world.acted.filter((line) => line.startsWith('post'));
const play = (post) => {
  world.respond = () => post();
};

describe('dedup', () => {
  test('drops done items before the limit applies, and a repeated key within one list', () => {
    const yaml = posting('true', 'limit: 2', '[a, b, a, c]');
    expect(world.run(yaml).output).toEqual(['done', 'done', 'duplicate', 'deferred']);
    expect(world.run(yaml).output).toEqual(['duplicate', 'duplicate', 'duplicate', 'done']);
    expect(posts()).toEqual(['post a', 'post b', 'post c']);
  });

  test.each(['""', 'null', '" "', '[1]'])('the key %s fails its item and names the step', (key) => {
    const record = world.run(posting('true', '', `[${key}, b]`));
    expect(record.output).toEqual(['failed', 'done']);
    expect(record.error).toMatch(/Step "all" has no key/);
  });

  test('once keys go with their dedup key, whether it is forgotten or expires', () => {
    const yaml = posting().replace('key: "{{ item }}"', 'key: "{{ item }}", remember: 1d');
    world.run(yaml);
    world.run(yaml);
    world.change({ kind: 'dedup', store: 's', key: 'a' }, { kind: 'forget' });
    world.run(yaml);
    world.now += 86_400_001;
    world.run(yaml);
    expect(posts()).toHaveLength(3);
  });

  test('an item that loses its key to another run hands its share of the limit on', () => {
    const yaml = posting('true', 'limit: 1', '[a, b]');
    const slow = world.start(yaml);
    slow.proceed(() => slow.tasks[0]?.task.kind === 'key');
    world.run(yaml);
    expect(slow.finish().output).toEqual(['duplicate', 'done']);
  });

  test('a run that is replayed after its first claim does not take that for the claim of another', () => {
    const lost = world.start(posting(), { chain: 'same' });
    lost.proceed(() => world.states().a === 'claimed');
    expect(world.run(posting(), { chain: 'same' }).output).toEqual(['done']);
    expect(posts()).toEqual(['post a']);
  });

  test('a failure after the post frees the item, and the next run gets the receipt', () => {
    const yaml = posting().replace('\n  result', '\n        - exec: [then, "{{ steps.post }}"]\n  result');
    world.respond = (args) => (args[0] === 'post' ? yields('permalink') : fails());
    expect(world.run(yaml).output).toEqual(['failed']);
    world.respond = () => yields(1);
    expect(world.run(yaml).output).toEqual(['done']);
    expect(world.acted).toEqual(['post a', 'then permalink', 'then permalink']);
  });
});

describe('once', () => {
  test.each([
    ['an error', () => fails(), 'true'],
    ['a lost worker', () => fails('lost', { code: 'interrupted' }), 'true'],
    ['a false "confirmed"', () => yields(1), '{confirmed: "{{ self == 2 }}"}'],
    ['a "receipt" that fails', () => yields({}), '{receipt: "{{ self.url }}"}'],
  ])('after intent, %s is unknown in this run and the next, whatever retry and onError say', (_, post, once) => {
    play(post);
    for (const record of [world.run(posting(once)), world.run(posting(once, 'limit: 0'))]) {
      expect(record).toMatchObject({ status: 'partial', reason: 'unknown-effect', output: ['unknown'] });
      expect(record.error).toContain('pawl resolve s a#post --done');
    }
    expect([posts(), world.states()]).toEqual([['post a'], { 'a#post': 'unknown' }]);
  });

  test('a failure before intent follows retry', () => {
    let failures = 2;
    play(() => (failures-- > 0 ? { ...fails(), beforeIntent: true } : yields(1)));
    expect(world.run(posting()).status).toBe('success');
    expect(posts()).toHaveLength(1);
  });

  test.each([
    ['refused', () => fails('422', { value: 422 })],
    ['unsent', () => fails('no connection', { code: 'unsent' })],
  ])('a step that was %s frees its key', (_, post) => {
    play(post);
    expect(world.run(posting('{refused: "{{ self == 422 }}"}')).reason).toBe('items');
    expect(world.states()).toEqual({});
  });

  test('retrying a call does not repeat the once step inside it; a goto is a new visit', () => {
    world.respond = (args) => (args[0] === 'post' ? yields(1) : fails());
    const others = { sub: 'steps: [{exec: [post], once: true}, {exec: [bad]}]' };
    world.run('steps: [{call: sub, retry: {attempts: 3}}]', { others });
    expect(posts()).toHaveLength(1);
    world.run('budget: {steps: 2}\nsteps: [{id: p, exec: [post], once: true}, {goto: p}]');
    expect(posts()).toHaveLength(3);
  });

  test("a dry run's items tell which of them were left out", () => {
    const steps = '[{if: "{{ item == 1 }}", exec: [post]}]';
    const definition = `{steps: [{id: rows, each: [1, 2], steps: ${steps}}], result: "{{ items.rows }}"}`;
    const leftOutIn = (dryRun) =>
      new World()
        .start(definition, { dryRun })
        .finish()
        .output.map((row) => row.leftOut);
    expect(leftOutIn(true)).toEqual([true, undefined]);
    expect(leftOutIn(false)).toEqual([undefined, undefined]);
  });

  test('a dry run acts on nothing and marks no key', () => {
    const run = world.start(posting(), { dryRun: true });
    expect(run.finish()).toMatchObject({ status: 'success', dryRun: true });
    expect(run.log.map(({ text }) => text)).toContain('dry run: would run exec {"argv":["post","a"]}');
    expect([world.acted, world.keys.size]).toEqual([[], 0]);
  });
});

test('rate keeps the gap, and defers the rest past maxWait without spoiling the run', () => {
  const yaml = posting('true, rate: {name: r, max: 2, per: 1h, gap: 20s}', '', '[a, b, c, d]');
  const began = world.now;
  expect(world.run(yaml)).toMatchObject({ status: 'success', output: ['done', 'done', 'deferred', 'deferred'] });
  expect(world.now - began).toBe(20_000);
  world.now += 3_600_000;
  expect(world.run(yaml).output).toEqual(['duplicate', 'duplicate', 'done', 'done']);
});

describe('nothing is lost on the way out', () => {
  const item = (steps, more = '') =>
    `steps: [{id: all, each: [a], dedup: {store: s, key: "{{ item }}"}, ${more} steps: [${steps}]}]`;
  beforeEach(() => {
    world.respond = (args) => (args[0] === 'bad' ? fails() : yields(1));
  });

  test('a deferred branch keeps its item open, though the failure beside it is handled', () => {
    const post = '{id: p, exec: [post], rate: {name: r, max: 1, per: 1d}}';
    world.run(`steps: [${post}]`);
    const record = world.run(item(`{parallel: {x: [{exec: [bad]}], y: [${post}]}, onError: continue}`));
    expect([record.warnings, world.states()]).toEqual([[expect.stringMatching(/later run/)], {}]);
  });

  test('a failed branch is reported beside a rejected one', () => {
    const run = world.start(item('{parallel: {x: [{exec: [bad]}], y: [{approve: {text: t}}]}}')).proceed();
    expect(run.answer('t', { kind: 'reject' }).finish()).toMatchObject({
      status: 'partial',
      error: expect.stringMatching(/boom/),
    });
  });

  test('a timeout beside an unknown effect does not let onError run past it', () => {
    const branches = '{x: [{wait: 1h}], y: [{exec: [bad], once: true}]}';
    const record = world.run(`steps: [{parallel: ${branches}, timeout: 1m, onError: continue}, {exec: [never]}]`);
    expect([record.reason, world.acted]).toEqual(['unknown-effect', ['bad']]);
  });

  test('a called executor that completes only some steps leaves its item open', () => {
    world.respond = () => yields({}, { counts: { completed: 1, total: 3 } });
    const record = world.run(item('{call: script}'), { others: { script: 'executor: a.ts' } });
    expect([record.status, world.states()]).toEqual(['partial', {}]);
  });

  test('items past an inner limit keep the outer item open', () => {
    const yaml = item(
      '{each: [1, 2], limit: 1, dedup: {store: t, key: "{{ item }}"}, steps: [{exec: ["{{ item }}"]}]}',
    );
    for (const _ of [1, 2, 3]) world.run(yaml);
    expect([world.acted, world.states().a]).toEqual([['1', '2'], 'done']);
  });

  test('an item that has posted goes on with the text that was approved', () => {
    const yaml = item(
      '{id: ok, approve: {text: t}}, {id: p, exec: [post, "{{ steps.ok.text }}"], once: true}, {exec: [bad, "{{ steps.ok.text }}"]}',
    );
    world.start(yaml).proceed().answer('t', { kind: 'approve', text: 'sent' }).finish();
    world.run(yaml);
    expect(world.acted).toEqual(['post sent', 'bad sent', 'bad sent']);
  });

  test('a run that is deferred as a whole says so', () => {
    const yaml = 'steps: [{exec: [post], rate: {name: r, max: 1, per: 1d}}]';
    expect([world.run(yaml).deferred, world.run(yaml).deferred]).toEqual([undefined, true]);
  });
});

test.each([
  ['before its intent', { ...fails(), beforeIntent: true }],
  ['to connect', fails('no connection', { code: 'unsent' })],
])('a step that fails %s gives its rate slot back', (_, failure) => {
  const yaml = posting('true, rate: {name: r, max: 2, per: 1d}', '', '[a, b, c]');
  play(() => failure);
  world.run(yaml);
  play(() => yields(1));
  expect(world.run(yaml).output).toEqual(['done', 'done', 'deferred']);
});

test('a run that is stopped during its rate gap gives the slot back', () => {
  const yaml = (text) => `steps: [{exec: [post, ${text}], rate: {name: r, max: 2, per: 1d, gap: 30s}}]`;
  world.run(yaml('a'));
  const run = world.start(yaml('b'));
  run.proceed(() => run.log.some(({ event }) => event === 'waiting'));
  expect(run.stop().finish().reason).toBe('stopped');
  world.run(yaml('c'));
  expect(posts()).toEqual(['post a', 'post c']);
});

test.each(['timeout', 'lost'])('"refused" does not judge an answer that was cut off (%s)', (doubt) => {
  play(() => fails('cut', { doubt, value: { exitCode: null } }));
  expect(world.run(posting('{refused: "{{ self.exitCode != 0 }}"}')).output).toEqual(['unknown']);
  expect(posts()).toEqual(['post a']);
});

test('a 4xx that ends unknown suggests "refused"', () => {
  world.respond = () => fails('401', { status: 401 });
  expect(world.run('steps: [{http: {url: u, method: POST}, once: true}]').error).toContain('self.status == 401');
});
