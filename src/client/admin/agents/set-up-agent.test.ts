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
  for (const [folder, servers] of [
    ['.claude-plugin', '.mcp.json'],
    ['.codex-plugin', '.codex-mcp.json'],
  ]) {
    const manifest = JSON.parse(shipped(`${folder}/plugin.json`));
    expect(manifest).toMatchObject({ name: 'pawl', version, skills: './skills/', mcpServers: `./${servers}` });
    expect(files).toEqual(expect.arrayContaining([folder, 'skills', 'hooks', servers]));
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
    pawl: JSON.parse(shipped('.codex-mcp.json')).mcpServers.pawl,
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

test('Codex is told to pass on every setting of the manual', () => {
  const { setUp, read } = projectWith();
  setUp('codex');
  const pages = ['reference/server.md', 'how-to/ask-a-model.md'].map((page) => shipped(`docs/${page}`)).join('\n');
  const settings = [...pages.matchAll(/^\| `((?:PAWL|OPENAI)_\w+)`/gm)].map(([, name]) => name);
  expect(settings).toContain('PAWL_STATE_DIR');
  expect(parseToml(read('.codex/config.toml')).mcp_servers).toMatchObject({
    pawl: { env_vars: expect.arrayContaining([...settings, 'TEMPORAL_ADDRESS', 'TEMPORAL_NAMESPACE']) },
  });
});

test.each([1, 2])(
  'OpenCode %i gets the summary within its one system message, made once a session',
  async (version) => {
    const { path } = projectWith({ 'plugin.mjs': opencodePlugin(['sh', '-c', 'echo x >> calls; cat calls']) });
    const { default: plugin } = await import(path('plugin.mjs'));
    const location = { directory: path('.') };
    const hooks = version === 1 ? await plugin.server(location) : {};
    if (version === 2) await plugin.setup({ location, session: { hook: async (name, hook) => (hooks[name] = hook) } });
    const part = (text: string) => (version === 1 ? text : { type: 'text', text });
    for (const [sessionID, summary] of [
      ['a', 'x\n'],
      ['a', 'x\n'],
      ['b', 'x\nx\n'],
    ]) {
      const system = [part('Be brief.')];
      if (version === 1) await hooks['experimental.chat.system.transform']({ sessionID }, { system });
      else await hooks.context({ sessionID, system });
      expect(system).toEqual([part(`Be brief.\n\n${summary}`)]);
    }
    expect(plugin.id).toBe('pawl');
  },
);
