import { createHash, randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Pawl } from '../dist/client/index.js';
import { packageRoot } from '../src/project/folder/build.ts';
import { shellCommand } from '../src/protocol/shell-command.ts';
import { installClaude } from './support/claude.ts';
import { eventually } from './support/eventually.ts';
import { dialog } from './support/flows.ts';
import { rawHistories, textsIn } from './support/histories.ts';
import { calling, startModel } from './support/model.ts';
import { TestProject } from './support/project.ts';
import { type Site, startSite } from './support/site.ts';
import { stateFilesWith } from './support/state-files.ts';

const project = new TestProject();
const pawl = new Pawl({ project: project.root });
const launch = (env = {}) => ({ env: { ...project.env, ...env }, cwd: project.root });
let site: Site;

beforeAll(async () => {
  site = await startSite({ '*': {} });
  await project.up();
});
afterAll(() => Promise.all([pawl.close(), project.close(), site.close()]));

const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');
const historyTexts = async (workflowId: string) =>
  textsIn(await rawHistories((await project.connect()).client, workflowId));

test("expressions work with the libraries that a worker's runs share, which the SDK freezes", async () => {
  project.define({
    id: 'shared',
    steps: [{ set: { shown: '{{ htmlText(input) }}' } }],
    result: { shown: '{{ vars.shown }}', matches: "{{ input.matchesText('café & tea') }}" },
  });
  const { json } = await project.pawl(['run', 'shared', '--input', '<p>Caf&eacute; &amp; <b>tea</b></p>']);
  expect(json.output, json.error).toEqual({ shown: 'Café & tea', matches: true });
});

describe('large values', () => {
  // Temporal takes no message of more than 4 MB.
  test('a 5 MB value arrives intact, with only a reference in history', () => passOn(5_000_000));
  test('so does one of 20 MB', { tags: 'soak' }, () => passOn(20_000_000));

  async function passOn(chars: number) {
    const text = `MARK é😀\n${randomBytes(chars * 0.75).toString('base64')}`;
    project.write('large.txt', text);
    project.define({
      id: 'large',
      steps: [
        { id: 'made', exec: ['cat', 'large.txt'] },
        { exec: ['sh', '-c', 'cat > copy.txt'], stdin: '{{ steps.made.stdout }}' },
      ],
      result: '{{ steps.made.stdout }}',
    });
    const { json } = await project.pawl(['run', 'large']);

    expect(json.status, json.error).toBe('success');
    expect([json.output, project.read('copy.txt')].map(sha256)).toEqual([sha256(text), sha256(text)]);
    const history = (await historyTexts(json.runId)).join();
    expect(history.includes('MARK')).toBe(false);
    expect(history.length).toBeLessThan(100_000);
  }

  test('a large output is the next run’s `previous`, and stays out of the definition’s workflow', async () => {
    project.define({
      id: 'recall',
      steps: [{ id: 'made', shell: 'yes MARK | head -n 10000' }],
      result: { text: '{{ steps.made.stdout }}', same: '{{ previous != null && previous.text == steps.made.stdout }}' },
    });
    const same = async () => (await project.pawl(['run', 'recall'])).json.output.same;
    expect([await same(), await same()]).toEqual([false, true]);
    expect((await project.pawl(['history', 'recall'])).json[0].output.text).toBe('MARK\n'.repeat(10_000));
    expect((await historyTexts('pawl:definition/recall')).join()).not.toMatch(/MARK|pawl-files/);
  });

  test('20 items of 30 kB fan out intact, with only references in history', () => fanOut(20));
  test('so do 500', { tags: 'soak' }, () => fanOut(500));

  async function fanOut(count: number) {
    const items = Array.from({ length: count }, (_, index) => `MARK${index}${randomBytes(15_000).toString('hex')}`);
    project.write('items.json', JSON.stringify(items));
    site.on('/echo', ({ body }) => ({ body }));
    const earlier = site.received('/echo').length;
    project.define({
      id: 'fan',
      steps: [
        { id: 'made', exec: ['cat', 'items.json'] },
        {
          each: '{{ steps.made.json }}',
          concurrency: 50,
          steps: [
            { id: 'echo', http: { url: `${site.url}/echo`, body: '{{ item }}' } },
            { return: '{{ steps.echo.text }}' },
          ],
        },
      ],
    });
    const { json } = await project.pawl(['run', 'fan']);

    expect(json.status, json.error).toBe('success');
    expect(json.output.map(sha256)).toEqual(items.map(sha256));
    expect(site.received('/echo')).toHaveLength(earlier + count);
    expect((await historyTexts(json.runId)).filter((text) => text.includes('MARK'))).toHaveLength(0);
  }
});

