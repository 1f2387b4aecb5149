import { applyEdits, type JSONPath, modify } from 'jsonc-parser';
import { parse as parseToml, stringify as toToml } from 'smol-toml';
import { parseSource } from '../../../formats/source/parse-source.ts';
import { isMap, type ValueMap } from '../../../protocol/value.ts';

/**
 * A settings file's text with pawl added, from its text as it is: empty if there is no file. Comments stay, and so
 * does an entry for pawl, which the user may have adjusted.
 *
 * @throws Error if the text cannot be understood.
 */
export type Merge = (text: string) => string;

const HOOK_TIMEOUT_SECONDS = 30;

/** Adds `<section>.pawl`. */
export const addJsonEntry =
  (section: string, entry: ValueMap): Merge =>
  (text) =>
    'pawl' in mapAt(readSettings(text), section) ? text : insert(text, [section, 'pawl'], entry);

/** Claude Code and Codex write hooks alike, and add what such a hook prints to the agent's context. */
export const addSessionHook =
  (command: string): Merge =>
  (text) => {
    const { SessionStart: groups = [] } = mapAt(readSettings(text), 'hooks');
    if (!Array.isArray(groups)) throw new Error('its "hooks.SessionStart" is not a list.');
    if (/\bpawl(\.js)?(\\"|')? summary\b/.test(JSON.stringify(groups))) return text;
    const group = { hooks: [{ type: 'command', command, timeout: HOOK_TIMEOUT_SECONDS }] };
    return insert(text, ['hooks', 'SessionStart', -1], group);
  };

export const addTomlServer =
  (server: ValueMap): Merge =>
  (text) => {
    const { mcp_servers: servers } = parseToml(text);
    if (typeof servers === 'object' && 'pawl' in servers) return text;
    const gap = text === '' ? '' : text.endsWith('\n') ? '\n' : '\n\n';
    const merged = `${text}${gap}[mcp_servers.pawl]\n${toToml(server).trimEnd()}\n`;
    try {
      parseToml(merged);
    } catch {
      throw new Error('its "mcp_servers" is written inline. Write each server as a [mcp_servers.NAME] table.');
    }
    return merged;
  };

function readSettings(text: string): ValueMap {
  if (text.trim() === '') return {};
  const { value, problems, repeatedKeys } = parseSource('settings.json', text);
  const error = [...problems, ...repeatedKeys].find(({ severity }) => severity === 'error');
  if (error) throw new Error(`line ${error.line}: ${error.message}`);
  if (!isMap(value)) throw new Error('it is not a JSON object.');
  return value;
}

function mapAt(settings: ValueMap, key: string): ValueMap {
  const { [key]: value = {} } = settings;
  if (!isMap(value)) throw new Error(`its "${key}" is not an object.`);
  return value;
}

function insert(written: string, path: JSONPath, value: ValueMap): string {
  const text = written.trim() === '' ? '{}\n' : written;
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: indent[0] === ' ', tabSize: indent.length };
  return applyEdits(text, modify(text, path, value, { formattingOptions }));
}
