import { existsSync, mkdirSync, readdirSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { packageRoot } from '../../../project/folder/build.ts';
import type { Project } from '../../../project/folder/project.ts';
import { findOnPath } from '../../../project/system/find-program.ts';
import { readText } from '../../../project/system/read-text.ts';
import type { AgentProgram } from '../../../protocol/agent-programs.ts';
import { messageOf, PawlError } from '../../../protocol/errors.ts';
import { shellCommand } from '../../../protocol/shell-command.ts';
import type { InitFile } from '../init-project.ts';
import { addJsonEntry, addSessionHook, addTomlServer, type Merge } from './merge-settings.ts';
import { opencodePlugin } from './opencode-plugin.ts';

type Argv = [command: string, ...args: string[]];
/** The settings files to change, by their path in the project. */
type Merges = Record<string, Merge>;

const FILES: Record<AgentProgram, (pawl: Argv, root: string) => Merges> = {
  claude: ([command, ...args]) => ({
    '.mcp.json': addJsonEntry('mcpServers', { command, args: [...args, 'mcp'] }),
    '.claude/settings.json': addSessionHook(shellCommand(command, ...args, 'summary')),
    ...skillsIn('.claude/skills'),
  }),
  codex: ([command, ...args]) => ({
    '.codex/config.toml': addTomlServer({ command, args: [...args, 'mcp'], env_vars: settingsForCodex() }),
    '.codex/hooks.json': addSessionHook(shellCommand(command, ...args, 'summary')),
    ...skillsIn('.agents/skills'),
  }),
  opencode: (pawl, root) => ({
    [existsSync(join(root, 'opencode.jsonc')) ? 'opencode.jsonc' : 'opencode.json']: addJsonEntry('mcp', {
      type: 'local',
      command: [...pawl, 'mcp'],
    }),
    '.opencode/plugins/pawl.js': (text) => text || opencodePlugin([...pawl, 'summary']),
    ...skillsIn('.opencode/skills'),
  }),
};

/**
 * Gives an agent program the MCP server, the skills and the summary at the start of a session. It only ever adds.
 *
 * @throws PawlError, with nothing written, if one of the agent's files cannot be understood.
 */
export function setUpAgent({ root }: Project, agent: AgentProgram, env = process.env): InitFile[] {
  const changes = Object.entries(FILES[agent](pawlCommand(env), root)).map(([file, merge]) => {
    const path = join(root, file);
    try {
      const before = existsSync(path) ? readText(path) : undefined;
      return { file, path, before, after: merge(before ?? '') };
    } catch (cause) {
      const hint = `None of the agent's files was changed. Put that right and run \`pawl init --agent ${agent}\` again.`;
      throw new PawlError('environment', `Cannot add to ${path}: ${messageOf(cause)}\n${hint}`, { cause });
    }
  });
  return changes.map(({ file, path, before, after }) => {
    if (after === before) return { file, action: 'kept' };
    mkdirSync(dirname(path), { recursive: true });
    writeFileAtomic.sync(path, after);
    return { file, action: before === undefined ? 'created' : 'extended' };
  });
}

/** The command that starts pawl. It is plain `pawl`, which suits a shared repository, if that leads to this program. */
function pawlCommand(env: NodeJS.ProcessEnv): Argv {
  const own = realpathSync(join(packageRoot, 'bin/pawl.js'));
  const found = findOnPath('pawl', env);
  // npm and npx put node_modules/.bin on the PATH of their own children only.
  const isLasting = found && !found.includes('/node_modules/.bin/') && realpathSync(found) === own;
  return isLasting ? ['pawl'] : ['node', own];
}

/** Codex gives a server little but HOME and PATH. Without pawl's settings, that would use another ledger than the shell. */
function settingsForCodex(): string[] {
  return JSON.parse(readText(join(packageRoot, '.codex-mcp.json'))).mcpServers.pawl.env_vars;
}

function skillsIn(folder: string): Merges {
  const shipped = join(packageRoot, 'skills');
  const copy =
    (name: string): Merge =>
    (text) =>
      text || readText(join(shipped, name, 'SKILL.md'));
  return Object.fromEntries(readdirSync(shipped).map((name) => [`${folder}/${name}/SKILL.md`, copy(name)]));
}
