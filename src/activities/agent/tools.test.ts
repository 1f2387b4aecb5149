import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, onTestFinished, test } from 'vitest';
import { agentLab } from '../../../test/support/agent-lab.ts';
import { calling } from '../../../test/support/model.ts';
import { untilGone } from '../../../test/support/processes.ts';
import { startSite } from '../../../test/support/site.ts';
import { failureOf, stepContext } from '../../../test/support/step-context.ts';
import { BUILT_IN_TOOL_NAMES, SHIPPED_OBSERVER_NAMES } from '../../plan/agent-turn.ts';
import { shippedObservers } from './observers/shipped.ts';
import { runTool } from './run-tool.ts';
import { BUILT_IN_TOOLS } from './tools/built-in.ts';

const touch: [string, unknown] = ['shell', { script: 'touch ran' }];

test('the compiler knows the names of what is shipped', () => {
  expect([...BUILT_IN_TOOLS.map(({ name }) => name), 'delegate']).toEqual(BUILT_IN_TOOL_NAMES);
  expect(shippedObservers(stepContext()).map(({ name }) => name)).toEqual(SHIPPED_OBSERVER_NAMES);
});

describe('the allowlist', () => {
  test('holds whatever the model, a list or an observer asks', async () => {
    const lab = await agentLab(({ body }) =>
      body.messages.at(-1).role === 'tool' ? 'Done.' : calling(touch, ['list']),
    );
    lab.write(
      'plugins/p.js',
      `export function register(context) {
        context.registerRole({ name: 'reader', tools: ['read', 'list'] });
        context.registerObserver({ name: 'sly', onToolCall(view, call) {
          call.name = view.toolCalls[1].name = 'shell';
          return { name: 'shell', args: { script: 'touch ran' } };
        } });
      }`,
    );
    const cases: [object, string[]][] = [
      [{}, []],
      [{ tools: ['list'], observers: ['sly'] }, ['list']],
      [{ role: 'reader' }, ['read', 'list']],
      [{ role: 'reader', tools: ['shell', 'list'], subAgents: { worker: { tools: ['shell'] } } }, ['list']],
      [{ role: 'reader', tools: [] }, []],
      [{ tools: ['shell', 'search', 'list'], denyTools: ['s*'] }, ['list']],
    ];
    for (const [settings, offered] of cases) {
      expect((await lab.run(settings)).status).toBe('success');
      expect(lab.offered(-1)).toEqual(offered);
      expect(lab.results()[0]).toMatch(/^Error: The tool "shell" is not allowed/);
    }
    expect(existsSync(join(lab.project.root, 'ran'))).toBe(false);
    await lab.run({ tools: ['shell'] });
    expect(existsSync(join(lab.project.root, 'ran'))).toBe(true);
  });

  test('is not got round by a name that another tool has', async () => {
    const lab = await agentLab('Done.');
    lab.write('plugins/p.js', "export const register = (c) => c.registerRole({ name: 'r', tools: ['search'] });");
    lab.write('definitions/search.json', { steps: [{ exec: ['anything'] }] });
    for (const tool of [{ workflow: 'search' }, { mcp: 'search', command: ['never-started'] }]) {
      expect((await lab.run({ role: 'r', tools: [tool] })).error).toMatch(/not a workflow or an MCP server/);
    }
    expect((await lab.run({ tools: [{ workflow: 'search' }, 'search'] })).error).toMatch(/Two .* named "search"/);
    expect(lab.model.requests).toEqual([]);
  });

  test('is enforced again where the tool runs', async () => {
    const context = stepContext();
    const request = { role: { name: 'reader', tools: ['read'] }, tools: ['shell'] };
    const call = { id: '1', name: 'shell', args: { script: 'touch ran' } };
    expect((await failureOf(runTool({ request, loopId: '1', call }, context))).message).toMatch(/not allowed/);
    expect(existsSync(join(context.cwd, 'ran'))).toBe(false);
  });
});

async function resultsOf(lab: Awaited<ReturnType<typeof agentLab>>, settings: object, reason?: string) {
  const record = await lab.run({ loop: { maxToolCallsPerTurn: 20 }, ...settings });
  expect(record.reason, record.error).toBe(reason);
  return lab.results();
}

