import type { TLSConfig } from '@temporalio/client';
import { loadClientConnectConfig } from '@temporalio/envconfig';
import { messageOf, PawlError } from '../protocol/errors.ts';
import { withDotEnv } from './dot-env.ts';
import { isDrill } from './drill-files.ts';
import type { Project } from './project.ts';
import { EMBEDDED_LEDGER_NAMESPACE, EMBEDDED_NAMESPACE, type EmbeddedAddress } from './supervisor/messages.ts';
import { ask } from './supervisor/socket.ts';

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
  const env = withDotEnv(project, process.env);
  const { connectionOptions, namespace = 'default' } = readConfig(env);
  const { address, tls, apiKey, metadata } = connectionOptions;
  if (!address) return undefined;
  // People export the embedded server's address for Temporal's own CLI. That must not move the ledger.
  const own = (await ask(project, 'status', {}))?.address;
  if (own === address.replace(/^localhost:/, '127.0.0.1:') && namespace === EMBEDDED_NAMESPACE) return undefined;
  return {
    connection: { address, tls, apiKey, metadata: metadata as Record<string, string> | undefined },
    namespace,
    ledgerNamespace: env.PAWL_LEDGER_NAMESPACE || namespace,
    embedded: false,
  };
}

function readConfig(env: Record<string, string>) {
  try {
    return loadClientConnectConfig({ overrideEnvVars: env });
  } catch (cause) {
    const hint = "Check the TEMPORAL_* variables and Temporal's config file.";
    throw new PawlError('environment', `Cannot read Temporal's settings: ${messageOf(cause)}. ${hint}`, { cause });
  }
}

export function describeServer({ connection, namespace, ledgerNamespace }: ServerLocation): string {
  const ledger = ledgerNamespace === namespace ? '' : `, ledger in ${ledgerNamespace}`;
  return `${connection.address} (namespace ${namespace}${ledger})`;
}
