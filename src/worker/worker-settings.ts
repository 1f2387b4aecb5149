import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { inspect } from 'node:util';
import { DefaultLogger, type LogEntry, Runtime } from '@temporalio/worker';
import { findTarget, readTargets } from '../project/chrome/browser-targets.ts';
import { environmentOf, operatorSettings } from '../project/folder/dot-env.ts';
import type { Project } from '../project/folder/project.ts';
import { hostAndPort, listenAddress } from '../project/system/listen-address.ts';
import { LOOPBACK } from '../project/system/loopback.ts';
import { messageOf, PawlError } from '../protocol/errors.ts';
import { INTERNAL_PREFIX } from '../protocol/names.ts';

/** Sets up the SDK, which serves Prometheus metrics if `PAWL_METRICS` says where. */
export async function installRuntime(project: Project): Promise<MetricsPort | undefined> {
  const { PAWL_METRICS: setting } = operatorSettings(project);
  const metrics = setting ? await openMetricsPort(setting) : undefined;
  Runtime.install({
    logger: new DefaultLogger('WARN', writeLog),
    shutdownSignals: [],
    telemetryOptions: {
      // Without this, the SDK's core writes to the log itself, in colour and with a run's text unfiltered.
      logging: { forward: {} },
      ...(metrics && { metrics: { prometheus: { bindAddress: metrics.bindAddress } } }),
    },
  });
  return metrics;
}

/** Writes a log line without control characters, since a step's error may quote a web page. */
function writeLog({ level, message, meta }: LogEntry): void {
  // The SDK quotes a failed run's error, which may hold a secret from the run's input. Its record has that error.
  if (message === 'Workflow failed' && !String(meta?.workflowType).startsWith(INTERNAL_PREFIX)) return;
  const line = `${new Date().toISOString()} [${level}] ${message}${meta ? ` ${inspect(meta)}` : ''}`;
  process.stderr.write(`${line.replace(/[^\P{Cc}\n\t]/gu, '')}\n`);
}

/**
 * The platforms that `--platform` or `PAWL_PLATFORMS` names; undefined for all.
 * @throws PawlError for one that the project has no target for.
 */
export function chosenPlatforms(project: Project, flags: string[] | undefined): string[] | undefined {
  const env = operatorSettings(project);
  const lists = flags ?? (env.PAWL_PLATFORMS ? [env.PAWL_PLATFORMS] : undefined);
  const names = lists?.flatMap((list) => list.split(/[\s,]+/)).filter((name) => name !== '' && name !== 'none');
  return names?.map((name) => findTarget(project, name, env).platform);
}

/** The project's platforms, or none if its targets file is broken. The runs that need a browser report that. */
export function knownPlatforms(project: Project): string[] {
  try {
    return Object.keys(readTargets(project, environmentOf(project)));
  } catch {
    return [];
  }
}

export interface MetricsPort {
  /** Where the SDK is to serve. */
  bindAddress: string;
  close(): void;
}

/**
 * Listens where `PAWL_METRICS` says, and passes connections on to the SDK's own port. The SDK holds its port until the
 * process ends, whereas a worker that is finishing its steps must free this one for its successor.
 */
async function openMetricsPort(setting: string): Promise<MetricsPort> {
  const address = listenAddress(setting);
  const inner = await anyFreePort();
  const front = createServer((socket) => pipeline(socket, connect(inner, LOOPBACK), socket, () => {}));
  try {
    const place = hostAndPort(address);
    if (!place) throw new Error('it names no port');
    await once(front.listen(place), 'listening');
  } catch (cause) {
    const advice = 'Give each worker a free port in PAWL_METRICS, such as 9464 or 0.0.0.0:9464.';
    throw new PawlError('environment', `Cannot serve metrics at ${address}: ${messageOf(cause)}. ${advice}`);
  }
  front.unref();
  return { bindAddress: `${LOOPBACK}:${inner}`, close: () => void front.close() };
}

async function anyFreePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, LOOPBACK), 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
