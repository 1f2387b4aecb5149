import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { truncateSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { strToU8, zipSync } from 'fflate';
import { expect, onTestFinished, test } from 'vitest';
import { allowing, raymondLab, says } from '../../../../test/support/raymond-lab.ts';
import { checkDefinitionText } from '../../../client/console/check-text.ts';
import { localName } from '../../../client/definitions/definitions.ts';
import { listDefinitions } from '../catalog.ts';

const END = says('<result>end</result>');
const zip = (files: Record<string, string>) =>
  zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, strToU8(text)])));
const sha256 = (bytes: Uint8Array) => createHash('sha256').update(bytes).digest('hex');
const GOOD = zip({ 'top/': '', 'top/1_START.sh': says('<goto>END</goto>'), 'top/END.sh': END });

function claiming(bytes: number): Uint8Array {
  const archive = Buffer.from(zip({ 'START.sh': randomBytes(100_000).toString('hex') }));
  archive.writeUInt32LE(bytes, archive.indexOf('PK\x01\x02') + 24);
  return archive;
}

test.each([
  ['a.zip', zip({ 'START.sh': END, '../evil.sh': '' }), 'escapes the archive'],
  ['a.zip', zip({ '/START.sh': END }), 'escapes the archive'],
  ['a.zip', zip({ 'START.sh': END, 'sub/A.sh': '' }), 'must all lie at its root'],
  ['a.zip', zip({ 'a/b/START.sh': END }), 'must all lie at its root'],
  ['a.zip', zip({}), 'is empty'],
  ['a.zip', zip({ 'A.sh': END }), 'has no entry point'],
  ['a.zip', zip({ 'START.sh': END, '1_START.md': '' }), 'more than one entry point'],
  ['a.zip', claiming(60 * 2 ** 20), 'is too large'],
  ['a.zip', strToU8('This is no archive, only some words.'), 'cannot be read as a zip'],
  [`a-${'0'.repeat(64)}.zip`, GOOD, `its SHA-256 is ${sha256(GOOD)}`],
  [`${sha256(GOOD)}0.zip`, GOOD, 'is ambiguous'],
  [`${sha256(GOOD)}-${sha256(GOOD)}.zip`, GOOD, 'is ambiguous'],
  ['a.yaml', 'states: {}', 'at least one state'],
  ['a.yaml', 'states: {a/b: {sh: x}}', 'needs a name without'],
  ['a.yaml', 'states: {START: {sh: x}, START: {sh: y}}', 'already set'],
  ['a.yaml', 'states: {START: {sh: x, prompt: y}}', 'has both'],
  ['a.yaml', 'states: {START: {timeout: 1}}', 'has neither'],
  ['a.yaml', 'states: {START: {sh: x, model: opus}}', 'cannot have "model"'],
  ['a.yaml', 'states: {START: {sh: x, timeout: -1}}', '0 or more seconds'],
  ['a.yaml', 'backend: pi\nstates: {START: {sh: x}}', 'the back end "pi"'],
  ['a.yaml', 'id: a\ninput: {mode: maybe}\nstates: {START: {sh: x}}', 'input.mode'],
])('refused: %s (%#)', async (name, content, cause) => {
  const lab = await raymondLab({});
  writeFileSync(lab.path(name), content);
  expect(() => lab.start(name)).toThrow(cause);
});

test('an oversized archive is refused unread', async () => {
  const lab = await raymondLab({});
  truncateSync(lab.write('big.zip', ''), 2 ** 30);
  expect(() => lab.start('big.zip')).toThrow('is too large');
});

