import { execFile } from 'node:child_process';
import { accessSync, constants, existsSync } from 'node:fs';
import { promisify } from 'node:util';
import { listDefinitions } from '../../project/catalog/catalog.ts';
import { type BrowserTarget, defaultDevice, readTargets } from '../../project/chrome/browser-targets.ts';
import { probeChrome } from '../../project/chrome/chrome.ts';
import { foreignChromeAdvice } from '../../project/chrome/chrome-process.ts';
import { findChrome, missingChromeAdvice } from '../../project/chrome/find-chrome.ts';
import { freeBytes, fullDisk } from '../../project/folder/disk-space.ts';
import { dotEnvWarnings, environmentOf, readDotEnv } from '../../project/folder/dot-env.ts';
import type { Project } from '../../project/folder/project.ts';
import { standbyNotice } from '../../project/folder/state-identity.ts';
import { ask } from '../../project/supervisor/socket.ts';
import { findOnPath } from '../../project/system/find-program.ts';
import { findTemporal } from '../../project/system/programs/temporal-program.ts';
import { describeServer, embeddedServer, externalServer } from '../../project/temporal/server-location.ts';
import { connectTo } from '../../project/temporal/temporal.ts';
import { messageOf } from '../../protocol/errors.ts';
import { findAgentBrowser, PINNED_PLATFORM, readSettings, runAgentBrowser } from './browser/agent-browser.ts';

/** One line of `pawl doctor`. Unless all is well, `detail` names the cause and the next step. */
export interface Diagnosis {
  status: 'ok' | 'warning' | 'critical';
  name: string;
  detail: string;
}

interface CheckContext {
  project: Project;
  /** The environment over the project's `.env`. */
  env: Record<string, string>;
  checkCdp: boolean;
}

interface Check {
  name: string;
  /** A finding is listed under the check's name unless it has its own. An error is a critical finding. */
  run(context: CheckContext): Observation | Observation[] | Promise<Observation | Observation[]>;
}

type Observation = Omit<Diagnosis, 'name'> & { name?: string };

const ok = (detail: string): Observation => ({ status: 'ok', detail });
const warning = (detail: string): Observation => ({ status: 'warning', detail });
const critical = (detail: string): Observation => ({ status: 'critical', detail });

const ON_DEMAND = 'not running; it starts when a command needs it';
const LOW_SPACE_MB = 200;

/** Every check, in the order of the report. */
const CHECKS: Check[] = [
  {
    name: 'Node',
    run() {
      const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
      // pawl needs a Node that can `require` an ES module.
      const fits = major > 22 || (major === 22 && minor >= 13) || (major === 20 && minor >= 19);
      return fits ? ok(process.version) : critical(`${process.version} is too old. Install 20.19, or 22.13 or later.`);
    },
  },
  {
    name: 'OS',
    run: () =>
      process.platform === 'linux' || process.platform === 'darwin'
        ? ok(`${process.platform} ${process.arch}`)
        : critical(`${process.platform} is not supported. Use Linux, macOS or WSL.`),
  },
  {
    name: 'Bun',
    run: ({ env }) => ok(findOnPath('bun', env) ?? 'not on PATH, so TypeScript executors run on Node'),
  },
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
  {
    name: 'state folder',
    run({ project }) {
      const { root, stateDir } = project;
      const folder = existsSync(stateDir) ? stateDir : root;
      try {
        accessSync(folder, constants.W_OK);
      } catch {
        return critical(`${folder} is not writable. Change that, or name another folder in PAWL_STATE_DIR.`);
      }
      const full = fullDisk(project);
      if (full) return critical(full);
      const freeMb = Math.floor((freeBytes(project) ?? Infinity) / 2 ** 20);
      return freeMb < LOW_SPACE_MB ? warning(`only ${freeMb} MB are free on the disk of ${stateDir}`) : ok(stateDir);
    },
  },
  {
    name: '.env',
    run({ project }) {
      if (readDotEnv(project) === undefined) {
        return warning('missing, so model keys and other secrets must come from the environment');
      }
      const slips = dotEnvWarnings(project).map(({ line, message, hint }) =>
        warning(`line ${line}: ${message} ${hint}`),
      );
      return slips.length > 0 ? slips : ok('present');
    },
  },
  {
    name: 'Chrome binary',
    run({ project, env }) {
      const program = findChrome(env);
      if (program) return ok(program);
      const needed = listDefinitions(project).some(({ platform }) => platform);
      return (needed ? critical : warning)(missingChromeAdvice(env));
    },
  },
  { name: 'device', run: ({ env }) => ok(defaultDevice(env)) },
  { name: 'agent-browser', run: checkAgentBrowser },
  {
    name: 'browser targets',
    async run(context) {
      const targets = Object.values(readTargets(context.project, context.env));
      const pinned = targets.find(({ platform }) => platform === PINNED_PLATFORM);
      const none = (context.checkCdp ? warning : ok)('none in config/browser-targets.json');
      return [
        targets.length > 0 ? ok(targets.map(({ platform }) => platform).join(', ')) : none,
        ...(pinned && hasBrowserExecutors(context) ? [{ name: 'cdp pin', ...checkPin(context, pinned) }] : []),
        ...(context.checkCdp ? await checkEndpoints(targets) : []),
      ];
    },
  },
];