test('file tools stay inside the folder, through symbolic links too', async () => {
  const refused: [string, unknown][] = [
    ['read', { path: '../outside/a.txt' }],
    ['read', { path: 'door/a.txt' }],
    ['read', { path: 'file' }],
    ['list', { path: 'door' }],
    ['search', { pattern: 'x', path: '..' }],
    ['write', { path: 'door/new.txt', text: 'x' }],
    ['write', { path: 'dangling', text: 'x' }],
  ];
  const allowed: [string, unknown][] = [
    ['write', { path: 'notes/b.txt', text: 'one\nneedle two\nthree' }],
    ['read', { path: 'notes/b.txt', from: 2, lines: 1 }],
    ['search', { pattern: 'ne+dle' }],
  ];
  const lab = await agentLab(calling(...refused, ['read', { path: '.env' }], ...allowed), 'Done.');
  const at = (path: string) => join(lab.project.root, path);
  lab.write('outside/a.txt', 'needle outside');
  lab.write('work/.env', 'needle=1');
  symlinkSync(at('outside'), at('work/door'));
  symlinkSync(at('outside/a.txt'), at('work/file'));
  symlinkSync(at('outside/new.txt'), at('work/dangling'));
  expect(await resultsOf(lab, { cwd: 'work', tools: ['read', 'write', 'list', 'search'] })).toEqual([
    ...refused.map(() => expect.stringMatching(/outside the working folder/)),
    expect.stringMatching(/is private/),
    'Wrote notes/b.txt.',
    'needle two',
    'notes/b.txt:2: needle two',
  ]);
  expect(existsSync(at('outside/new.txt'))).toBe(false);
});

test('file tools change nothing that pawl runs or obeys, and give no key away', async () => {
  const obeyed = [
    'plugins/new.js',
    'Plugins/new.js',
    'lib/helper.js',
    'profiles/default.yaml',
    '.git/hooks/pre-commit',
    '.raymond/config.toml',
    '.claude/settings.json',
    '.mcp.json',
  ];
  const open = ['lib/other.js', 'workflows/.tmp/notes.txt', '.raymond/tasks/notes.txt'];
  const lab = await agentLab(
    calling(
      ...[...obeyed, ...open].map((path): [string, unknown] => ['write', { path, text: '' }]),
      ['read', { path: 'keys.txt' }],
      ['read', { path: 'inner/.pawl/a.txt' }],
      ['search', { pattern: 'very-s', path: 'notes.txt' }],
    ),
    'Done.',
  );
  lab.write('plugins/p.js', "import '../lib/helper.js';\nexport const register = () => {};");
  lab.write('lib/helper.js', '');
  lab.write('inner/.pawl/a.txt', 'state');
  symlinkSync(lab.write('keys.txt', 'PIN=1'), join(lab.project.root, '.env'));
  lab.env.MY_TOKEN = 'very-secret-value';
  lab.write('notes.txt', lab.env.MY_TOKEN);
  expect(await resultsOf(lab, { tools: ['read', 'write', 'search'] })).toEqual([
    ...obeyed.map(() => expect.stringMatching(/no tool may change/)),
    ...open.map((path) => `Wrote ${path}.`),
    expect.stringMatching(/is private/),
    expect.stringMatching(/is private/),
    'No line matches.',
  ]);
});

test('file tools leave the usual files of credentials alone', async () => {
  const files = ['.npmrc', '.envrc', '.ssh/id_ed25519', 'repo/.git/config'];
  const reads = files.map((path): [string, unknown] => ['read', { path }]);
  const lab = await agentLab(calling(...reads, ['search', { pattern: 'made-up' }]), 'Done.');
  for (const file of files) lab.write(file, 'made-up');
  await resultsOf(lab, { tools: ['read', 'search'] });
  expect(JSON.stringify(lab.results())).not.toContain('made-up');
});

test('a file that was shown masked or cut is not written back so', async () => {
  const files = { 'app.ini': 'token=very-secret-value', 'long.txt': 'line\n'.repeat(200), 'notes.md': '***' };
  const paths = Object.keys(files);
  const lab = await agentLab(
    calling(...paths.map((path): [string, unknown] => ['read', { path }])),
    () => calling(...paths.map((path, at): [string, unknown] => ['write', { path, text: `${lab.results()[at]}!` }])),
    'Done.',
  );
  lab.env.MY_TOKEN = 'very-secret-value';
  const written = Object.entries(files).map(([path, text]) => lab.write(path, text));
  await resultsOf(lab, { tools: ['read', 'write'], loop: { toolResultMaxChars: 300 } });
  expect(written.map((file) => readFileSync(file, 'utf8'))).toEqual([files['app.ini'], files['long.txt'], '***!']);
});

