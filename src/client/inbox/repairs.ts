import { decodeText } from '../../formats/source/decode-text.ts';
import { editedFiles, rewriteTargets } from '../../project/catalog/repairs/held-target.ts';
import { keepRepair, type RepairItem } from '../../project/catalog/repairs/repair-records.ts';
import type { Project } from '../../project/folder/project.ts';
import { shownPath } from '../../project/folder/project.ts';
import { PawlError } from '../../protocol/errors.ts';
import type { Answer } from '../../protocol/inbox-kinds.ts';
import type { Repair } from '../../protocol/repair.ts';
import { outcomesOfRepair } from '../../protocol/repair-words.ts';
import type { InboxItem } from '../../protocol/run.ts';

export const withOutcomes = (item: InboxItem): InboxItem =>
  item.repair ? { ...item, repair: { ...item.repair, outcomes: outcomesOfRepair(item.repair) } } : item;

/** What each answer would do right now, with each file before and after. With a `refusal`, it cannot be approved. */
export function previewRepair(project: Project, repair: Repair) {
  const outcomes = outcomesOfRepair(repair);
  try {
    const files = [...editedFiles(project, repair.changes)].map(([path, { bytes, text }]) => ({
      file: shownPath(project, path),
      before: decodeText(bytes).replace(/\r\n?/g, '\n'),
      after: text.replace(/\r\n?/g, '\n'),
    }));
    return { outcomes, files };
  } catch (error) {
    if (!(error instanceof PawlError)) throw error;
    return { outcomes, files: [], refusal: error.message };
  }
}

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
