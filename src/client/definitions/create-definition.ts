import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'yaml';
import { listDefinitions } from '../../project/catalog/catalog.ts';
import type { Project } from '../../project/folder/project.ts';
import { messageOf, PawlError } from '../../protocol/errors.ts';

/** A new id has fewer characters to choose from than ids in general, since it also becomes a file name. */
const NEW_ID = /^[a-z0-9][\w-]{0,99}$/i;

const template = (id: string) => `# Run it with \`pawl run ${id}\`, and check it with \`pawl validate ${id}\`.
id: "${id}"
description: Say hello.

# Defaults. Override one with \`--set who=you\`, or for good in config/${id}.json.
config:
  who: world

# Steps run in order. {{ }} holds an expression, and steps.<id> is a finished step's value.
steps:
  - id: greet
    exec: [echo, "Hello, {{ config.who }}!"]
    readOnly: true # It changes nothing, so it may run again after a crash.

  # No crash repeats a step with a side effect. With a \`proof\`, pawl looks at that page to see what became of it.
  # - id: ok
  #   approve: { text: "{{ steps.greet.stdout }}" }
  # - http: { method: POST, url: "https://example.com/posts", json: { text: "{{ steps.ok.text }}" } }
  #   once: { proof: "https://example.com/my-posts" }

# The run's output.
result:
  greeting: "{{ steps.greet.stdout }}"
`;

export function checkNewId(id: string): void {
  if (!NEW_ID.test(id)) {
    throw new PawlError('usage', `"${id}" cannot be an id. Use letters, digits, "-" and "_", as in "daily-digest".`);
  }
}

/** @throws PawlError if the id cannot be a new definition's. */
export function newDefinitionFile(project: Project, id: string, format: 'yaml' | 'json'): string {
  checkNewId(id);
  const file = join(project.root, 'definitions', `${id}.${format}`);
  const taken = listDefinitions(project).find((entry) => entry.id === id || entry.aliases.includes(id));
  if (taken) throw new PawlError('refused', `"${id}" is already defined in ${taken.file}. Choose another id.`);
  if (existsSync(file)) throw existsAlready(file);
  return file;
}

const existsAlready = (file: string) =>
  new PawlError('refused', `${file} already exists, and was left as it is. Choose another id.`);

export function createDefinition(project: Project, id: string, format: 'yaml' | 'json'): { id: string; file: string } {
  const file = newDefinitionFile(project, id, format);
  createDefinitionFile(file, format === 'yaml' ? template(id) : `${JSON.stringify(parse(template(id)), null, 2)}\n`);
  return { id, file };
}

/** Never writes over a file. */
export function createDefinitionFile(file: string, text: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: 'wx' });
  } catch (cause) {
    const { code, syscall } = cause as NodeJS.ErrnoException;
    if (code === 'EEXIST' && syscall === 'open') throw existsAlready(file);
    throw new PawlError('environment', `Cannot write ${file}: ${messageOf(cause)}`, { cause });
  }
}
