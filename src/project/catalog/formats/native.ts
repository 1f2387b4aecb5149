import { compilePlan } from '../../../formats/compile-plan.ts';
import { type DefinitionFile, readDefinition } from '../../../formats/read-definition.ts';
import type { Source } from '../../../formats/source/parse-source.ts';
import { traitsOf } from '../../../protocol/format-traits.ts';
import type { Project } from '../../folder/project.ts';
import { checkOnce } from './check-once.ts';
import type { CatalogEntry } from './format.ts';
import { surroundingsOf } from './surroundings.ts';

const alreadyRead = new WeakMap<Source, DefinitionFile>();

/** A definition with `steps` or `executor`, which is what a file is taken for when no other format knows it. */
export function openNative(project: Project, path: string, source: Source): CatalogEntry {
  const read = alreadyRead.get(source) ?? readDefinition(source);
  alreadyRead.set(source, read);
  const { id, format, definition, problems } = read;
  return {
    id,
    name: definition?.name || id,
    description: definition?.description ?? undefined,
    aliases: definition?.aliases ?? [],
    hidden: definition?.hidden ?? false,
    schedule: definition?.schedule ?? undefined,
    platform: definition?.platform || undefined,
    format,
    traits: traitsOf(format),
    file: path,
    definition: source.value ?? null,
    problems: [...problems],
    callable: read,
    compile: (purpose, catalog) =>
      (purpose === 'check' ? checkOnce : compilePlan)(read, surroundingsOf(project, purpose, catalog)),
  };
}
