import { cpSync, existsSync, renameSync, rmSync } from 'node:fs';
import { changeKey } from '../src/project/ledger.ts';
import type { KeyEntry } from '../src/protocol/ledger.ts';
import type { Lab } from './lab.ts';
import { cached, versionOf } from './machine.ts';
import { sideBySide, timed } from './measure.ts';
import type { BenchProject } from './project.ts';
import { duration } from './report.ts';

export const STORE = 'seen';
export const oldKey = (index: number) => `old-${index}`;

/** A project, not yet started, that remembers `count` keys. Storing them is slow, so the database is kept. */
export async function projectWithKeys(lab: Lab, count: number): Promise<BenchProject> {
  const kept = cached(`${count}-keys-${versionOf('PAWL_TEMPORAL_BIN').replace(/[^\w.]+/g, '-')}`);
  if (!existsSync(kept)) await storeKeys(lab, count, kept);
  const project = lab.project();
  cpSync(kept, project.stateDir, { recursive: true });
  return project;
}

async function storeKeys(lab: Lab, count: number, folder: string): Promise<void> {
  lab.note(`Storing ${count} keys in ${folder}, for later runs too.`);
  const project = lab.project();
  // Fewer garbage collections make this server faster. It is not one that is measured.
  await project.pawl(['up'], { env: { GOGC: '800' } });
  const temporal = await project.connect();
  const ms = await timed(() =>
    sideBySide(count, 24, (index) => {
      const ref = { kind: 'dedup', store: STORE, key: oldKey(index) } as const;
      const entry: KeyEntry = { ref, state: 'done', receipt: null, at: Date.now(), generation: 0 };
      return changeKey(temporal, ref, { kind: 'import', entry });
    }),
  );
  lab.note(`Stored them in ${duration(ms)}.`);
  await project.pawl(['down']);

  const draft = `${folder}.new`;
  rmSync(draft, { recursive: true, force: true });
  const filter = (path: string) => path === project.stateDir || /temporal\.db(-wal)?$/.test(path);
  cpSync(project.stateDir, draft, { recursive: true, filter });
  renameSync(draft, folder);
}