describe.concurrent('script data', () => {
  test('200 kB of quotes, substitutions, newlines and emoji arrive byte for byte, and none of it executes', async () => {
    const line = `"a" 'b' $(touch ran) \`touch ran\`; touch ran \\ \${HOME} {{ 1 + 1 }} %s 👩‍👩‍👧\r\n`;
    const text = line.repeat(Math.ceil(200_000 / line.length));
    project.write('awkward.json', { line, text });
    project.define({
      id: 'awkward',
      steps: [
        { id: 'data', read: { path: 'awkward.json' } },
        {
          shell: 'cat > stdin.txt; printf %s "$LINE" > env.txt',
          stdin: '{{ steps.data.json.text }}',
          env: { LINE: '{{ steps.data.json.line }}' },
        },
        { exec: ['printf', '%s', '{{ steps.data.json.line }}'] },
      ],
    });
    const { json } = await project.pawl(['run', 'awkward']);

    expect(json).toMatchObject({ status: 'success', output: { stdout: line } });
    expect(sha256(project.read('stdin.txt'))).toBe(sha256(text));
    expect(project.read('env.txt')).toBe(line);
    expect(existsSync(project.path('ran'))).toBe(false);
  });

  const search = { id: 'search', shell: `echo searching; echo '{"rows": [{"n": 1}, {"n": 2}]}'` };

  test('JSON after a log line reaches the next step as an array', async () => {
    const use = { each: '{{ steps.search.json.rows }}', steps: [{ return: '{{ item.n * 10 }}' }] };
    project.define({ id: 'rows', steps: [search, use] });
    expect((await project.pawl(['run', 'rows'])).json).toMatchObject({ status: 'success', output: [10, 20] });
  });

  test('a misspelt field is an error that names the step and the path', async () => {
    project.define({ id: 'typo', steps: [search, { id: 'use', exec: ['echo', '{{ steps.search.json.rowz }}'] }] });
    const { code, json } = await project.pawl(['run', 'typo']);
    expect(json.error).toContain('"use"');
    expect(json.error).toContain('steps.search.json has no "rowz"');
    expect(code).toBe(1);
  });
});

const pipeline = (id: string, prompt_template: string) =>
  project.write(`definitions/${id}.json`, {
    pipeline_id: id,
    entry_point: 'ask',
    nodes: [{ node_id: 'ask', prompt_template, output_fields: ['report'] }],
  });

test('a large table is parsed, and its cells pass through expressions into another', async () => {
  const lines = Array.from({ length: 5000 }, (_, at) => `0${at};"<p>Tea &amp; cake ${at}</p>"`);
  site.on('/rows.csv', { body: `Orders\nzip;note\n${lines.join('\n')}` });
  site.on('/broken.csv', { body: `zip;note\n${lines.join('\n')};more` });
  const table = (name: string) => ({ url: `${site.url}/${name}.csv`, parse: 'table' });
  const rows = `{{ steps.list.rows.slice(-1).map(r, {'zip': r.zip, 'text': htmlText(r.note), 'id': fromJson('1850000000000000001')}) }}`;
  const steps = [{ id: 'list', http: table('rows') }, { write: { path: 'last.csv', rows } }, { http: table('broken') }];
  project.define({ id: 'table', steps });
  expect((await project.pawl(['run', 'table'])).json.error).toContain('row 5001 has a cell in column 3');
  expect(project.read('last.csv')).toContain('zip,text,id\r\n04999,Tea & cake 4999,1850000000000000001\r\n');
});