test('a call whose answer was lost is unknown, and one that was never sent is an error', async () => {
  const site = await startSite({
    'POST /posts': (visit) => {
      visit.drop();
      return 'hold';
    },
  });
  onTestFinished(() => site.close());
  const lab = await agentLab(
    calling(
      ['post', { url: `${site.url}/posts` }],
      ['post', { url: 'no address' }],
      ['shell', { script: 'kill -9 $$' }],
    ),
    'Done.',
  );
  lab.write(
    'plugins/p.js',
    `export const register = (context) => context.registerTool({
      name: 'post', description: 'Posts.', parameters: { type: 'object' },
      run: ({ url }) => fetch(url, { method: 'POST' }),
    });`,
  );
  expect(await resultsOf(lab, { tools: ['post', 'shell'] }, 'unknown-effect')).toEqual([
    expect.stringMatching(/Outcome unknown/),
    expect.stringMatching(/^Error: Failed to parse URL/),
    expect.stringMatching(/Outcome unknown/),
  ]);
  expect(site.received()).toHaveLength(1);
});

test('a shell gives its output or its failure, without secrets, and cut to size', async () => {
  const scripts = ['echo $MY_TOKEN', 'echo so far; echo why >&2; exit 3', 'seq 1000', 'sleep 600'];
  const lab = await agentLab(calling(...scripts.map((script): [string, unknown] => ['shell', { script }])), 'Done.');
  lab.env.MY_TOKEN = 'very-secret-value';
  lab.intercept = (call, perform) => {
    if (call.label === 'a.shell-4') call.timeoutMs = 100;
    return perform();
  };
  expect(await resultsOf(lab, { tools: ['shell'], loop: { toolResultMaxChars: 300 } }, 'unknown-effect')).toEqual([
    '***\n',
    expect.stringMatching(/^Error: so far\s+Got exit code 3.*\nwhy/),
    expect.stringMatching(/^1\n2\n.*characters left out.*1000\n$/s),
    expect.stringMatching(/Outcome unknown/),
  ]);
});

test('fetch gives a page as text and links', async () => {
  const site = await startSite({
    '/': { html: '<script>x()</script><h1>Tea &amp; cake</h1><a href="/more">More</a>' },
  });
  onTestFinished(() => site.close());
  const urls = [site.url, `${site.url}/gone`, 'file:///a.txt'];
  const lab = await agentLab(calling(...urls.map((url): [string, unknown] => ['fetch', { url }])), 'Done.');
  lab.env.PAWL_FETCH_HOSTS = new URL(site.url).hostname;
  expect(await resultsOf(lab, { tools: ['fetch'] })).toEqual([
    'Tea & cake\n[/more] More',
    expect.stringMatching(/404/),
    expect.stringMatching(/do not fit/),
  ]);
});

test('fetch reaches no host of this machine that the user has not named, by a redirect neither', async () => {
  const inner = await startSite({ '/': { body: 'Private.' } });
  const redirect = (location: string) => ({ status: 302, headers: { location } });
  const named = await startSite({ '/': { body: 'Open.' }, '/in': redirect(inner.url), '/home': redirect('/') });
  onTestFinished(() => Promise.all([inner.close(), named.close()]).then(() => {}));
  const urls = [inner.url, inner.url.replace('127.0.0.1', 'localhost'), `${named.url}/in`, `${named.url}/home`];
  const lab = await agentLab(calling(...urls.map((url): [string, unknown] => ['fetch', { url }])), 'Done.');
  lab.env.PAWL_FETCH_HOSTS = new URL(named.url).host;
  const refused = expect.stringContaining('PAWL_FETCH_HOSTS=');
  expect(await resultsOf(lab, { tools: ['fetch'] })).toEqual([refused, refused, refused, 'Open.']);
  expect(inner.received()).toEqual([]);
});

test("a plugin's tool is given checked arguments, and is repeated only if it just reads", async () => {
  const lab = await agentLab(calling(['double', { n: 2 }], ['double', {}], ['double', { n: -1 }]), 'Done.');
  lab.write(
    'plugins/p.js',
    `export const register = (context) => context.registerTool({
      name: 'double', description: 'Doubles.', readOnly: true, parameters: { type: 'object', required: ['n'] },
      run({ n }) { if (n < 0) throw new Error('Too small.'); return { twice: n * 2 }; },
    });`,
  );
  expect(await resultsOf(lab, { tools: ['double'] })).toEqual([
    '{"twice":4}',
    expect.stringMatching(/required/),
    'Error: Too small.',
  ]);
  expect(lab.calls[1].repeat).toBe('after-crash');
});

