import { inspect } from 'node:util';
import { DefaultLogger, type LogEntry, Runtime } from '@temporalio/worker';
import { findTarget, readTargets } from '../project/chrome/browser-targets.ts';
import { withDotEnv } from '../project/folder/dot-env.ts';
import { isDrill } from '../project/folder/drill-files.ts';
import type { Project } from '../project/folder/project.ts';
import { type MetricsPort, openMetricsPort } from './metrics-port.ts';

/** A drill's worker has the whole run to itself, beside the project's own. */
const settingsOf = (project: Project) => (isDrill(project) ? {} : withDotEnv(project, process.env));

/** Sets up the SDK, which serves Prometheus metrics if `PAWL_METRICS` says where. */
export async function installRuntime(project: Project): Promise<MetricsPort | undefined> {
  const { PAWL_METRICS: setting } = settingsOf(project);
  const metrics = setting ? await openMetricsPort(setting) : undefined;
  Runtime.install({
    logger: new DefaultLogger('WARN', writeLog),
    shutdownSignals: [],
    telemetryOptions: {
      // Or the SDK's core writes to the log itself, in colour and with a run's text as it is.
      logging: { forward: {} },
      ...(metrics && { metrics: { prometheus: { bindAddress: metrics.bindAddress } } }),
    },
  });
  return metrics;
}

/** A failed step's error is logged, and may quote a page. A terminal must not obey it. */
function writeLog({ level, message, meta }: LogEntry): void {
  const line = `${new Date().toISOString()} [${level}] ${message}${meta ? ` ${inspect(meta)}` : ''}`;
  process.stderr.write(`${line.replace(/[^\P{Cc}\n\t]/gu, '')}\n`);
}

/**
 * The platforms that `--platform` or `PAWL_PLATFORMS` names; undefined for all.
 * @throws PawlError for one that the project has no target for.
 */
export function chosenPlatforms(project: Project, flags: string[] | undefined): string[] | undefined {
  const env = settingsOf(project);
  const lists = flags ?? (env.PAWL_PLATFORMS ? [env.PAWL_PLATFORMS] : undefined);
  const names = lists?.flatMap((list) => list.split(/[\s,]+/)).filter((name) => name !== '' && name !== 'none');
  return names?.map((name) => findTarget(project, name, env).platform);
}

/** A broken targets file is told to the runs that need it; it must not keep the others from running. */
export function knownPlatforms(project: Project): string[] {
  try {
    return Object.keys(readTargets(project, withDotEnv(project, process.env)));
  } catch {
    return [];
  }
}
