import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type DoneItem, joinPastRuns, readDedupFile, readStateFile } from '../../formats/locoagent/read-data.ts';
import { formatProblem, isError, type Problem } from '../../formats/problem.ts';
import { applyDefinitionChange } from '../../plan/keepers/definition-transitions.ts';
import { readSource } from '../../project/catalog/read-source.ts';
import { readDotEnv, withDotEnv } from '../../project/folder/dot-env.ts';
import type { Project } from '../../project/folder/project.ts';
import { statOf } from '../../project/system/stat-of.ts';
import { changeDefinition, readDefinitionState } from '../../project/temporal/definition-state.ts';
import type { PastRuns } from '../../protocol/definition.ts';
import { explaining, PawlError } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { withAbsoluteFile } from '../definitions/definitions.ts';
import type { Session } from '../session.ts';
import type { ImportOptions, ImportReport } from '../types.ts';
import { importLedger, type LedgerExport } from './ledger-file.ts';

export interface ProjectImport {
  /** One for each dedup file. */
  stores: ({ store: string; file: string } & ImportReport)[];
  /** `runs` counts those that were new. With `stopped`, the workflow was stopped in LocoAgent and now is here too. */
  workflows: { id: string; runs: number; stopped: boolean }[];
  /** JSON files in `workflows/.tmp/` that are no dedup files. */
  ignored: string[];
  warnings: Problem[];
}

export async function importProject(session: Session, folder: string, options: ImportOptions): Promise<ProjectImport> {
  const { stores, workflows, ignored, warnings } = readLocoAgentProject(session.project, resolve(folder));
  const report: ProjectImport = {
    stores: [],
    workflows: [],
    ignored,
    warnings: [...warnings, ...checkEndpoint(session.project, resolve(folder))].map((each) =>
      withAbsoluteFile(session.project, each),
    ),
  };
  const total = stores.reduce((sum, { items }) => sum + items.length, 0);
  const now = new Date().toISOString();
  let before = 0;
  for (const { store, file, items } of stores) {
    const keys = items.map(
      ({ key, at = now }) => ({ kind: 'dedup', store, key, state: 'done', changedAt: at, isExact: true }) as const,
    );
    const counts = await importLedger(session, { version: 1, keys } satisfies LedgerExport, {
      onProgress: ({ done }) => options.onProgress?.({ done: before + done, total }),
    });
    report.stores.push({ store, file, ...counts });
    before += items.length;
  }
  for (const [id, past] of workflows) {
    if (past.runCount > 0 || past.stopped) report.workflows.push(await importRuns(session, id, past));
  }
  return report;
}

function importRuns(session: Session, id: string, past: PastRuns) {
  return session.use(async (temporal) => {
    const change = { kind: 'import', ...past } as const;
    const before = await readDefinitionState(temporal, id);
    const after = applyDefinitionChange(before, change);
    if (after !== before) await changeDefinition(temporal, id, change);
    return { id, runs: after.runCount - before.runCount, stopped: after.stopped && !before.stopped };
  });
}

const MAX_ERRORS_SHOWN = 10;

export interface LocoAgentProject {
  workflows: Map<string, PastRuns>;
  stores: { store: string; file: string; items: DoneItem[] }[];
  /** JSON files among the dedup files that are of some other kind. */
  ignored: string[];
  warnings: Problem[];
}

/** @throws PawlError `usage` if any file is corrupt. */
function readLocoAgentProject(project: Project, root: string): LocoAgentProject {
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

/** A `.env` that names no endpoint means DeepSeek to LocoAgent's automations, and OpenAI to pawl. */
function checkEndpoint(project: Project, root: string): Problem[] {
  const old = { ...project, root };
  const [theirs, ours] = [withDotEnv(old, {}), withDotEnv(project, {})];
  if (!theirs.OPENAI_API_KEY?.trim() || ours.OPENAI_BASE_URL?.trim()) return [];
  const baseUrl = theirs.OPENAI_BASE_URL?.trim();
  const settings = baseUrl
    ? 'the OPENAI_BASE_URL of that file'
    : `OPENAI_BASE_URL=https://api.deepseek.com${theirs.OPENAI_MODEL?.trim() ? '' : ' and OPENAI_MODEL=deepseek-v4-flash'}`;
  const line = (readDotEnv(old) ?? '')
    .split('\n')
    .findLastIndex((text) => /^\s*(export\s+)?OPENAI_API_KEY\b/.test(text));
  return [
    {
      severity: 'warning',
      file: join(root, '.env'),
      line: Math.max(line, 0) + 1,
      column: 1,
      message: `LocoAgent sent this key to ${baseUrl ? 'the endpoint named here' : 'DeepSeek'}, but pawl's default is OpenAI.`,
      hint: `To use the key with pawl, put ${settings} in ${join(project.root, '.env')}.`,
    },
  ];
}
