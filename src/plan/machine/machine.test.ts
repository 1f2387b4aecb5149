import { beforeEach, describe, expect, test } from 'vitest';
import { fails, World, yields } from '../../../test/support/simulation.ts';

let world: World;
beforeEach(() => {
  world = new World();
  world.respond = (args) => (args[0] === 'bad' ? fails('boom', { status: 7 }) : yields(args.at(-1)));
});

describe('steps', () => {
  test('pass values on, and a skipped step is null', () => {
    const record = world.run(`
      config: {n: 2}
      steps:
        - {id: a, exec: [x, "{{ config.n + 1 }}"]}
        - {id: b, if: "{{ steps.a > 5 }}", exec: [never]}
        - set: {c: "{{ steps.a * 2 }}"}
      result: "{{ [steps.a, steps.b, vars.c] }}"`);
    expect(record).toMatchObject({ status: 'success', output: [3, null, 6], stepsCompleted: 3, stepsTotal: 3 });
    expect(world.acted).toEqual(['x 3']);
  });

  test('a failure names the step and its line, and ends the run', () => {
    const record = world.run('steps:\n  - exec: [ok]\n  - {id: b, exec: [bad]}\n  - exec: [never]');
    expect(record).toMatchObject({ status: 'failed', reason: 'error', stepsCompleted: 1 });
    expect(record.error).toBe('Step "b" (main.yaml:3) failed: boom');
  });

  test('retry counts the first attempt, and passes over a permanent failure', () => {
    world.run('steps: [{exec: [bad], retry: {attempts: 3, delay: 1m}}]');
    expect(world.acted).toHaveLength(3);
    world.respond = () => fails('no credit', { code: 'permanent' });
    world.run('steps: [{exec: [a], retry: {attempts: 3}}]');
    expect(world.acted).toHaveLength(4);
  });

  test.each([
    ['continue', 'success'],
    ['partial', 'partial'],
    ['[{exec: ["{{ error.status }}"]}]', 'success'],
  ])('onError: %s goes on', (onError, status) => {
    const record = world.run(
      `steps: [{id: a, exec: [bad], onError: ${onError}}, {return: "{{ [steps.a, errors.a] }}"}]`,
    );
    expect(record).toMatchObject({ status, output: [null, { message: 'boom', status: 7 }] });
  });

  test('goto loops, out of a switch too', () => {
    const record = world.run(`
      steps:
        - set: {n: 0}
        - {id: again, set: {n: "{{ vars.n + 1 }}"}}
        - switch: [{if: "{{ vars.n < 3 }}", steps: [{goto: again}]}, {steps: [{exec: ["{{ vars.n }}"]}]}]`);
    expect(record).toMatchObject({ status: 'success', output: 3 });
  });

  test('a call has its own config, steps and vars', () => {
    const others = {
      sub: 'config: {a: 1, b: 2}\nsteps: [{id: s, set: {v: "{{ config.a + config.b }}"}}]\nresult: "{{ vars.v }}"',
    };
    const yaml = 'steps: [{set: {v: mine}}, {id: s, call: sub, with: {b: 10}}, {return: "{{ [steps.s, vars.v] }}"}]';
    expect(world.run(yaml, { others }).output).toEqual([11, 'mine']);
  });

  test('endless recursion fails by name', () => {
    const others = { loop: 'steps: [{call: loop}]' };
    expect(world.run('steps: [{call: loop}]', { others }).error).toMatch(/"loop" call itself/);
  });

  test('a timeout on a block ends the wait inside it, as an error of the block', () => {
    const others = { slow: 'steps: [{wait: 1h, onError: continue}, {exec: [never]}]' };
    const began = world.now;
    const record = world.run('steps: [{id: c, call: slow, timeout: 1m}]', { others });
    expect(record.error).toMatch(/Step "c" .* ran past its "timeout"/);
    expect([world.now - began, world.acted]).toEqual([60_000, []]);
  });

  test('a signal that comes early is kept for its wait', () => {
    const run = world.start('steps: [{exec: [a]}, {wait: {signal: go}}]').signal('go', { n: 1 });
    expect(run.finish().output).toEqual({ n: 1 });
  });

  test.each([
    ['{steps: 2}', 2],
    ['{tokens: 25}', 3],
    ['{usd: 0.15}', 2],
  ])('the budget %s ends the run as partial', (budget, steps) => {
    world.respond = () => yields(1, { usage: { inputTokens: 5, outputTokens: 5, usd: 0.1 } });
    const record = world.run(`budget: ${budget}\nsteps: [{each: [1, 2, 3, 4, 5], steps: [{exec: [a]}]}]`);
    expect(record).toMatchObject({ status: 'partial', reason: 'budget' });
    expect(world.acted).toHaveLength(steps);
  });
});

