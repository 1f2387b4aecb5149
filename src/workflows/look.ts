import { condition, workflowInfo } from '@temporalio/workflow';
import { inboxOf } from '../plan/machine/inbox.ts';
import { machineForLook } from '../plan/machine/look-again.ts';
import type { LookRequest } from '../protocol/activity-types.ts';
import { INBOX_KINDS } from '../protocol/inbox-kinds.ts';
import { Driver } from './run/driver.ts';

/** Runs the proof or check of a step whose effect is unknown. It is no run, so no definition admits or records it. */
export async function look({ entry, setting, ...scene }: LookRequest): Promise<string | null> {
  const { workflowId: runId, firstExecutionRunId: chain } = workflowInfo();
  const { machine, once } = machineForLook(scene, entry, { runId, chain });
  let obstacle: string | undefined;
  // No inbox shows a look's items, so it ends where a run would wait for a person.
  const stuck = condition(() => inboxOf(machine).length > 0).then(() => {
    const [item] = inboxOf(machine);
    if (item?.kind === 'login') obstacle = `It could not look, as it needs a login: \`${item.command}\`.`;
    else if (item) obstacle = `It could not look, as it needs ${INBOX_KINDS[item.kind].waitsFor}.`;
  });
  const { plan, state } = machine;
  await new Driver({ plan, state, setting, browser: { turns: [], tickets: 0 }, cutOff: [] }, stuck).drive();
  return obstacle ?? once.finding ?? null;
}
