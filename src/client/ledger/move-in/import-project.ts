import { resolve } from 'node:path';
import type { Problem } from '../../../formats/problem.ts';
import { applyDefinitionChange } from '../../../plan/keepers/definition-transitions.ts';
import { changeDefinition, readDefinitionState } from '../../../project/temporal/definition-state.ts';
import type { PastRuns } from '../../../protocol/definition.ts';
import { withAbsoluteFile } from '../../definitions/definitions.ts';
import type { Session } from '../../session.ts';
import type { ImportOptions, ImportReport } from '../../types.ts';
import { importLedger, type LedgerExport } from '../ledger-file.ts';
import { checkEndpoint } from './check-endpoint.ts';
import { readLocoAgentProject } from './read-locoagent-project.ts';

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
      ({ key, at = now }) => ({ kind: 'dedup', store, key, state: 'done', changedAt: at }) as const,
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
