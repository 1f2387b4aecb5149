import { expect, test } from 'vitest';
import { fails, World, yields } from '../../../test/support/simulation.ts';

/** Runs a definition in which `exec: [broken]` fails, and yields a way to retry it in a mended world. */
function failedRun(yaml: string, options?: any) {
  const world = new World();
  world.respond = (args) => (args.includes('broken') ? { ...fails(), beforeIntent: true } : yields(args.join(' ')));
  const first = world.start(yaml, options).proceed();
  const retry = (edited = yaml, more: any = {}) => {
    world.acted = [];
    world.respond = (args) => yields(args.join(' '));
    return world.start(edited, { ...options, retry: first, ...more }).proceed();
  };
  return { world, first, retry };
}

const steps = (...lines: string[]) => `id: main\nsteps:\n${lines.map((line) => `  - ${line}`).join('\n')}`;

test('finished steps are reused, and an edited one runs again with what depends on it', () => {
  const yaml = (word: string) =>
    steps(
      `{id: a, exec: [a, ${word}]}`,
      '{id: b, exec: [b, "${HOME}"]}',
      '{id: c, exec: [c, "{{ steps.a }}"]}',
      '{id: d, exec: [broken, "{{ steps.c }}"]}',
    );
  const { world, retry } = failedRun(yaml('x'));
  const second = retry();
  expect(second.finish()).toMatchObject({ status: 'success', output: 'broken c a x' });
  expect(world.acted).toEqual(['broken c a x']);
  expect(second.visits.map(({ state }) => state)).toEqual(['reused', 'reused', 'reused', 'done']);
  retry(yaml('z'));
  expect(world.acted).toEqual(['a z', 'c a z', 'broken c a z']);
});

test('a loop of jumps through a call is taken up at the visit that failed', () => {
  const others = {
    part: 'id: part\nsteps: [{id: do, exec: ["{{ config.n == 3 ? \'broken\' : \'ok\' }}", "{{ config.n }}"]}]',
  };
  const yaml = steps(
    '{set: {n: 0}}',
    '{id: top, set: {n: "{{ vars.n + 1 }}"}}',
    '{id: part, call: part, with: {n: "{{ vars.n }}"}}',
    '{goto: top, if: "{{ vars.n < 4 }}"}',
  );
  const { world, retry } = failedRun(yaml, { others });
  retry();
  expect(world.acted).toEqual(['broken 3', 'ok 4']);
  retry(yaml, { from: 'part~2' });
  expect(world.acted).toEqual(['ok 2', 'broken 3', 'ok 4']);
});

test('--from in one item leaves the others reused, and repeats no once effect', () => {
  const yaml = steps(
    '{id: list, each: "{{ [1, 2, 3] }}", steps: [{id: get, exec: [get, "{{ item }}"]}, {id: post, exec: [post, "{{ item }}"], once: true}]}',
    '{id: sum, exec: [sum]}',
    '{exec: [broken]}',
  );
  const { world, retry } = failedRun(yaml);
  retry(yaml, { from: 'list[1].get' });
  expect(world.acted).toEqual(['get 2', 'sum', 'broken']);
});

test.each([
  ['is renamed', '{id: post, exec: [post], once: true}', '{id: send, exec: [post], once: true}'],
  ['has a key with the run id', ...Array(2).fill('{id: post, exec: [post], once: {key: "{{ run.id }}"}}')],
  ['is given another input', '{id: post, exec: [post], once: true}', '{id: post, exec: [post, more], once: true}'],
  ['only now is once', '{id: post, exec: [post]}', '{id: post, exec: [post], once: true}'],
])('a once step that %s does not act again, in a retry of the retry either', (_name, before, after) => {
  const { world, retry } = failedRun(steps(before, '{exec: [broken]}'));
  const edited = steps(after, '{exec: [broken]}');
  const second = retry(edited);
  expect(world.acted).toEqual(['broken']);
  expect(second.finish().warnings?.length ?? 0).toBe(after.includes('more') ? 1 : 0);
  retry(edited, { retry: second });
  expect(world.acted).toEqual([]);
});

test('a once step that one retry renamed and the next gives another input does not act again', () => {
  const post = (id: string, text: string) => steps(`{id: ${id}, exec: [${text}], once: true}`, '{exec: [broken]}');
  const { world, retry } = failedRun(post('post', 'hello'));
  const third = retry(post('send', 'hi'), { retry: retry(post('send', 'hello')) });
  expect([world.acted, third.finish().warnings.length]).toEqual([[], 1]);
});

test('a once step whose key and input both hold the run id does not act again', () => {
  const yaml = steps('{exec: [post, "{{ run.id }}"], once: {key: "of {{ run.id }}"}}', '{exec: [broken]}');
  const { world, retry } = failedRun(yaml, { chain: '0123abcd' });
  retry();
  expect(world.acted).toEqual(['broken']);
});

