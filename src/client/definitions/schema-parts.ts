import { join } from 'node:path';
import { didYouMean } from '../../formats/wording.ts';
import { packageRoot } from '../../project/folder/build.ts';
import { readText } from '../../project/system/read-text.ts';
import { PawlError } from '../../protocol/errors.ts';

/* The JSON Schema of a definition is too large to read whole, so it is given out in parts. */

interface Schema {
  description?: string;
  properties?: Record<string, Schema>;
  anyOf?: Schema[];
}

const SCHEMA_FILE = join(packageRoot, 'schema/definition.schema.json');
const UNIONS = ['step', 'action'];

/** The pages under docs/ that a model needs in order to write a definition. */
export const MANUAL = [
  ...['definitions', 'expressions', 'data', 'side-effects', 'events', 'browser'].map((page) => `reference/${page}`),
  ...['avoid-duplicates', 'ask-for-approval', 'automate-a-website'].map((page) => `how-to/${page}`),
];

/** Each part's name with a line about it. */
export function schemaOutline(): object {
  const parts = readParts();
  const lines = [...parts].map(([name, { properties = {} }]) => {
    const kind = name.split('.')[1];
    return [name, (kind && properties[kind]?.description) || `Keys: ${Object.keys(properties).join(', ')}`];
  });
  return {
    example: { id: 'greet', config: { who: 'world' }, steps: [{ id: 'say', exec: ['echo', '{{ config.who }}'] }] },
    parts: Object.fromEntries(lines),
    schemaFile: SCHEMA_FILE,
    manual: MANUAL.map((page) => join(packageRoot, `docs/${page}.md`)),
  };
}

/** @throws PawlError `not-found`. */
export function schemaPart(name: string): object {
  const parts = readParts();
  const part = parts.get(name) ?? parts.get(`step.${name}`) ?? parts.get(`action.${name}`);
  if (part) return part;
  const hint = didYouMean(name, [...parts.keys()]) ?? `The parts are ${[...parts.keys()].join(', ')}.`;
  throw new PawlError('not-found', `The schema has no part "${name}". ${hint}`);
}

function readParts(): Map<string, Schema> {
  const { definitions } = JSON.parse(readText(SCHEMA_FILE)) as { definitions: Record<string, Schema> };
  // A step's or an action's first key is its kind.
  const membersOf = (union: string, { anyOf = [] }: Schema) =>
    anyOf.map((member) => [`${union}.${Object.keys(member.properties ?? {})[0]}`, member] as const);
  return new Map(
    Object.entries(definitions).flatMap(([name, schema]) =>
      UNIONS.includes(name) ? membersOf(name, schema) : [[name, schema] as const],
    ),
  );
}
