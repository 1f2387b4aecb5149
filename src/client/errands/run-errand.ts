import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { Build } from '../../project/folder/build.ts';
import type { Project } from '../../project/folder/project.ts';
import { upRequest } from '../../project/supervisor/bring-up.ts';
import { ask } from '../../project/supervisor/socket.ts';
import { externalServer } from '../../project/temporal/server-location.ts';
import { valuesPlace } from '../../project/temporal/stored-values.ts';
import type { Temporal } from '../../project/temporal/temporal.ts';
import { Session } from '../session.ts';
import { type Errands, errandsIn } from './errands.ts';
import { zoneHint } from './zone-hint.ts';

const requestSchema = z.object({
  name: z.string(),
  args: z.array(z.unknown()),
  buildId: z.string(),
  zone: z.string(),
  project: z.object({
    root: z.string(),
    stateDir: z.string(),
    flowDir: z.string().optional(),
    shell: z.object({ env: z.record(z.string(), z.string().optional()), cwd: z.string() }),
  }),
});

export type ErrandRequest = z.infer<typeof requestSchema>;

export interface ErrandRunner {
  temporal: Temporal;
  /** What the worker runs, which may be older than what is on disk. */
  build: Build;
}

/** Undefined if the command would not get the same answer from a connection of its own. */
export async function runErrand({ temporal, build }: ErrandRunner, line: string, signal: AbortSignal) {
  const { name, args, buildId, zone, project } = requestSchema.parse(JSON.parse(line));
  if (buildId !== build.id || zone !== zoneHint() || !(await wouldUseThisWorker(project, build))) return undefined;
  const session = new Session(project, { borrowed: temporal });
  signal.throwIfAborted();
  signal.addEventListener('abort', () => void session.close());
  const errand = errandsIn(session)[name as keyof Errands] as (...args: unknown[]) => Promise<unknown>;
  return { result: await temporal.client.withAbortSignal(signal, () => errand(...args)) };
}

/** The supervisor hears of the command as of any other, and throws if their settings differ. */
async function wouldUseThisWorker(project: Project, build: Build): Promise<boolean> {
  const request = upRequest(project, { stay: false, onlyLooks: true, valuesPlace: valuesPlace(project) });
  if (!isDeepStrictEqual(request.build, build) || (await externalServer(project))) return false;
  const status = await ask(project, 'up', request);
  return status?.workerPid === process.pid && status.problem === undefined;
}