test('effects are known through retries whose list has changed', () => {
  const yaml = (list: string) =>
    steps(`{id: list, each: [${list}], steps: [{id: post, exec: ["{{ item }}"], once: true}]}`, '{exec: [broken]}');
  const { world, retry } = failedRun(yaml('a, b'));
  const second = retry(yaml('b, x'));
  expect([second.finish().warnings, world.acted]).toEqual([undefined, ['x', 'broken']]);
  retry(yaml('b, x, a, c'), { retry: second });
  expect(world.acted).toEqual(['c']);
});

test('an item that was done is not done again when its `remember` has run out', () => {
  const dedup = '{store: s, key: "{{ item }}", remember: 1h}';
  const { world, retry } = failedRun(
    steps(`{each: [a], dedup: ${dedup}, steps: [{id: post, exec: [post], once: true}]}`, '{exec: [broken]}'),
  );
  world.now += 2 * 3_600_000;
  retry();
  expect(world.acted).toEqual(['broken']);
});

test('an effect that is unknown stays so', () => {
  const world = new World();
  const yaml = steps('{id: post, exec: [post], once: true}');
  world.respond = () => fails();
  const first = world.start(yaml).proceed();
  expect(world.run(yaml, { retry: first, from: 'post' })).toMatchObject({ reason: 'unknown-effect' });
  expect(world.acted).toEqual(['post']);
});

test('items that were done keep their values and their share of the limit', () => {
  const yaml = steps(
    '{id: list, each: "{{ [1, 2, 3] }}", limit: 2, dedup: {store: s, key: "{{ item }}"}, steps: [{id: post, exec: [post, "{{ item }}"], once: true}]}',
    '{exec: [broken, "{{ steps.list.join(\',\') }}"]}',
  );
  const { world, retry } = failedRun(yaml);
  retry();
  expect(world.acted).toEqual(['broken post 1,post 2']);
});

test('nobody is asked twice, unless the question has changed', () => {
  const yaml = (text: string) => steps(`{id: ok, approve: {text: ${text}}}`, '{exec: [broken, "{{ steps.ok.text }}"]}');
  const { world, first, retry } = failedRun(yaml('draft'));
  first.answer('draft', { kind: 'approve', text: 'edited' });
  retry();
  expect(world.acted).toEqual(['broken edited']);
  expect(retry(yaml('other')).inbox).toMatchObject([
    { text: 'edited', title: expect.stringMatching(/proposes: other/) },
  ]);
});

test('a browser step goes on from the page of a reused one', () => {
  const world = new World();
  const calls: any[] = [];
  const yaml = `platform: x\n${steps('{browser: [{open: "http://a/"}]}', '{browser: [{click: "#b"}]}', '{browser: [{click: "#c"}]}')}`;
  world.respond = (_args, call) => (calls.push(call) === 2 ? fails() : yields({ url: 'http://a/landed' }));
  const first = world.start(yaml).proceed();
  world.run(yaml, { retry: first });
  expect(calls.map(({ resumeAt }) => resumeAt)).toEqual([undefined, undefined, 'http://a/landed', undefined]);
});

test('an agent that finished is reused, and one that was cut off in a tool call is held back', () => {
  const yaml = steps(
    '{id: think, agent: {prompt: Well?, backend: host}}',
    '{exec: [broken, "{{ steps.think.text }}"]}',
  );
  const { world, first, retry } = failedRun(yaml);
  expect(retry(yaml, { cutOff: ['think.shell'] }).finish().reason).toBe('unknown-effect');
  expect(retry(yaml, { cutOff: ['think.shell'], from: 'think' }).inbox).toHaveLength(1);
  world.respond = () => fails();
  first.answer('Well?', { kind: 'answer', value: 'yes' });
  retry();
  expect(world.acted).toEqual(['broken yes']);
});

test('a step does not take the key of its twin on another platform', () => {
  const world = new World();
  const branch = (platform) => `${platform}: [{exec: [post], platform: ${platform}, once: true}]`;
  const yaml = steps(`{parallel: {${branch('x')}, ${branch('y')}}}`);
  const posted: string[] = [];
  let broken = 'x';
  world.respond = (_, { platform }) =>
    platform === broken ? { ...fails(), beforeIntent: true } : yields(posted.push(platform));
  const first = world.start(yaml).proceed();
  broken = '';
  expect([world.run(yaml, { retry: first }).status, posted]).toEqual(['success', ['y', 'x']]);
});

