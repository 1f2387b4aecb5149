import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { openFlow, outlineOf } from '../../../formats/flow/open-flow.ts';
import type { Source } from '../../../formats/source/parse-source.ts';
import { clip } from '../../../protocol/clip.ts';
import { orUndefined } from '../../../protocol/errors.ts';
import { FLOW_SUFFIX } from '../../../protocol/flow.ts';
import { traitsOf } from '../../../protocol/format-traits.ts';
import type { Project } from '../../folder/project.ts';
import { statOf } from '../../system/stat-of.ts';
import { readSource } from '../read-source.ts';
import type { CatalogEntry, Format } from './format.ts';

const LONGEST_DESCRIPTION = 160;

export const flowFormat: Format = {
  open: ({ path, source }) => (source && isFlowFile(path) ? entryOf(path, source) : undefined),
  discover: (project) =>
    project.flowDir === undefined && statOf(flowFolder(project))?.isDirectory()
      ? flowsIn(project, flowFolder(project))
      : [],
  preferred: (project) => (project.flowDir === undefined ? [] : flowsIn(project, project.flowDir)),
};

/** Where new Flows go. */
export const flowFolder = ({ root, flowDir }: Project) => flowDir ?? join(root, 'Flow');

/** The suffix may be in upper or lower case, as some file systems do not keep case. */
const isFlowFile = (path: string) => path.toLowerCase().endsWith(FLOW_SUFFIX.toLowerCase());

function flowsIn(project: Project, folder: string): CatalogEntry[] {
  const open = (path: string) => entryOf(path, readSource(project, path));
  const names = orUndefined(() => readdirSync(folder).filter((name) => isFlowFile(name) && !name.startsWith('.')));
  // A folder that cannot be read is listed as one broken Flow, and hides no other workflow.
  return names?.sort().map((name) => open(join(folder, name))) ?? [open(folder)];
}

function entryOf(file: string, source: Source): CatalogEntry {
  const id = isFlowFile(file) ? basename(file).slice(0, -FLOW_SUFFIX.length) : basename(file);
  return {
    id,
    name: id,
    description: describe(openFlow(id, source, 'run').components),
    aliases: [],
    hidden: false,
    format: 'flow',
    traits: traitsOf('flow'),
    file,
    definition: source.value ?? null,
    problems: [],
    compile: (purpose) => openFlow(id, source, purpose),
  };
}

function describe(components: Parameters<typeof outlineOf>[0]): string | undefined {
  const dialogs = components.filter(({ type }) => type === 'dialog').length;
  const text = `${dialogs} dialog, ${components.length - dialogs} logic: ${outlineOf(components)}`;
  return components.length > 0 ? clip(text, LONGEST_DESCRIPTION) : undefined;
}