test('a zip and a YAML file count as folders, and either can be entered at a state', async () => {
  const archive = `pack-${sha256(GOOD).toUpperCase()}.zip`;
  const lab = await raymondLab({
    'one.yaml': `
      states:
        START: {sh: 'echo "<goto>CALL.md</goto>"', bat: 'echo no'}
        CALL: {sh: 'echo "<call-workflow return=\\"BACK\\">../${archive}/END</call-workflow>"'}
        BACK: {sh: 'echo "<result>back with $RAYMOND_INPUT</result>"'}`,
  });
  writeFileSync(lab.path(archive), GOOD);
  expect(await lab.result('one.yaml')).toBe('back with end');
  expect(await lab.result('one.yaml/BACK', { input: 'this' })).toBe('back with this');
  expect(await lab.result(archive)).toBe('end');
});

test('a URL must have the hash, and reaches only its hashed siblings', async () => {
  const first = zip({ 'START.sh': 'echo "<reset-workflow>$RAYMOND_INPUT</reset-workflow>"' });
  const served = {
    [`/a-${sha256(first)}.zip`]: first,
    [`/b-${sha256(GOOD)}.zip`]: GOOD,
    [`/${sha256(first)}.zip`]: GOOD,
  };
  const server = createServer(({ url = '' }, response) => response.writeHead(served[url] ? 200 : 404).end(served[url]));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const lab = await raymondLab({ 'START.sh': END });
  const fetched = (name) => localName(lab.project, `http://127.0.0.1:${(server.address() as any).port}/${name}`);

  const path = await fetched(`a-${sha256(first)}.zip`);
  expect(await lab.result(path, { input: `../b-${sha256(GOOD)}.zip` })).toBe('end');
  expect((await lab.start(path, { input: lab.path('flow') })).inbox[0].text).toContain('only a hashed zip');
  await expect(fetched('plain.zip')).rejects.toThrow('with its SHA-256 in the file name');
  await expect(fetched(`${sha256(first)}.zip`)).rejects.toThrow('does not match the hash');
  await expect(fetched(`${sha256(GOOD)}.zip`)).rejects.toThrow('HTTP 404');
});

test("the editor's unsaved text is what gets checked", async () => {
  const lab = await raymondLab({});
  const { problems, graph } = checkDefinitionText(lab.project, 'definitions/a.yaml', 'states:\n  START: {prompt: Hi}');
  expect(problems).toMatchObject([{ line: 2, message: expect.stringContaining('dead-end-state') }]);
  expect(graph?.nodes.map(({ label }) => label)).toEqual(['start', 'START']);
});

test('a manifest names the workflow, and says what it needs', async () => {
  const lab = await raymondLab({
    'definitions/x/workflow.yaml':
      'id: triage\nname: Triage\ninput: {mode: required, label: Ticket}\ndefault_budget: 2',
    'definitions/x/START.sh': END,
    'definitions/notes/README.md': 'No workflow.',
    'workflows/backup.zip': 'Nor is this.',
    'definitions/outer/START.md': allowing(['tag: call-workflow, target: ../inner, return: START']),
    'definitions/inner/START.md': allowing(['tag: await, next: START']),
    '.raymond/config.toml': '[raymond]\nbudget = 5\ntask_folder_pattern = "work/{{workflow_id}}-{{agent_id}}"',
  });
  expect(listDefinitions(lab.project).map(({ id, name }) => `${id} ${name}`)).toEqual([
    'inner inner',
    'outer outer',
    'triage Triage',
  ]);
  expect(await lab.result('triage')).toContain('requires an input (Ticket)');
  expect((await lab.record('triage', { input: 'x', config: { workflow_id: 'w' } })).output.budget_usd).toBe(2);
  expect(lab.calls.at(-2).input.agent.taskFolder).toBe(lab.path('work/w-main'));
  expect((await lab.record('triage', { input: 'x', budget: { usd: 0 } })).output.budget_usd).toBe(0);
  expect(await lab.result('outer', { config: { on_ask: 'reject' } })).toContain('asks a person');
  lab.write('.raymond/config.toml', '[raymond]\nbudget = "lots"');
  expect(await lab.result('triage', { input: 'x' })).toMatch(/config.toml is not valid. budget/);
});