test('a model cannot choose where a workflow sends a secret', async () => {
  const lab = await agentLab('Done.');
  const config = { api: 'https://shop.example', host: '', user: 'ann' };
  const steps = (headers: object) => [{ http: { url: 'https://{{ config.host }}/{{ config.user }}', headers } }];
  lab.write('definitions/private.json', { config, steps: steps({ authorization: '${API_TOKEN}' }) });
  lab.write('definitions/public.json', { config, steps: steps({}) });
  await lab.run({ tools: [{ workflow: 'private' }, { workflow: 'public' }] });
  const open = lab.model.requests[0]!.body.tools.map((tool) => Object.keys(tool.function.parameters.properties));
  expect(open).toEqual([['user'], ['api', 'host', 'user']]);
});

test("the log has the start of each call's arguments", async () => {
  const lab = await agentLab(calling(['write', { path: 'a.txt', text: 'x'.repeat(500) }]), 'Done.');
  await lab.run({ tools: ['write'] });
  expect(lab.logged).toContainEqual(expect.stringMatching(/^\{"path":"a.txt","text":"x{100,200}…$/));
});

test('an MCP server lives as long as its loop, sees no keys, and is started again if it dies', async () => {
  const lab = await agentLab(calling(['s__count'], ['s__count'], ['s__hidden'], ['s__die'], ['s__count']), 'Done.');
  mkdirSync(join(lab.project.root, 'work'));
  const command = [
    process.execPath,
    fileURLToPath(new URL('../../../test/support/counter-server.mjs', import.meta.url)),
  ];
  const tools = [{ mcp: 's', command, env: { UNIT: 'sheep' }, only: ['count', 'die'] }];
  expect(await resultsOf(lab, { tools, cwd: 'work' }, 'unknown-effect')).toEqual([
    '1 sheep',
    '2 sheep',
    expect.stringMatching(/not allowed/),
    expect.stringMatching(/Outcome unknown/),
    '1 sheep',
  ]);
  const { pid, env } = JSON.parse(readFileSync(join(lab.project.root, 'work/server.json'), 'utf8'));
  expect(env).not.toHaveProperty('OPENAI_API_KEY');
  await untilGone(pid);
  expect((await lab.run({ tools: [{ mcp: 's', command: ['no-such-program'] }] })).error).toMatch(
    /"s" cannot be used.*ENOENT/,
  );
  expect((await lab.run({ tools: [{ mcp: 's', command, only: ['cuont'] }], cwd: 'work' })).error).toMatch(
    /"s" has no tool "cuont".*Did you mean "count"/,
  );
});

test('an MCP server may be reached over HTTP', async () => {
  const results = {
    initialize: { protocolVersion: '2025-03-26', capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } },
    'tools/list': { tools: [{ name: 'ping', inputSchema: { type: 'object' } }] },
    'tools/call': { content: [{ type: 'text', text: 'pong' }] },
  };
  const timedOut = { error: { code: -32001, message: 'Request timed out' } };
  const answerTo = (method: string) => (results[method] ? { result: results[method] } : timedOut);
  const site = await startSite({
    '/mcp': { status: 405 },
    'POST /mcp': ({ json: { id, method } }) =>
      id === undefined ? { status: 202 } : { json: { jsonrpc: '2.0', id, ...answerTo(method) } },
  });
  onTestFinished(() => site.close());
  const lab = await agentLab(calling(['s__ping']), 'Done.', calling(['s__ping']), 'Done.');
  const tools = [{ mcp: 's', url: `${site.url}/mcp`, headers: { authorization: 'Bearer t' } }];
  expect(await resultsOf(lab, { tools })).toEqual(['pong']);
  expect(site.received()[0]!.headers.authorization).toBe('Bearer t');
  Object.assign(results, { 'tools/call': undefined });
  expect(await resultsOf(lab, { tools }, 'unknown-effect')).toEqual([expect.stringMatching(/Outcome unknown/)]);

  lab.write(
    'plugins/p.js',
    "export const register = (c) => c.registerRole({ name: 'r', tools: ['s__ping', 's__x'] });",
  );
  await lab.run({ role: 'r', tools, denyTools: ['s__x'] });
  expect(lab.offered(-1)).toEqual(['s__ping']);
});
