import { dirname, join, resolve } from 'node:path';
import { replaceEnvMarks } from '../../plan/env-refs.ts';
import { pluginFiles, sourcesOf } from '../../project/catalog/plugins/plugin-files.ts';
import { withDotEnv } from '../../project/folder/dot-env.ts';
import type { Project } from '../../project/folder/project.ts';
import { isIdentity, isOfSession, isProxy } from '../../project/folder/variable-kinds.ts';
import { findOnPath } from '../../project/system/find-program.ts';
import { readAnyText } from '../../project/system/read-text.ts';
import { statOf } from '../../project/system/stat-of.ts';
import type { StepRequest } from '../../protocol/activity-types.ts';
import { isMap, mapStrings, type Value } from '../../protocol/value.ts';

const MAX_FILES = 200;
const MAX_FILE_BYTES = 2 ** 20;
const MAX_PATHS_TRIED = 20_000;
const PATH_LIKE = /[\p{L}\p{N}_@.-]*[./][\p{L}\p{N}_@./-]+/gu;
const IMPORT_ENDINGS = ['', '.ts', '.js', '/index.ts', '/index.js'];
/** An agent's built-in tools that start no program. */
const PLAIN_TOOLS = ['read', 'write', 'list', 'search', 'fetch', 'browser', 'submit_report'];

interface Place {
  project: Project;
  cwd: string;
  env: Record<string, string>;
}

/** The variables that the step's input refers to as `${NAME}`. */
export function variablesReferredTo({ input, env }: StepRequest): string[] {
  const names: string[] = [];
  replaceEnvMarks(input, env, ({ name }) => {
    names.push(name);
    return '';
  });
  return names;
}

/** Those of `names` that the step may read, so that it must not run without them. */
export function variablesRead(request: StepRequest, names: string[], place: Place): string[] {
  // A secret that is not at hand could not be masked. A notice goes out all the same, as it may tell of this very wait.
  const named = [...variablesReferredTo(request), ...(request.shielded ? [] : request.secrets)];
  const unnamed = names.filter((name) => !isOfSession(name));
  const reads = unnamed.length > 0 && request.run.realm === undefined ? readerOf(request, place) : undefined;
  return names.filter((name) => named.includes(name) || (unnamed.includes(name) && reads?.(name)));
}

type Reader = (name: string) => boolean;

const ofModel: Reader = (name) => name.startsWith('OPENAI_') || isProxy(name);

function readerOf({ activity, input: given }: StepRequest, place: Place): Reader | undefined {
  const input = isMap(given) ? given : {};
  const { project, cwd, env } = place;
  const plugins = () => [...sourcesOf(pluginFiles(project)).values()];
  const folder = resolve(cwd, typeof input.cwd === 'string' ? input.cwd : '.');
  const program = (from: string, ...more: string[]) =>
    ofProgram(project, withFilesNamed([...textsIn(input), ...more], from));

  switch (activity) {
    case 'read':
    case 'write':
    case 'browser':
      return undefined;
    case 'http':
      return isProxy;
    case 'llm':
      return ofModel;
    case 'agent':
      return either(ofModel, mentionedIn(plugins()));
    case 'tool':
      if (isMap(input.call) && PLAIN_TOOLS.includes(String(input.call.name))) return isProxy;
      return program(cwd, ...plugins());
    case 'claude':
      return either((name) => /^(ANTHROPIC|CLAUDE)_/.test(name), program(folder));
    case 'pipeline':
      if (input.op === 'function') return program(cwd, ...plugins());
      // A profile refers to variables in its own way, and the run's state around it is no code.
      return mentionedIn([...(JSON.stringify(input).match(/\$\{?\w+/g) ?? []), ...plugins()]);
    case 'raymond': {
      if (input.operation !== 'script' || !isMap(input.agent)) return undefined;
      const { scope, state, cwd: from } = input.agent;
      return program(String(from), join(String(scope), String(state)));
    }
    case 'executor':
      return program(join(project.root, 'workflows'));
    case 'use':
      return program(cwd, ...plugins());
    case 'shell':
      return program(folder);
    case 'exec':
      return program(folder, (Array.isArray(input.argv) && findOnPath(String(input.argv[0]), env)) || '');
  }
}

/** What a program reads cannot be known, so this takes all that its text mentions, and all that looks as if it matters. */
function ofProgram(project: Project, texts: string[]): Reader {
  const settings = withDotEnv(project, {});
  return either(isIdentity, isProxy, (name) => Object.hasOwn(settings, name), mentionedIn(texts));
}

const either =
  (...readers: Reader[]): Reader =>
  (name) =>
    readers.some((reads) => reads(name));

function mentionedIn(texts: string[]): Reader {
  const words = new Set(texts.flatMap((text) => text.match(/\w+/g) ?? []));
  return (name) => words.has(name);
}

function textsIn(value: Value): string[] {
  const texts: string[] = [];
  mapStrings(value, (text) => {
    texts.push(text);
    return text;
  });
  return texts;
}

/** Adds the text of each file that they name, such as a script, and of those that it names in turn. */
function withFilesNamed(texts: string[], cwd: string): string[] {
  const sources = texts.map((text) => ({ text, folder: cwd }));
  const tried = new Set<string>();
  for (const { text, folder } of sources) {
    for (const path of pathsIn(text, [folder, cwd])) {
      if (sources.length >= texts.length + MAX_FILES || tried.size >= MAX_PATHS_TRIED) break;
      const source = tried.has(path) ? undefined : sourceAt(path);
      tried.add(path);
      if (source) sources.push({ text: source, folder: dirname(path) });
    }
  }
  return sources.map(({ text }) => text);
}

function* pathsIn(text: string, folders: string[]): Generator<string> {
  const names = new Set([...(text.includes('\n') ? [] : [text]), ...(text.match(PATH_LIKE) ?? [])]);
  for (const name of names) {
    const stems = name.startsWith('.') ? IMPORT_ENDINGS.map((ending) => name.replace(/\.js$/, '') + ending) : [];
    // `$(dirname "$0")/lib.sh` leaves a path that only looks absolute.
    for (const each of [name, `./${name}`, ...stems]) yield* folders.map((folder) => resolve(folder, each));
  }
}

/** Undefined for anything but a readable file of text. Those of `/proc` have no size. */
function sourceAt(path: string): string | undefined {
  const stats = statOf(path);
  if (!stats?.isFile() || stats.size === 0 || stats.size > MAX_FILE_BYTES) return undefined;
  try {
    const text = readAnyText(path);
    return text.includes('\0') ? undefined : text;
  } catch {
    return undefined;
  }
}
