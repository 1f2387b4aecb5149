import { shellCommand } from '../protocol/shell-command.ts';
import type { Saved } from './recorded-file.ts';

/** What the user should check or do before they run a recorded file. */
export function adviceOn(id: string, shownFile: string, saved: Saved): string[] {
  const { variables, notes, problem } = saved;
  const noLoop = `So ${shownFile} does only what you did, and running it does that again. To record anew, delete it, and take the rows that you have saved out of the table.`;
  return [
    ...notes,
    ...Object.entries(variables).map(([name, what]) => `Put ${name}=… into .env: ${what}.`),
    ...adviceOnMarks(id, saved.doneRows),
    ...(problem ? [`${problem} ${noLoop}`] : []),
  ];
}

export const adviceOnMarks = (id: string, doneRows: string[]) =>
  doneRows.map(
    (key) =>
      `The row "${key}" is marked done. If the site does not have it, use \`${shellCommand('pawl', 'ledger', 'forget', id, key)}\`.`,
  );
