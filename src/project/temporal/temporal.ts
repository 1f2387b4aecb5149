import { existsSync } from 'node:fs';
import { Client, Connection } from '@temporalio/client';
import { messageOf, PawlError } from '../../protocol/errors.ts';
import { environmentOf } from '../folder/dot-env.ts';
import { databaseFile, type Project } from '../folder/project.ts';
import { bringUp } from '../supervisor/bring-up.ts';
import { ask, hold } from '../supervisor/socket.ts';
import { rideOutRestarts } from './ride-out-restarts.ts';
import { describeServer, embeddedServer, externalServer, type ServerLocation } from './server-location.ts';
import { dataConverter, valuesPlace } from './stored-values.ts';
import { retryOtherFaults, waitForRoom } from './wait-for-room.ts';

export interface Temporal extends Omit<ServerLocation, 'connection'> {
  client: Client;
  /** The client for the namespace of the ledger's keys. */
  ledger: Client;
  address: string;
  /** Aborts when `pawl down` stops the embedded server that `connect` brought up. */
  takenDown?: AbortSignal;
  close(): Promise<void>;
}

const EXTERNAL_TIMEOUT_MS = 6000;
/** The supervisor has said that it is ready, so only a restart or a very busy machine can delay this. */
const EMBEDDED_TIMEOUT_MS = 60_000;

/**
 * Connects to the project's server, having started the supervisor, the embedded server and the worker if need be.
 * They stay while this is open, and with `stay` until `pawl down`.
 *
 * With `onlyLooks`, a worker is neither needed nor replaced, and none is started for an external server; nor is
 * one under `PAWL_WORKER=off`.
 */
export async function connect(project: Project, { stay = false, onlyLooks = false } = {}): Promise<Temporal> {
  const external = await externalServer(project);
  // An external server is tried first, so that no worker is started for one that cannot be reached.
  let temporal = external && (await connectTo(project, external));
  if (temporal && (onlyLooks || environmentOf(project).PAWL_WORKER === 'off')) return temporal;
  try {
    const wish = { stay, onlyLooks, valuesPlace: valuesPlace(project) };
    await bringUp(project, { ...wish, external: external && describeServer(external) });
    temporal ??= await connectTo(project, await locateServer(project), { needsWorker: !onlyLooks });
    const { close } = temporal;
    const down = new AbortController();
    const held = await hold(project, () => down.abort());
    return {
      ...temporal,
      takenDown: external ? undefined : down.signal,
      close: () => close().finally(() => held?.destroy()),
    };
  } catch (error) {
    await temporal?.close();
    throw error;
  }
}

/** Whether anything may ever have run in the project. */
export async function isUsed(project: Project): Promise<boolean> {
  return existsSync(databaseFile(project)) || (await externalServer(project)) !== undefined;
}

/** Finds the project's server. It starts nothing, but waits for an embedded server that is starting. */
export async function locateServer(project: Project): Promise<ServerLocation> {
  const external = await externalServer(project);
  if (external) return external;
  const embedded = await ask(project, 'server', {});
  if (embedded) return embeddedServer(embedded);
  throw new PawlError('environment', 'The embedded Temporal server is not running. Start it with `pawl up`.');
}

/** Connects to a running server. With `needsWorker`, a waiting call fails once the supervisor's worker keeps dying. */
export async function connectTo(
  project: Project,
  server: ServerLocation,
  { needsWorker = false } = {},
): Promise<Temporal> {
  const { connection: settings, ...location } = server;
  const { namespace, ledgerNamespace } = location;
  const converter = dataConverter(project);
  const connection = await openConnection(project, server, needsWorker);
  const shared = { connection, dataConverter: converter, interceptors: { workflow: [waitForRoom] } };
  return {
    address: settings.address,
    ...location,
    client: new Client({ ...shared, namespace }),
    ledger: new Client({ ...shared, namespace: ledgerNamespace }),
    close: () => connection.close(),
  };
}

async function openConnection(project: Project, server: ServerLocation, needsWorker: boolean): Promise<Connection> {
  const connectTimeout = server.embedded ? EMBEDDED_TIMEOUT_MS : EXTERNAL_TIMEOUT_MS;
  let connection: Connection | undefined;
  try {
    const patience = server.embedded
      ? rideOutRestarts(project, server.connection.address, needsWorker)
      : { interceptors: [retryOtherFaults()] };
    connection = Connection.lazy({ ...server.connection, ...patience, connectTimeout });
    await connection.ensureConnected();
    if (!server.embedded) await checkNamespaces(connection, server);
    return connection;
  } catch (cause) {
    await connection?.close().catch(() => {});
    const hint = server.embedded
      ? 'Run `pawl doctor`.'
      : /unauthenticated|unauthorized|permission.denied/i.test(`${cause} ${(cause as Error).cause}`)
        ? 'Check TEMPORAL_API_KEY or the TEMPORAL_TLS_* settings.'
        : "Check TEMPORAL_ADDRESS and Temporal's config file, or name no address to use the embedded server.";
    const reason = messageOf((cause as Error).cause ?? cause).replace(/\.?\s*$/, '');
    throw new PawlError('environment', `Cannot use Temporal at ${describeServer(server)}: ${reason}. ${hint}`, {
      cause,
    });
  }
}

async function checkNamespaces(connection: Connection, server: ServerLocation): Promise<void> {
  for (const namespace of new Set([server.namespace, server.ledgerNamespace])) {
    await connection.withDeadline(Date.now() + EXTERNAL_TIMEOUT_MS, () =>
      connection.workflowService.describeNamespace({ namespace }),
    );
  }
}
