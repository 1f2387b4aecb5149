import { dirname, resolve } from 'node:path';
import { replaceEnvMarks } from '../../plan/env-refs.ts';
import { pluginFiles, sourcesOf } from '../../project/catalog/plugins/plugin-files.ts';
import { withDotEnv } from '../../project/folder/dot-env.ts';
import type { Project } from '../../project/folder/project.ts';
import { isIdentity, isOfSession, isProxy } from '../../project/folder/variable-kinds.ts';
import { readAnyText } from '../../project/system/read-text.ts';
import { statOf } from '../../project/system/stat-of.ts';
import type { StepRequest } from '../../protocol/activity-types.ts';
import { isMap, mapStrings, type Value, type ValueMap } from '../../protocol/value.ts';

const MAX_FILES = 200;
const MAX_FILE_BYTES = 2 ** 20;
const MAX_PATHS_TRIED = 20_000;
const PATH_LIKE = /[\p{L}\p{N}_@.-]*[./][\p{L}\p{N}_@./-]+/gu;
const IMPORT_ENDINGS = ['', '.ts', '.js', '/index.ts', '/index.js'];

/** Tells whether a step may read the environment variable of this name. */
export type MayRead = (name: string) => boolean;

interface Surroundings {
  project: Project;
  cwd: string;
  env: Record<string, string>;
}

/** Leads a kind of step to the code that it would run, in which variables are looked for. */
export interface StepCode extends Surroundings {
  /** The step's own `cwd`, resolved against the run's. */
  folder: string;
  /** The source text of the project's plugins. */
  plugins(): string[];
  /** Tests for what a program may read, going by the step's input, the `more` texts, and the files that these name. */
  program(folder: string, ...more: string[]): MayRead[];
}

/** The variables that the step's input refers to as `${NAME}`. */
export function variablesReferredTo({ input, once, env }: StepRequest): string[] {
  const names: string[] = [];
  replaceEnvMarks([input, once?.proof ?? null], env, ({ name }) => {
    names.push(name);
    return '';
  });
  return names;
}

/** Picks those of `names` that the step may read, and so must not run without. `ofKind` is its kind's `variables`. */
export function variablesRead(
  request: StepRequest,
  names: string[],
  around: Surroundings,
  ofKind: (input: ValueMap, code: StepCode) => MayRead[],
): string[] {
  // A secret whose value is lost could not be masked. A check or a notice runs all the same: it may report that loss.
  const named = [...variablesReferredTo(request), ...(request.shielded ? [] : request.secrets)];
  const unnamed = names.filter((name) => !isOfSession(name));
  const input = isMap(request.input) ? request.input : {};
  const tests = unnamed.length > 0 && request.run.realm === undefined ? ofKind(input, codeOf(input, around)) : [];
  return names.filter((name) => named.includes(name) || (unnamed.includes(name) && tests.some((test) => test(name))));
}

const codeOf = (input: ValueMap, around: Surroundings): StepCode => ({
  ...around,
  folder: resolve(around.cwd, typeof input.cwd === 'string' ? input.cwd : '.'),
  plugins: () => [...sourcesOf(pluginFiles(around.project)).values()],
  // What a program reads cannot be known, so this takes each name that it mentions or that seems to matter.
  program(folder, ...more) {
    const settings = withDotEnv(around.project, {});
    const texts = withFilesNamed([...textsIn(input), ...more], folder);
    return [isIdentity, isProxy, (name) => Object.hasOwn(settings, name), mentionedIn(texts)];
  },
});

export function mentionedIn(texts: string[]): MayRead {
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

/** Adds to `texts` the text of each file that they name, such as a script, and of the files that those name in turn. */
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

/** Undefined for anything but a readable file of text. The files of `/proc` report a size of 0, and are skipped. */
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
