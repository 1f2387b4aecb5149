import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { chooseName, matchNames } from '../../formats/flow/match-names.ts';
import { type OpenedFlow, openFlow, outlineOf } from '../../formats/flow/open-flow.ts';
import { cyclesOf, inIdOrder } from '../../formats/flow/routes.ts';
import { inReadingOrder, isError } from '../../formats/problem.ts';
import { parseSource } from '../../formats/source/parse-source.ts';
import { didYouMean, listed, quote } from '../../formats/wording.ts';
import { graphOf } from '../../plan/graph.ts';
import { type CatalogEntry, listDefinitions } from '../../project/catalog/catalog.ts';
import { flowFolder, flowFormat } from '../../project/catalog/formats/flow.ts';
import { isUrl } from '../../project/catalog/raymond/locate-workflow.ts';
import { readSource } from '../../project/catalog/read-source.ts';
import type { Project } from '../../project/folder/project.ts';
import { statOf } from '../../project/system/stat-of.ts';
import { explaining, PawlError } from '../../protocol/errors.ts';
import { FLOW_SUFFIX, type FlowDocument } from '../../protocol/flow.ts';
import { findEntry, lookUpDefinition } from '../definitions/definitions.ts';
import type { FlowCheck, FlowInfo } from './types.ts';

/** A name that every file system takes, and that no shell or path reads as something else. */
const FILE_NAME = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_. -]{0,59}$/u;

/** The project as it is with its Flows in `dir`, which is taken from the project's folder. */
export function withFlowDir(project: Project, dir: string | undefined): Project {
  return dir ? { ...project, flowDir: resolve(project.root, dir) } : project;
}

/** The project's Flows, sorted by name. If a folder of Flows was chosen, only those in it count. */
function flowEntries(project: Project): CatalogEntry[] {
  const { flowDir } = project;
  if (flowDir !== undefined && !statOf(flowDir)?.isDirectory()) {
    throw new PawlError('not-found', `There is no folder of Flows at ${flowDir}. Check the path, or create it.`);
  }
  const entries = flowDir === undefined ? listDefinitions(project) : (flowFormat.preferred?.(project) ?? []);
  return entries.filter(({ traits }) => traits.hasComponents).sort((a, b) => (a.id < b.id ? -1 : 1));
}

export const flowNames = (project: Project) => flowEntries(project).map(({ id }) => id);

export const listFlows = (project: Project) => flowEntries(project).map((entry) => describeFlow(project, entry));
export const matchFlows = (project: Project, text: string) => matchNames(flowNames(project), text);

export function describeFlow(project: Project, { id: name, file }: CatalogEntry): FlowInfo {
  const opened = openFlow(name, readSource(project, file), 'check');
  const { components } = opened;
  const { problems, cycles, broken } = findingsOf(opened);
  const dialogs = components.filter(({ type }) => type === 'dialog').length;
  return {
    name,
    file,
    document: { name, components },
    dialogs,
    logics: components.length - dialogs,
    outline: outlineOf(components),
    broken,
    problems: problems.map((problem) => ({ ...problem, file })),
    cycles,
  };
}

export function checkFlow(document: unknown): FlowCheck {
  const text = typeof document === 'string' ? document : JSON.stringify(document ?? null, null, 2);
  const opened = openFlow('draft', parseSource(`draft${FLOW_SUFFIX}`, text), 'check');
  return { ...findingsOf(opened), graph: opened.plan ? graphOf(opened.plan) : null };
}

function findingsOf({ components, problems }: OpenedFlow) {
  return { broken: problems.some(isError), problems: inReadingOrder(problems), cycles: cyclesOf(components) };
}

const isPath = (name: string) => /^\s*(\.\.?[/\\]|\S*[/\\]\S*\s*$)/.test(name);

/** A name is only ever compared with those of the files that are there. One that reads like a path is a mistake. */
export function refusePath(name: string): void {
  if (!isPath(name)) return;
  throw new PawlError(
    'usage',
    `${quote(name)} is a path, not the name of a Flow. Give the name, and its folder apart.`,
  );
}

/** The Flow of exactly this name. */
export function requireFlow(project: Project, name: string): CatalogEntry {
  refusePath(name);
  return flowEntries(project).find(({ id }) => id === name) ?? noSuchFlow(project, name);
}

