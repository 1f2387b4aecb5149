import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Listener, ListenerChange, ListenersMemo } from '../../protocol/events.ts';
import { LEDGER_QUEUE, LISTENERS_TYPE } from '../../protocol/names.ts';
import { type Project, stateFolder } from '../folder/project.ts';
import { changeKeeper, describeIfExists, memoOf } from './keepers.ts';
import type { Temporal } from './temporal.ts';

/** Several projects may share the ledger's namespace. */
const workflowIdIn = ({ namespace }: Temporal) => `${LISTENERS_TYPE}/${namespace}`;

/** Reads without a worker. */
export async function readListeners(temporal: Temporal): Promise<Listener[]> {
  return memoOf<ListenersMemo>(await describeIfExists(temporal.ledger, workflowIdIn(temporal)))?.listeners ?? [];
}

/** The keeper lies with the ledger, whose queue is served on standby too, so that a copy's listeners can be removed. */
export function changeListener(temporal: Temporal, change: ListenerChange): Promise<void> {
  return changeKeeper<ListenersMemo, void>(
    {
      client: temporal.ledger,
      type: LISTENERS_TYPE,
      workflowId: workflowIdIn(temporal),
      taskQueue: LEDGER_QUEUE,
      seed: (memo = { listeners: [] }) => memo,
    },
    change,
  );
}

/** This machine's workers watch this file, so that they need not ask Temporal while nothing is applied. */
export const bellFile = ({ stateDir }: Project) => join(stateDir, 'listeners.bell');

export function ringBell(project: Project): void {
  stateFolder(project);
  writeFileSync(bellFile(project), new Date().toISOString());
}