test('awkward text reaches a URL, a header and the prompts of every format unchanged, or is refused', async () => {
  const line = `"a" 'b' $(touch ran) $& \${HOME} {{ 1 + 1 }} {{input}} {% if %} {#prompt#} a&b=c#d ../ é`;
  const text = `${line}\n${line}`;
  const model = await startModel('<result>done</result>');
  const sending = (id: string, http: object) => ({
    id,
    http: { url: `${site.url}/text`, ...http },
    onError: 'continue',
  });
  project.define({
    id: 'sent',
    steps: [
      sending('query', { query: { q: '{{ input.text }}' }, headers: { 'x-text': '{{ input.line }}' } }),
      sending('encoded', { url: `${site.url}/text?q={{ urlEncode(input.text) }}` }),
      sending('url', { url: `${site.url}/text?q={{ input.text }}` }),
      sending('header', { headers: { 'x-text': '{{ input.text }}' } }),
    ],
    result: '{{ errors }}',
  });
  project.write('Flow/filled.Flow.json', { components: [dialog(0, 'Flow <{#prompt#}>')] });
  pipeline('rendered', 'Pipeline <{{ original_question }}>');
  project.write('expanded/START.sh', 'printf %s "$RAYMOND_INPUT" > input.txt; echo "<goto>SAY</goto>"');
  project.write('expanded/SAY.md', 'Raymond <{{input}}>');
  const options = { ...launch(model.env), input: text, agent: { backend: 'builtin' } } as const;
  const records = await Promise.all([
    pawl.run('sent', { ...launch(), input: { line, text } }),
    ...['filled', 'rendered', 'expanded/START.sh', 'expanded/SAY.md']
      .map((name) => (name.includes('/') ? project.path(name) : name))
      .map((name) => pawl.run(name, options)),
  ]);

  expect(records.map(({ error }) => error).filter(Boolean)).toEqual([]);
  expect(site.received('/text').map(({ query }) => query)).toEqual([{ q: text }, { q: text }]);
  expect(Buffer.from(String(site.received('/text')[0]!.headers['x-text']), 'latin1').toString()).toBe(line);
  expect(records[0]!.output).toMatchObject({
    url: { message: expect.stringContaining('line break') },
    header: { message: expect.stringContaining('newline') },
  });
  const prompts = model.requests.map(({ body }) => body.messages.at(-1).content);
  expect(prompts).toEqual(expect.arrayContaining(['Flow', 'Pipeline', 'Raymond'].map((of) => `${of} <${text}>`)));
  expect([project.read('input.txt'), existsSync(project.path('ran'))]).toEqual([text, false]);
});

