// Prints `idle` if the project has no schedule, listener, daemon, open run or open notice, and no run that closed after
// the given time.
import { wantsNotices } from '../project/catalog/notify-file.ts';
import { projectAt } from '../project/folder/project.ts';
import { readListeners } from '../project/temporal/listeners.ts';
import { connectTo, locateServer, type Temporal } from '../project/temporal/temporal.ts';
import { INTERNAL_PREFIX, NOTICE_TYPE, RUN_QUEUE, STANDING_STARTER_TYPES } from '../protocol/names.ts';

async function hasWork(temporal: Temporal, since: string): Promise<boolean> {
  const { client } = temporal;
  if ((await readListeners(temporal)).length > 0) return true;
  for await (const _ of client.schedule.list({ pageSize: 1 })) return true;
  const query = `TaskQueue = '${RUN_QUEUE}' AND (ExecutionStatus = 'Running' OR CloseTime > '${since}')`;
  for await (const { type, status } of client.workflow.list({ query })) {
    if (!type.startsWith(INTERNAL_PREFIX) || STANDING_STARTER_TYPES.includes(type)) return true;
    // A notice that is open has yet to be sent, or to be answered.
    if (type === NOTICE_TYPE && status.name === 'RUNNING' && wantsNotices(project)) return true;
  }
  return false;
}

const [root = '.', stateDir, since = new Date().toISOString()] = process.argv.slice(2);
const project = projectAt(root, stateDir);
const temporal = await connectTo(project, await locateServer(project));
console.log((await hasWork(temporal, since)) ? 'busy' : 'idle');
await temporal.close();