test.each([
  ['returns early', ['{if: "{{ steps.seen }}", return: already}', '{exec: [post], once: true}']],
  [
    'picks a branch',
    ['{if: "{{ !steps.seen }}", exec: [post]}', '{if: "{{ steps.seen }}", exec: [edit, "{{ steps.seen }}"]}'],
  ],
])("a condition that %s keeps its answer, though the run's own post has changed it", (_, guarded) => {
  const world = new World();
  const yaml = steps('{id: seen, exec: [seen], readOnly: true}', ...guarded, '{exec: [mail]}');
  world.respond = ([verb]) => (verb === 'mail' ? { ...fails(), beforeIntent: true } : yields(false));
  const first = world.start(yaml).proceed();
  world.respond = () => yields(true);
  world.run(yaml, { retry: first });
  expect(world.acted).toEqual(['seen', 'post', 'mail']);
});

test('a fresh read reaches the steps of a loop and a file, and repeats no post that used the old one', () => {
  const yaml = steps(
    '{id: page, exec: [get], readOnly: true}',
    '{id: post, exec: [post, "{{ steps.page }}"]}',
    '{write: {path: f, text: "{{ steps.page }}"}}',
    '{each: [1], steps: [{exec: [broken, "{{ steps.page }}", "{{ steps.post }}"]}]}',
  );
  const world = new World();
  world.respond = (args) => (args[0] === 'broken' ? fails() : yields('old'));
  const first = world.start(yaml).proceed();
  [world.acted, world.respond] = [[], () => yields('new')];
  world.run(yaml, { retry: first });
  expect(world.acted).toEqual(['get', expect.objectContaining({ text: 'new' }), 'broken new old']);
});

test('an item is known by its id when its other fields change', () => {
  const yaml = (list: string) =>
    steps(`{each: ${list}, steps: [{exec: ["{{ item.id }}", "{{ item.likes }}"], once: true}]}`, '{exec: [broken]}');
  const { world, retry } = failedRun(yaml('[{id: x, likes: 1}]'));
  retry(yaml('[{id: y, likes: 1}, {id: x, likes: 2}]'));
  expect(world.acted).toEqual(['y 1', 'broken']);
});

test.each(['true', '{key: "{{ item }}"}'])(
  'a new item takes no receipt of one that has left the list (once: %s)',
  (once) => {
    const yaml = (list: string) =>
      steps(`{each: ${list}, steps: [{exec: [follow], once: ${once}}]}`, '{exec: [broken]}');
    const { world, retry } = failedRun(yaml('[a, b]'));
    retry(yaml('[b, c]'));
    expect(world.acted).toEqual(['follow', 'broken']);
  },
);

const filing = (list: string, source = '{read: {path: list.json}, id: list}') =>
  steps(
    source,
    `{id: all, each: ${list}, steps: [{id: file, http: {url: u, json: "{{ item }}"}}]}`,
    '{exec: [broken]}',
  );

test('a retry follows the edits to a list in a file, and sends no item twice for having been corrected', () => {
  const world = new World();
  let list = [{ id: 1, text: 'teh' }];
  world.respond = (args) => (args[0] === 'broken' ? fails() : yields(list));
  const first = world.start(filing('"{{ steps.list }}"')).proceed();
  list = [
    { id: 0, text: 'new' },
    { id: 1, text: 'the' },
  ];
  const { warnings } = world.run(filing('"{{ steps.list }}"'), { retry: first });
  expect(world.acted.flatMap(({ json }) => json?.text ?? [])).toEqual(['teh', 'new']);
  expect(warnings).toEqual([expect.stringContaining('was not run again')]);
});

test.each([
  ['list', ['a', 'b']],
  ['file', ['a', 'b', 'a']],
  ['all', ['a', 'b', 'a']],
])('--from %s sends an item again only if it names a step of the item, or its loop', (from, sent) => {
  const world = new World();
  world.respond = (args) => (args[0] === 'broken' ? fails() : yields(1));
  const source = '{id: list, exec: [list], readOnly: true}';
  world.run(filing('[b, a]', source), { retry: world.start(filing('[a]', source)).proceed(), from });
  expect(world.acted.flatMap(({ json }) => json ?? [])).toEqual(sent);
});

test('a retry that never comes to an unknown effect is still no success', () => {
  const world = new World();
  world.respond = () => fails('lost', { doubt: 'lost' });
  const first = world.start(steps('{id: post, exec: [post]}')).proceed();
  expect(world.run(steps('{set: {a: 1}}'), { retry: first }).reason).toBe('unknown-effect');
});

test('a read is made afresh if it feeds a step that has yet to act, and no other is', () => {
  const yaml = steps(
    '{id: sent, exec: [read, old], readOnly: true}',
    '{exec: [write, "{{ steps.sent }}"]}',
    '{id: page, exec: [read, page], readOnly: true}',
    '{id: idle, exec: [read, idle], readOnly: true}',
    '{set: {text: "{{ steps.page }}!"}}',
    '{exec: [broken, "{{ vars.text }}"]}',
  );
  const { world, retry } = failedRun(yaml);
  retry();
  expect(world.acted).toEqual(['read page', 'broken read page!']);
});
