import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { standbyNotice } from '../../../project/folder/state-identity.ts';
import { ask } from '../../../project/supervisor/socket.ts';
import { findTemporal } from '../../../project/system/programs/temporal-program.ts';
import { describeServer, embeddedServer, externalServer } from '../../../project/temporal/server-location.ts';
import { connectTo } from '../../../project/temporal/temporal.ts';
import { type Check, critical, ok, warning } from './check.ts';

const ON_DEMAND = 'not running; it starts when a command needs it';

export const TEMPORAL_CHECKS: Check[] = [
  {
    name: 'temporal program',
    async run({ project, env }) {
      if (await externalServer(project)) return ok('not needed with an external server');
      const program = findTemporal(env);
      if (!program) return warning('not found. `pawl up` installs it, or name one in PAWL_TEMPORAL_BIN.');
      const version = await promisify(execFile)(program, ['--version'], { timeout: 30_000 }).catch(() => undefined);
      return version?.stdout.startsWith('temporal version')
        ? ok(`${program}: ${version.stdout.trim()}`)
        : critical(`${program} does not run as Temporal's CLI. Replace it, or name another in PAWL_TEMPORAL_BIN.`);
    },
  },
  {
    name: 'Temporal server',
    async run({ project }) {
      const external = await externalServer(project);
      if (external) {
        await (await connectTo(project, external)).close();
        return ok(`external, ${describeServer(external)}`);
      }
      const { address, temporalUi, serverPid, problem } = (await ask(project, 'status', {})) ?? {};
      if (!address || !temporalUi) return ok(`embedded, ${ON_DEMAND}`);
      if (!serverPid) return problem ? critical(problem) : warning('embedded, starting');
      await (await connectTo(project, embeddedServer({ address, temporalUi }))).close();
      return ok(`embedded, ${address}, pid ${serverPid}, web UI ${temporalUi}`);
    },
  },
  {
    name: 'worker',
    async run({ project }) {
      const standby = standbyNotice(project);
      if (standby && !(await externalServer(project))) return warning(standby);
      const status = await ask(project, 'status', {});
      if (!status) return ok(ON_DEMAND);
      if (status.workerPid) return ok(`pid ${status.workerPid}`);
      if (!status.external && !status.serverPid) return warning('waiting for the server');
      return status.problem ? critical(status.problem) : warning('starting');
    },
  },
];