test('secrets reach the steps of every kind, and no log, error, value, prompt, history or file of pawl’s', async () => {
  const fromShell = { API_TOKEN: 'marker-from-shell', PIN: 'marker-listed' };
  const fromFile = { DB_PASSWORD: 'marker "from",a&file', CREDENTIAL: 'marker-of-profile' };
  const leak = 'echo "out $API_TOKEN $DB_PASSWORD"; echo "err $API_TOKEN $DB_PASSWORD" >&2';
  const tools = calling(
    ['shell', { script: leak }],
    ['read', { path: 'notes/token.txt' }],
    ['search', { pattern: 'mark', path: 'notes' }],
    ['fetch', { url: `${site.url}/page` }],
  );
  const model = await startModel(({ body, headers }) => {
    const last = body.messages.at(-1);
    // An error is cut at 500 characters, so within the secret.
    if (last.content === 'Refuse.') return { status: 400, body: `${'x'.repeat(490)}${fromShell.API_TOKEN}` };
    return body.tools && last.role === 'user' ? tools : `<result>${headers.authorization}</result>`;
  });
  const claude = installClaude(project.bin, { result: fromShell.API_TOKEN, stderr: fromFile.DB_PASSWORD });
  const settings = Object.entries({
    ...fromFile,
    ...model.env,
    OPENAI_API_KEY: 'marker-of-model',
    PAWL_FETCH_HOSTS: new URL(site.url).host,
  });
  project.write('.env', settings.map(([name, value]) => `${name}='${value}'\n`).join(''));
  project.write('notes/token.txt', fromShell.API_TOKEN);
  site.on('/page', { html: `<p>${fromFile.DB_PASSWORD.replace('&', '&amp;').replaceAll('"', '&quot;')}` });
  site.on('/login/*', ({ query, headers }) => ({ status: 403, json: { query, [headers.authorization!]: 'seen' } }));

  project.write(
    'plugins/leak.js',
    `export const register = (context) => context.registerStep('leak', (given, { env, log }) => {
      log(env.API_TOKEN);
      return { given, [env.API_TOKEN]: env.DB_PASSWORD };
    });`,
  );
  project.write('workflows/leak.mjs', 'console.log(process.argv.at(-1), process.env.API_TOKEN, "x".repeat(490));');
  project.define({ id: 'script', executor: 'leak.mjs', config: { token: '${API_TOKEN}' } });
  pipeline('piped', 'Use {{ profile.custom.token }}.');
  project.write('profiles/piped/default.yaml', 'llm: {api_key: "${CREDENTIAL}"}\ncustom: {token: "${API_TOKEN}"}');
  const prompt = 'Use ${API_TOKEN}.';
  const login = { query: { p: '${DB_PASSWORD}' }, headers: { authorization: '${API_TOKEN}' } };
  project.define({
    id: 'secretive',
    secrets: ['PIN'],
    notify: [{ http: { url: `${site.url}/notice`, ...login, json: '{{ run.error }}' }, idempotent: true }],
    steps: [
      { id: 'told', exec: ['sh', '-c', `printf %s "$1 $PIN" > got.txt; ${leak}`, '-', '${API_TOKEN}'] },
      { id: 'large', shell: 'yes "$API_TOKEN" | head -n 10000' },
      // A line of the log is cut at 2,000 characters.
      { id: 'cut', shell: 'printf "%1990s%s" "" "$DB_PASSWORD" >&2' },
      { id: 'login', http: { url: `${site.url}/login/\${DB_PASSWORD}`, ...login }, onError: 'continue' },
      { write: { path: 'kept.txt', text: '${DB_PASSWORD}', append: true } },
      { id: 'kept', read: { path: 'kept.txt' } },
      { use: 'leak', with: '${PIN}' },
      { call: 'script' },
      { call: 'piped', with: { original_question: 'Why?' } },
      { llm: { prompt, system: prompt } },
      { llm: { prompt: 'Refuse.' }, onError: 'continue' },
      { agent: { prompt, system: prompt, tools: ['shell', 'read', 'search', 'fetch'], observers: ['trajectory'] } },
      { agent: { prompt, backend: 'claude' } },
      { agent: { prompt, backend: 'host' } },
      { ask: { prompt } },
      { approve: { text: prompt } },
      { exec: ['sh', '-c', `${leak}; exit 1`] },
    ],
  });
  project.write('Flow/flowing.Flow.json', { components: [dialog(0, 'Look around.')] });
  project.write('states/START.sh', `${leak}; echo "<print>$API_TOKEN</print><goto input='$API_TOKEN'>SAY</goto>"`);
  project.write('states/SAY.md', 'Use {{input}}.');
  project.define({ id: 'cycled', steps: [{ shell: leak }] });
  project.define({ id: 'timed', schedule: { every: '1s' }, steps: [{ shell: leak }] });

  const running = project.pawl(['run', 'secretive'], { env: fromShell });
  const others = await Promise.all([
    pawl.run('flowing', { ...launch(fromShell), agent: { backend: 'builtin' } }),
    pawl.run(project.path('states'), launch(fromShell)),
  ]);
  await Promise.all([pawl.daemon('cycled', launch(fromShell)), pawl.schedules.apply(['timed'])]);
  const firstRunOf = (id: string) => eventually(async () => (await pawl.history(id))[0] ?? false, { intervalMs: 300 });
  others.push(...(await Promise.all(['cycled', 'timed'].map(firstRunOf))));
  await Promise.all([pawl.stop('cycled'), pawl.schedules.remove('timed')]);
  const asked = new Map<string, string>();
  let hasEnded = false;
  const ended = running.finally(() => {
    hasEnded = true;
  });
  await eventually(
    async () => {
      for (const item of await pawl.inbox()) {
        await (item.kind === 'approve' ? pawl.approve(item) : pawl.answer(item, 'Yes.'));
        asked.set(item.id, item.text);
      }
      return hasEnded;
    },
    { intervalMs: 300 },
  );
  const run = await ended;

  expect(others.map(({ status }) => status)).toEqual(['success', 'success', 'success', 'success']);
  expect(run.json.error).toContain('err *** ***');
  expect(project.read('got.txt')).toBe(`${fromShell.API_TOKEN} ${fromShell.PIN}`);
  expect(project.read('kept.txt')).toBe(fromFile.DB_PASSWORD);
  const sent = { query: { p: fromFile.DB_PASSWORD }, headers: { authorization: fromShell.API_TOKEN } };
  expect([site.received('/login/*')[0], site.received('/notice')[0]]).toMatchObject([sent, sent]);
  expect(model.requests.map(({ headers }) => headers.authorization)).toContain(`Bearer ${fromFile.CREDENTIAL}`);
  expect([...asked.values()]).toEqual([prompt, prompt, prompt]);

  const runIds = [run.json, ...others].map(({ runId }) => runId);
  const workflowIds = [...runIds, 'pawl:definition/secretive', 'pawl:daemon/cycled'];
  const shown = {
    command: [run.stdout, run.stderr],
    records: others,
    journal: await Promise.all(runIds.map((runId) => pawl.steps(runId))),
    notices: site.received('/notice').map(({ body }) => body),
    prompts: model.requests.map(({ body }) => body),
    claude: claude.calls(),
    history: await Promise.all(workflowIds.map(historyTexts)),
  };
  const marker = /marker|from-shell/;
  for (const [where, seen] of Object.entries(shown)) {
    expect(JSON.stringify(seen), where).toContain('***');
    expect(
      JSON.stringify(seen).match(new RegExp(`.{0,200}(${marker.source})(?!Record|Name)`))?.[0],
      where,
    ).toBeUndefined();
  }
  const masked = stateFilesWith(/err \*\*\* \*\*\*/, project).join();
  for (const kind of [/temporal\.db/, /runs\//, /values\//]) expect(masked).toMatch(kind);
  expect(stateFilesWith(/marker(-from|-listed|-of|.{1,9}from)|from-shell|x{490}mark| {1990}mark/, project)).toEqual([]);
});

test('no command passes the escape codes of a file, a script or a model on to its terminal', async () => {
  const text = 'LOUD\x1b[2J\x1b]0;title\x07\x9b31m\u202e';
  const model = await startModel(JSON.stringify({ steps: [{ [text]: 1 }] }));
  project.write('loud.txt', text);
  const steps = [{ description: text, shell: 'cat loud.txt >&2; exit 1' }];
  project.define({ id: 'loud', name: text, description: text, config: { text }, schedule: text, steps });
  project.write('Flow/loud-flow.Flow.json', { components: [dialog(0, text)] });
  project.write('loud/START.sh', 'echo "<print>$(cat loud.txt)</print><result>$(cat loud.txt)</result>"');
  project.write(`old/workflows/.tmp/${text}.json`, { found: 1 });
  const commands = [
    ['run', 'loud'],
    ['run', 'loud-flow', '--true'],
    ['run', 'loud/'],
    [],
    ['show', 'loud'],
    ['graph', 'loud-flow'],
    ['schedule', 'apply', 'loud'],
    ['import', 'old'],
    ['gen', '--native', 'Anything'],
  ];
  for (const args of commands) {
    // On a dumb terminal, pawl has no escape codes of its own.
    const env = { ...model.env, TERM: 'dumb', SHELL: '/bin/sh' };
    const command = `${shellCommand('node', `${packageRoot}/bin/pawl.js`, ...args)} < /dev/null`;
    const { stdout } = await project.start('script', ['-qec', command, '/dev/null'], { env }).done;
    expect.soft(stdout, args.join(' ')).toContain('LOUD');
    expect.soft(stdout, args.join(' ')).not.toMatch(/[^\P{Cc}\r\n\t]|\u202e/u);
  }
  expect(project.read('.pawl/logs/worker.log')).toContain('LOUD');
  expect(project.read('.pawl/logs/worker.log')).not.toContain('\x1b');
});
