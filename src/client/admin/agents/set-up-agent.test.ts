import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { expect, test } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { stepContext } from '../../../../test/support/step-context.ts';
import { packageRoot } from '../../../project/folder/build.ts';
import { AGENT_PROGRAMS } from '../../../protocol/agent-programs.ts';
import { opencodePlugin } from './opencode-plugin.ts';
import { setUpAgent } from './set-up-agent.ts';

const shipped = (file: string) => readFileSync(join(packageRoot, file), 'utf8');

function projectWith(files: Record<string, string> = {}) {
  const { project } = stepContext();
  const path = (file: string) => join(project.root, file);
  for (const [file, text] of Object.entries(files)) {
    mkdirSync(dirname(path(file)), { recursive: true });
    writeFileSync(path(file), text);
  }
  symlinkSync(join(packageRoot, 'bin/pawl.js'), path('pawl'));
  return {
    path,
    read: (file: string) => readFileSync(path(file), 'utf8'),
    setUp: (agent, PATH = project.root) => setUpAgent(project, agent, { PATH }),
  };
}

test.each(AGENT_PROGRAMS)('%s is set up once, however pawl is found', (agent) => {
  const { setUp } = projectWith();
  expect(setUp(agent, '').map(({ action }) => action)).toEqual(Array(4).fill('created'));
  expect(setUp(agent).map(({ action }) => action)).toEqual(Array(4).fill('kept'));
});

test("a project gets what the plugin has, and the plugin's manifests fit the package", () => {
  const { setUp, read } = projectWith();
  setUp('claude');
  expect(JSON.parse(read('.mcp.json'))).toEqual(JSON.parse(shipped('.mcp.json')));
  expect(JSON.parse(read('.claude/settings.json'))).toEqual(JSON.parse(shipped('hooks/hooks.json')));
  for (const name of ['pawl', 'flow']) {
    const frontMatter = read(`.claude/skills/${name}/SKILL.md`).split('---')[1]!;
    expect(parseYaml(frontMatter)).toEqual({ name, description: expect.any(String) });
  }
  const { version, files } = JSON.parse(shipped('package.json'));
  for (const folder of ['.claude-plugin', '.codex-plugin']) {
    const manifest = JSON.parse(shipped(`${folder}/plugin.json`));
    expect(manifest).toMatchObject({ name: 'pawl', version, skills: './skills/', mcpServers: './.mcp.json' });
    expect(files).toEqual(expect.arrayContaining([folder, 'skills', 'hooks', '.mcp.json']));
  }
});

test('without pawl on PATH, the agent is given its path', () => {
  const { setUp, read } = projectWith();
  setUp('claude', '');
  const args = [join(packageRoot, 'bin/pawl.js'), 'mcp'];
  expect(JSON.parse(read('.mcp.json')).mcpServers.pawl).toEqual({ command: 'node', args });
});

test('nothing that was there is lost: entries, comments, edits, links and modes', () => {
  const theirs = { matcher: 'startup', hooks: [{ type: 'command', command: 'git status' }] };
  const own = {
    '.mcp.json': '{"mcpServers": {"pawl": {"command": "pawl", "args": ["mcp", "--allow-approve"]}}}',
    '.claude/skills/flow/SKILL.md': 'my own',
  };
  const toml = '# mine\nmodel = "x"\n[mcp_servers.db]\ncommand = "db"';
  const { setUp, read, path } = projectWith({
    ...own,
    'shared.json': JSON.stringify({ model: 'x', hooks: { SessionStart: [theirs], Stop: [theirs] } }),
    '.codex/config.toml': toml,
    'opencode.jsonc': '{\n\t// mine\n\t"mcp": { "db": { "type": "local" }, },\n}\n',
  });
  chmodSync(path('shared.json'), 0o600);
  symlinkSync(path('shared.json'), path('.claude/settings.json'));
  for (const agent of AGENT_PROGRAMS) setUp(agent);

  for (const [file, text] of Object.entries(own)) expect(read(file)).toBe(text);
  const added = { hooks: [expect.objectContaining({ command: 'pawl summary' })] };
  expect(JSON.parse(read('shared.json'))).toEqual({
    model: 'x',
    hooks: { SessionStart: [theirs, added], Stop: [theirs] },
  });
  expect(lstatSync(path('.claude/settings.json')).isSymbolicLink()).toBe(true);
  expect(statSync(path('shared.json')).mode & 0o777).toBe(0o600);
  expect(read('.codex/config.toml')).toContain(toml);
  expect(parseToml(read('.codex/config.toml')).mcp_servers).toEqual({
    db: { command: 'db' },
    pawl: { command: 'pawl', args: ['mcp'] },
  });
  expect(read('opencode.jsonc')).toContain('\t// mine\n');
  expect(parseJsonc(read('opencode.jsonc')).mcp).toEqual({
    db: { type: 'local' },
    pawl: { type: 'local', command: ['pawl', 'mcp'] },
  });
});

test.each([
  ['claude', '.claude/settings.json', '{"hooks": ', 'line 1'],
  ['claude', '.claude/settings.json', '{"hooks": []}', '"hooks" is not an object'],
  ['codex', '.codex/config.toml', 'mcp_servers = { db = { command = "db" } }', 'written inline'],
  ['codex', '.codex/config.toml', 'model = ', 'config.toml'],
])('%s: %s with %s is refused, and nothing is written', (agent, file, text, cause) => {
  const { setUp, read, path } = projectWith({ [file]: text });
  expect(() => setUp(agent)).toThrow(cause);
  expect(read(file)).toBe(text);
  expect(['.mcp.json', '.codex/hooks.json'].map(path).filter(existsSync)).toEqual([]);
});

test("OpenCode's plugin adds the summary to each request, and makes it once a session", async () => {
  const { path } = projectWith({ 'plugin.mjs': opencodePlugin(['sh', '-c', 'echo x >> calls; cat calls']) });
  const hooks = await (await import(path('plugin.mjs'))).PawlSummary({ directory: path('.') });
  const system = [];
  for (const sessionID of ['a', 'a', 'b']) await hooks['experimental.chat.system.transform']({ sessionID }, { system });
  expect(system).toEqual(['x\n', 'x\n', 'x\nx\n']);
});
