import { readdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Source } from '../../formats/source/parse-source.ts';
import type { Project } from '../folder/project.ts';
import { statOf } from '../system/stat-of.ts';
import { readSource } from './read-source.ts';
import { shippedProfiles } from './shipped.ts';

const EXTENSION = /\.ya?ml$/i;

/**
 * The profiles of the pipeline `id`, which `file` defines, by name. Those in `profiles/<id>/` come first, then the
 * shipped ones, then those in a plugin's own `profiles/`, and last the ones in `profiles/`, which all pipelines share.
 */
export function readProfiles(project: Project, id: string, file: string): Map<string, Source> {
  const shared = join(project.root, 'profiles');
  const inPackage = /^index\.m?[jt]s$/.test(basename(file)) ? [resolve(project.root, dirname(file), 'profiles')] : [];
  const found = [shared, ...inPackage, join(shippedProfiles(project), id), join(shared, id)].flatMap((folder) =>
    (statOf(folder)?.isDirectory() ? readdirSync(folder).sort() : [])
      .filter((name) => EXTENSION.test(name) && !name.startsWith('.'))
      .map((name) => [name.replace(EXTENSION, ''), readSource(project, join(folder, name))] as const),
  );
  return new Map(found);
}
