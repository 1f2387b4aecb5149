import { changeKey } from '../src/project/temporal/ledger.ts';
import type { KeyEntry } from '../src/protocol/ledger.ts';
import { projectWithDatabase } from './kept-database.ts';
import type { Lab } from './lab.ts';
import { sideBySide } from './measure.ts';
import type { BenchProject } from './project.ts';

export const STORE = 'seen';
export const oldKey = (index: number) => `old-${index}`;

export function doneKey(index: number): KeyEntry {
  const ref = { kind: 'dedup', store: STORE, key: oldKey(index) } as const;
  return { ref, state: 'done', receipt: null, at: Date.now(), generation: 0 };
}

/** A project, not yet started, that remembers `count` keys. */
export function projectWithKeys(lab: Lab, count: number): Promise<BenchProject> {
  return projectWithDatabase(lab, `${count}-keys`, async (project) => {
    const temporal = await project.connect();
    await sideBySide(count, 24, (index) => {
      const entry = doneKey(index);
      return changeKey(temporal, entry.ref, { kind: 'import', entry });
    });
  });
}