function hasBrowserExecutors({ project }: CheckContext): boolean {
  return listDefinitions(project).some(({ traits, platform }) => traits.hasExecutor && platform);
}

async function checkAgentBrowser(context: CheckContext): Promise<Observation> {
  const { project, env } = context;
  const needed = hasBrowserExecutors(context);
  const program = findAgentBrowser(project, env);
  if (!program) {
    return needed
      ? critical("not on PATH, and this project's executors drive Chrome with it. Run `npm install -g agent-browser`.")
      : ok('not installed; only executors with a platform need it');
  }
  return runAgentBrowser(program, ['--version'], project, env).then(ok, (error) =>
    (needed ? critical : warning)(messageOf(error)),
  );
}

function checkPin({ project }: CheckContext, { platform, cdpPort }: BrowserTarget): Observation {
  try {
    if (String(readSettings(project).cdp) === String(cdpPort)) return ok(`agent-browser.json has port ${cdpPort}`);
    return warning(`agent-browser.json lacks port ${cdpPort}. Run \`pawl setup-chrome --target ${platform}\`.`);
  } catch (error) {
    return warning(messageOf(error));
  }
}

/** Few people use every target at once, so one that is down is critical only if all are. */
async function checkEndpoints(targets: BrowserTarget[]): Promise<Observation[]> {
  const chromes = await Promise.all(targets.map(({ cdpPort }) => probeChrome(cdpPort)));
  const down = chromes.some(Boolean) ? warning : critical;
  const check = async (target: BrowserTarget, chrome: (typeof chromes)[number]) => {
    const { platform, cdpPort } = target;
    if (!chrome) return down(`port ${cdpPort} unreachable. Run \`pawl setup-chrome --target ${platform}\`.`);
    const foreign = await foreignChromeAdvice(target, chrome.endpoint);
    return foreign ? critical(foreign) : ok(`up on ${cdpPort} (${chrome.version})`);
  };
  return Promise.all(
    targets.map(async (target, index) => ({
      name: `CDP ${target.platform}`,
      ...(await check(target, chromes[index])),
    })),
  );
}

export async function examine(project: Project, { checkCdp }: { checkCdp: boolean }): Promise<Diagnosis[]> {
  const context = { project, env: environmentOf(project), checkCdp };
  return (await Promise.all(CHECKS.map((check) => findingsOf(check, context)))).flat();
}

async function findingsOf({ name, run }: Check, context: CheckContext): Promise<Diagnosis[]> {
  try {
    return [await run(context)].flat().map((verdict) => ({ name, ...verdict }));
  } catch (error) {
    return [{ name, ...critical(messageOf(error)) }];
  }
}
