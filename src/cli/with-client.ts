import type { Command } from 'commander';
import type { Project } from '../client/admin/locate-project.ts';
import type { Pawl } from '../client/index.ts';
import { projectOf } from './context.ts';
import { note } from './output.ts';
import { plain } from './text.ts';

/** Loads the client, which takes a moment, lends it to `work` and closes it. Says so if nothing runs here. */
export async function withClient<T>(
  command: Command,
  work: (pawl: Pawl) => Promise<T>,
  { root, stateDir, flowDir }: Project = projectOf(command),
): Promise<T> {
  const { Pawl } = await import('../client/index.ts');
  const pawl = new Pawl({ project: root, stateDir, flowDir });
  try {
    const result = await work(pawl);
    const standby = await pawl.standby();
    if (standby) note(plain(standby));
    return result;
  } finally {
    await pawl.close();
  }
}