describe('each and parallel', () => {
  test('a failed item does not stop the others, and the run says which', () => {
    const record = world.run(`
      steps: [{id: all, each: [a, bad, c, d], limit: 3, steps: [{exec: ["{{ item }}"]}]}]
      result: "{{ [steps.all, items.all.map(i, i.status)] }}"`);
    expect(record).toMatchObject({ status: 'partial', reason: 'items' });
    expect(record.output).toEqual([
      ['a', 'c'],
      ['done', 'failed', 'done', 'deferred'],
    ]);
    expect(record.error).toMatch(/all\[1\].*boom/);
  });

  test('concurrency is a ceiling', () => {
    const run = world.start('steps: [{each: "{{ range(9) }}", concurrency: 3, steps: [{exec: [a]}]}]');
    const widths: number[] = [];
    run.proceed(() => widths.push(run.tasks.length) < 0);
    expect([Math.max(...widths), world.acted.length]).toEqual([3, 9]);
  });

  test('10,000 items share vars', () => {
    const run = world.start(`
      steps: [{set: {sum: 0}}, {each: "{{ range(10000) }}", steps: [{set: {sum: "{{ vars.sum + item }}"}}]}]
      result: "{{ vars.sum }}"`);
    expect(run.finish().output).toBe(49_995_000);
  });

  test('parallel waits for every branch before it fails, and their steps stay visible', () => {
    const record = world.run(`
      steps:
        - {id: p, onError: continue, parallel: {x: [{exec: [bad]}], y: [{wait: 1m}, {id: late, exec: [done]}]}}
        - return: "{{ [steps.late, errors.p.message] }}"`);
    expect(record.output).toEqual(['done', 'boom']);
  });
});

describe('people', () => {
  const drafts = `
    notify: [{exec: [notice, "{{ run.status }}", "{{ run.command }}"]}]
    steps:
      - each: [[a, b], [c]]
        as: group
        steps:
          - each: "{{ group }}"
            steps: [{id: ok, approve: {text: "{{ item }}"}}, {exec: [post, "{{ steps.ok.text }}"]}]`;

  test('items wait side by side, and exactly the approved text goes on', () => {
    const run = world.start(drafts).proceed();
    expect(run.inbox.map(({ text }) => text).sort()).toEqual(['a', 'b', 'c']);
    expect(world.acted.toSorted()).toEqual(run.inbox.map(({ id }) => `notice waiting pawl approve ${id}`).sort());
    run.answer('c', { kind: 'approve', text: 'edited {{ 1 }}' }).answer('a', { kind: 'reject' });
    expect(run.answer('b', { kind: 'approve' }).finish().status).toBe('success');
    expect(world.acted.slice(3)).toEqual(['post edited {{ 1 }}', 'post b']);
  });

  test('a stop ends every wait, and sends one notice', () => {
    const record = world.start(drafts).proceed().stop().finish();
    expect(record).toMatchObject({ status: 'partial', reason: 'stopped' });
    expect(world.acted.slice(3)).toEqual(['notice partial pawl logs run-1']);
  });

  test('an approval that times out outside an item ends the run, whatever onError says', () => {
    const record = world.run('steps: [{approve: {text: t, timeout: 1h}, onError: continue}, {exec: [never]}]');
    expect([record.status, record.reason, world.acted]).toEqual(['partial', 'rejected', []]);
  });

  test('steps that need one login share one item, and go on after it', () => {
    let loggedIn = false;
    world.respond = () => (loggedIn ? yields(1) : { ...fails('logged out', { code: 'login' }), beforeIntent: true });
    const run = world.start('steps: [{each: [1, 2], concurrency: 2, steps: [{exec: [a], platform: x}]}]').proceed();
    expect(run.inbox).toMatchObject([{ kind: 'login', command: 'pawl login x' }]);
    loggedIn = true;
    expect(run.answer('logged out', { kind: 'login' }).finish().output).toEqual([1, 1]);
  });
});

test('a loop without activities yields, so it can be stopped', () => {
  const run = world.start('steps: [{id: a, set: {}}, {goto: a}]').proceed(() => true);
  expect(run.stop().finish().reason).toBe('stopped');
});
