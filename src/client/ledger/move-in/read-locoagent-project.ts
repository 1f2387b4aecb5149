import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { type DoneItem, readDedupFile } from '../../../formats/locoagent/read-dedup-file.ts';
import { joinPastRuns, readStateFile } from '../../../formats/locoagent/read-state-file.ts';
import { formatProblem, isError, type Problem } from '../../../formats/problem.ts';
import { readSource } from '../../../project/catalog/read-source.ts';
import type { Project } from '../../../project/folder/project.ts';
import { statOf } from '../../../project/system/stat-of.ts';
import type { PastRuns } from '../../../protocol/definition.ts';
import { explaining, PawlError } from '../../../protocol/errors.ts';
import { LIMITS } from '../../../protocol/limits.ts';

const MAX_ERRORS_SHOWN = 10;

export interface LocoAgentProject {
  workflows: Map<string, PastRuns>;
  stores: { store: string; file: string; items: DoneItem[] }[];
  /** JSON files among the dedup files that are of some other kind. */
  ignored: string[];
  warnings: Problem[];
}

/** @throws PawlError `usage` if any file is corrupt. */
export function readLocoAgentProject(project: Project, root: string): LocoAgentProject {
  const folder = join(root, 'workflows');
  if (!statOf(folder)?.isDirectory()) {
    throw new PawlError('not-found', `${root} has no workflows/ folder. Name the LocoAgent project's own folder.`);
  }
  const found: LocoAgentProject = { workflows: new Map(), stores: [], ignored: [], warnings: [] };
  const problems: Problem[] = [];

  // pawl saves LocoAgent's file as a backup before it writes its own, so the file itself is the latest.
  const backups = namesIn(folder, /^state\.json\.bak\d*$/);
  for (const name of [...backups, ...namesIn(folder, /^state\.json$/)]) {
    const reading = readStateFile(readSource(project, join(folder, name), LIMITS.valueBytes));
    problems.push(...reading.problems);
    for (const [id, past] of reading.data ?? []) found.workflows.set(id, joinPastRuns(found.workflows.get(id), past));
  }

  for (const name of namesIn(join(folder, '.tmp'), /^[^.].*\.json$/i)) {
    const [file, store] = [join(folder, '.tmp', name), name.slice(0, -'.json'.length)];
    const reading = readDedupFile(readSource(project, file, LIMITS.valueBytes), store);
    if (!reading) found.ignored.push(file);
    else found.stores.push({ store, file, items: reading.data ?? [] });
    problems.push(...(reading?.problems.slice(0, MAX_ERRORS_SHOWN) ?? []));
  }

  const errors = problems.filter(isError).slice(0, MAX_ERRORS_SHOWN).map(formatProblem);
  if (errors.length === 0) return { ...found, warnings: problems };
  const advice = 'Nothing was imported. Mend what follows, or move the file away to do without it.';
  throw new PawlError('usage', [advice, ...errors].join('\n'));
}

function namesIn(folder: string, pattern: RegExp): string[] {
  if (!statOf(folder)) return [];
  const names = explaining(`Nothing was imported. Cannot read ${folder}`, () => readdirSync(folder));
  return names.filter((name) => pattern.test(name)).sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
}
