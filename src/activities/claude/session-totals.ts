import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { memoryFile } from '../../project/chrome/memory-file.ts';
import { type Project, stateFolder } from '../../project/folder/project.ts';
import { statOf } from '../../project/system/stat-of.ts';
import type { Usage } from '../../protocol/usage.ts';
import { hashOf } from '../files/append-journal.ts';
import type { ClaudeStream } from './stream.ts';

/* What claude reports for a resumed or forked session includes all that the session had spent before. */

const FIRST_VERSION_WITH_TOTALS = '2.1.277';

const totalsSchema = z.object({ inputTokens: z.number(), outputTokens: z.number(), usd: z.number() });
const folderOf = (project: Project) => stateFolder(project, 'claude', 'totals');
const noteOf = (project: Project, session: string) =>
  memoryFile(join(folderOf(project), hashOf(session)), totalsSchema);
const tokensOf = ({ inputTokens, outputTokens }: Omit<Usage, 'usd'>) => inputTokens + outputTokens;

/**
 * What one call has spent by itself. Its session's totals are noted for the next.
 * @param resumed The session that the call went on from.
 */
export function ownUsage(project: Project, stream: ClaudeStream, resumed: string | undefined): Usage {
  const { session, version, totals, mainLoop } = stream;
  const { inputTokens, outputTokens, usd } = totals;
  const isOlder = version && version.localeCompare(FIRST_VERSION_WITH_TOTALS, 'en', { numeric: true }) < 0;
  if (isOlder || !usd || !session) return totals;
  const before = resumed && (noteOf(project, resumed).read() ?? noteOf(project, session).read());
  noteOf(project, session).write({ inputTokens, outputTokens, usd });
  if (!resumed) return totals;
  // The session was begun elsewhere, so the call's share of the tokens is all there is to go by.
  if (!before) return { ...mainLoop, usd: rounded(usd * Math.min(1, tokensOf(mainLoop) / tokensOf(totals) || 1)) };
  const own = {
    inputTokens: inputTokens - before.inputTokens,
    outputTokens: outputTokens - before.outputTokens,
    usd: rounded(usd - before.usd),
  };
  // claude counts from zero if it could not save its totals, or after `/clear`.
  const hasStartedOver = own.usd < 0 || own.inputTokens < mainLoop.inputTokens || own.outputTokens < 0;
  return hasStartedOver ? totals : own;
}

const rounded = (usd: number) => Number(usd.toFixed(12));

/** Forgets the totals of the sessions that were last used before this time. */
export function pruneSessionTotals(project: Project, before: number): void {
  const folder = folderOf(project);
  for (const file of readdirSync(folder).map((name) => join(folder, name))) {
    if ((statOf(file)?.mtimeMs ?? before) < before) rmSync(file, { force: true });
  }
}
