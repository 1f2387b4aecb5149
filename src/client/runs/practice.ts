import { practiceRealm, startPractice } from '../../project/supervisor/practice.ts';
import { listDefinitionIds, readDefinitionState } from '../../project/temporal/definition-state.ts';
import { PawlError } from '../../protocol/errors.ts';
import { shellCommand } from '../../protocol/shell-command.ts';
import { inBatches } from '../in-batches.ts';
import type { Session } from '../session.ts';

/** Brings the practice sites up, emptied if `fresh`. Yields the address of their index page, and their realm. */
export function preparePractice(session: Session, fresh = false): Promise<{ index?: string; realm: string }> {
  return session.use(async (temporal) => {
    if (fresh) {
      const memos = await inBatches(await listDefinitionIds(temporal), (id) => readDefinitionState(temporal, id));
      const open = memos.flatMap(({ running }) => running).find((run) => run.practice);
      if (open) {
        const stop = shellCommand('pawl', 'stop', open.runId);
        throw new PawlError('busy', `A practice run is still using the sites. Let it end, or run \`${stop}\`.`);
      }
    }
    const addresses = await startPractice(session.project);
    return { index: addresses.sites.index, realm: await practiceRealm(addresses, fresh) };
  });
}

export async function logInToPractice(session: Session): Promise<void> {
  const { sites } = await session.use(() => startPractice(session.project));
  await fetch(`${sites.index}/account/logged-in`, { method: 'POST' });
}
