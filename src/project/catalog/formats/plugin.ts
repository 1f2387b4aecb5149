import { resolve } from 'node:path';
import type { Problem } from '../../../formats/problem.ts';
import { traitsOf } from '../../../protocol/format-traits.ts';
import type { Project } from '../../folder/project.ts';
import { loadPlugins } from '../plugins.ts';
import type { CatalogEntry, Format } from './format.ts';
import { openNative } from './native.ts';

/** The pipelines that plugins register, and an entry for each plugin that did not load, so that it is not missed. */
export const pluginFormat: Format = {
  open: () => undefined,
  discover(project) {
    const { pipelines, origins, problems } = loadPlugins(project);
    const entries = [...pipelines].map(([id, value]) => {
      const file = origins.get(`pipelines/${id}`) ?? '';
      const source = { file, value, problems: [], repeatedKeys: [], locate: () => ({ line: 1, column: 1 }) };
      return openNative(project, resolve(project.root, file), source);
    });
    return [...entries, ...problems.map((problem) => unloaded(project, problem))];
  },
};

function unloaded(project: Project, problem: Problem): CatalogEntry {
  return {
    id: problem.file,
    name: problem.file,
    aliases: [],
    hidden: problem.severity === 'warning',
    format: 'pipeline',
    traits: traitsOf('pipeline'),
    file: resolve(project.root, problem.file),
    definition: null,
    problems: [problem],
    compile: () => ({ problems: [] }),
  };
}
