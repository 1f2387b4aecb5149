import type { TLSConfig } from '@temporalio/client';
import { loadClientConnectConfig } from '@temporalio/envconfig';
import { explaining } from '../../protocol/errors.ts';
import { environmentOf } from '../folder/dot-env.ts';
import { isDrill } from '../folder/drill-files.ts';
import type { Project } from '../folder/project.ts';
import { EMBEDDED_LEDGER_NAMESPACE, EMBEDDED_NAMESPACE, type EmbeddedAddress } from '../supervisor/messages.ts';
import { recallServer } from '../supervisor/server-memory.ts';
import { ask } from '../supervisor/socket.ts';
import { answers, LOOPBACK } from '../system/loopback.ts';

export interface ServerLocation {
  /** Suits both the client's `Connection` and the worker's `NativeConnection`. */
  connection: { address: string; tls?: TLSConfig | boolean | null; apiKey?: string; metadata?: Record<string, string> };
  namespace: string;
  ledgerNamespace: string;
  temporalUi?: string;
  embedded: boolean;
}

export function embeddedServer({ address, temporalUi }: EmbeddedAddress): ServerLocation {
  return {
    connection: { address },
    namespace: EMBEDDED_NAMESPACE,
    ledgerNamespace: EMBEDDED_LEDGER_NAMESPACE,
    temporalUi,
    embedded: true,
  };
}

/** The server that Temporal's environment variables or config file name, if they name an address. */
export async function externalServer(project: Project): Promise<ServerLocation | undefined> {
  if (isDrill(project)) return undefined;
  const env = environmentOf(project);
  const { connectionOptions, namespace = 'default' } = readConfig(env);
  const { address, tls, apiKey, metadata } = connectionOptions;
  if (!address) return undefined;
  // People export the embedded server's address for Temporal's own CLI. That must not move the ledger.
  if (namespace === EMBEDDED_NAMESPACE && (await isEmbeddedAddress(project, address))) return undefined;
  return {
    connection: { address, tls, apiKey, metadata: metadata as Record<string, string> | undefined },
    namespace,
    ledgerNamespace: env.PAWL_LEDGER_NAMESPACE || namespace,
    embedded: false,
  };
}

/** Whether the embedded server runs at this address, or last ran there and no other server has taken the port. */
async function isEmbeddedAddress(project: Project, named: string): Promise<boolean> {
  const address = named.replace(/^localhost:/, `${LOOPBACK}:`);
  const running = (await ask(project, 'status', {}))?.address;
  if (running) return running === address;
  const { port } = recallServer(project);
  return port !== undefined && address === `${LOOPBACK}:${port}` && !(await answers(port));
}

function readConfig(env: Record<string, string>) {
  const advice = "Check the TEMPORAL_* variables and Temporal's config file.";
  return explaining("Cannot read Temporal's settings", () => loadClientConnectConfig({ overrideEnvVars: env }), advice);
}

export function describeServer({ connection, namespace, ledgerNamespace }: ServerLocation): string {
  const ledger = ledgerNamespace === namespace ? '' : `, ledger in ${ledgerNamespace}`;
  return `${connection.address} (namespace ${namespace}${ledger})`;
}