/** The one Flow that a name or a sentence surely means. @throws PawlError `not-found`, which lists what it may mean. */
export function chooseFlow(project: Project, text: string): CatalogEntry {
  refusePath(text);
  const choice = chooseName(flowNames(project), text);
  if ('name' in choice) return requireFlow(project, choice.name);
  if (choice.candidates.length === 0) noSuchFlow(project, text);
  throw unsure(text, choice.candidates);
}

function unsure(text: string, candidates: string[]): PawlError {
  const meanings = listed(candidates.map(quote), 'or');
  return new PawlError(
    'not-found',
    `${quote(text)} may mean ${meanings}, so nothing was started. Give the whole name.`,
  );
}

/** The Flow that a name or a path stands for, as any command takes it. */
export function flowAt(project: Project, workflow: string): FlowInfo {
  const entry = findEntry(project, workflow);
  if (entry.traits.hasComponents) return describeFlow(project, entry);
  throw new PawlError('usage', `${quote(entry.id)} is not a Flow. \`pawl graph\` shows the routes of any workflow.`);
}

function noSuchFlow(project: Project, name: string): never {
  const names = flowNames(project);
  const others = names.length > 0 ? `The Flows are ${listed(names.map(quote), 'and')}.` : undefined;
  const next = didYouMean(name, names) ?? others ?? 'Create one with `pawl new NAME --format flow`.';
  throw new PawlError('not-found', `There is no Flow ${quote(name)} in ${project.flowDir ?? project.root}. ${next}`);
}

/** Where the Flow of this name is to be written. @throws PawlError if the name is unfit or taken. */
export function placeFlow(project: Project, name: string, overwrite = false) {
  const { flowDir } = project;
  const rivals = flowDir === undefined ? listDefinitions(project) : statOf(flowDir) ? flowEntries(project) : [];
  const taken = rivals.find(({ id, aliases }) => id === name || aliases.includes(name));
  if (taken && !(overwrite && taken.traits.hasComponents)) {
    throw new PawlError('refused', `${quote(name)} is already defined in ${taken.file}. Choose another name.`);
  }
  if (!taken && !FILE_NAME.test(name)) {
    const rule = 'Use up to 60 letters, digits, spaces, "-", "_" and ".", as in "feature-dev".';
    throw new PawlError('usage', `${quote(name)} cannot name a Flow. ${rule}`);
  }
  return { file: taken?.file ?? join(flowFolder(project), `${name}${FLOW_SUFFIX}`), taken: taken !== undefined };
}

/** A Flow that exists is written where it lies. */
export function saveFlow(project: Project, { name, components }: FlowDocument, overwrite = false) {
  const { file, taken } = placeFlow(project, name, overwrite);
  const text = `${JSON.stringify({ name, components: inIdOrder(components) }, null, 2)}\n`;
  explaining(`Cannot write ${file}`, () => {
    mkdirSync(dirname(file), { recursive: true });
    if (taken) writeFileAtomic.sync(file, text);
    else writeFileSync(file, text, { flag: 'wx' });
  });
  return { name, file };
}

/**
 * The Flow that `pawl run` is to start for a name; undefined if the name is another workflow's. Only a Flow is ever
 * started for a name that is not exact, and only if no workflow of any format might be meant instead.
 */
export function flowToRun(project: Project, name: string): FlowInfo | undefined {
  if (isUrl(name)) return undefined;
  const exact = lookUpDefinition(project, name);
  if (!(exact instanceof PawlError)) return exact.traits.hasComponents ? describeFlow(project, exact) : undefined;
  const flows = flowNames(project);
  if (isPath(name)) throw exact;
  const others = listDefinitions(project).flatMap(({ id, traits, hidden }) =>
    traits.hasComponents || hidden ? [] : id,
  );
  const choice = chooseName([...flows, ...others], name);
  if ('name' in choice && flows.includes(choice.name)) return describeFlow(project, requireFlow(project, choice.name));
  const candidates = 'name' in choice ? [] : choice.candidates;
  if (!candidates.some((candidate) => flows.includes(candidate))) throw exact;
  throw unsure(name, candidates);
}
