import { writeFileSync } from 'node:fs';
import { abridge } from '../../plan/abridge.ts';
import { showEnvMarks } from '../../plan/env-refs.ts';
import type { Plan } from '../../plan/plan.ts';
import { type Mask, maskValue } from '../../project/folder/mask.ts';
import type { Project } from '../../project/folder/project.ts';
import { runStartFile } from '../../project/folder/run-files.ts';
import type { RunStart } from '../../protocol/run.ts';
import type { Value, ValueMap } from '../../protocol/value.ts';
import { writeForPeople } from '../run-log.ts';

const LONGEST_VALUE = 64_000;

/** Keeps what a run began with beside its journal. A run that was given nothing pays for no file. */
export function keepRunStart(project: Project, runId: string, plan: Plan, start: RunStart, mask: Mask): void {
  const { config, input, realm } = start;
  if (input === null && Object.keys(config).length === 0 && !realm) return;
  // A secret that was cut in two could no longer be masked.
  const shown = (value: Value) => showEnvMarks(abridge(maskValue(value, mask), LONGEST_VALUE).value, plan.env);
  const kept: RunStart = { config: shown(config) as ValueMap, input: shown(input), realm };
  writeForPeople(project, runId, () => writeFileSync(runStartFile(project, runId), JSON.stringify(kept)));
}
