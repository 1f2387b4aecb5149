import type { CatalogEntry } from '../../project/catalog/catalog.ts';
import { readDefinitionState } from '../../project/temporal/definition-state.ts';
import { PawlError } from '../../protocol/errors.ts';
import { lookUpDefinition } from '../definitions/definitions.ts';
import type { Session } from '../session.ts';
import type { Identified } from '../types.ts';
import { findRun, MAX_RUN_ID_BYTES } from './find-run.ts';

/** A workflow by id, alias or path. One that has run is still found by its id when its file is gone. */
export async function findWorkflow(session: Session, name: string): Promise<{ id: string; entry?: CatalogEntry }> {
  const entry = lookUpDefinition(session.project, name);
  if (!(entry instanceof PawlError)) return { id: entry.id, entry };
  if (Buffer.byteLength(name) > MAX_RUN_ID_BYTES / 2) throw entry;
  const memo = await session.look(async (temporal) => temporal && readDefinitionState(temporal, name));
  if (memo && (memo.running.length > 0 || memo.runCount > 0 || memo.stopped)) return { id: name };
  throw entry;
}

export async function identify(session: Session, name: string): Promise<Identified> {
  try {
    return { kind: 'workflow', id: (await findWorkflow(session, name)).id };
  } catch (error) {
    if (!(error instanceof PawlError && error.code === 'not-found')) throw error;
    const run = await session.look(async (temporal) => temporal && findRun(temporal, name));
    if (run) return { kind: 'run', id: run.type, runId: name };
    throw new PawlError('not-found', `${error.message} No run has that id either.`);
  }
}
