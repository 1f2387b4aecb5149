import { rewriteTargets } from '../../project/catalog/repairs/held-target.ts';
import { keepRepair, type RepairItem } from '../../project/catalog/repairs/repair-records.ts';
import type { Project } from '../../project/folder/project.ts';
import { PawlError } from '../../protocol/errors.ts';
import type { Answer } from '../../protocol/inbox-kinds.ts';

/** The client's part in settling a repair. It comes ahead of the run's, so that no run goes on with an unsaved target. */
export function settleRepair(project: Project, item: RepairItem, answer: Answer): void {
  if (answer.kind !== 'approve' && answer.kind !== 'reject') {
    throw new PawlError(
      'refused',
      `Item ${item.id} cannot be settled that way. Use \`${item.command}\`, or reject it.`,
    );
  }
  if (answer.kind === 'approve' && answer.text !== undefined) {
    const advice = 'To use another target, reject the repair and edit the definition.';
    throw new PawlError('usage', `Item ${item.id} still waits: a repair has no text to replace. ${advice}`);
  }
  if (answer.kind === 'approve') rewriteTargets(project, item.repair.changes);
  keepRepair(project, { item, verdict: answer.kind });
}
