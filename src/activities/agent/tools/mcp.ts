import { didYouMean } from '../../../formats/wording.ts';
import { messageOf } from '../../../protocol/errors.ts';
import { type StepContext, StepError } from '../../step-runner.ts';
import type { McpSettings } from '../request.ts';
import type { McpConnection } from './mcp-connection.ts';
import type { LoopTool } from './tool.ts';

export const MCP_SEPARATOR = '__';
/** An idle server is closed after this long, since its loop may have ended on another worker. */
const IDLE_MS = 15 * 60_000;

interface Kept {
  loop: string;
  connection: McpConnection;
  idle: NodeJS.Timeout;
}

/** A server may hold state, such as an open page, so it lives as long as its loop. */
const kept = new Map<string, Kept>();
const loopKey = (loopId: string, { runId }: StepContext) => `${runId} ${loopId}`;

export async function mcpTools(server: McpSettings, loopId: string, context: StepContext): Promise<LoopTool[]> {
  const connection = await connectionTo(server, loopKey(loopId, context), context);
  refuseMissing(server, connection);
  return connection.tools
    .filter(({ name }) => server.only?.includes(name) ?? true)
    .map(({ name, description = '', inputSchema, annotations }) => ({
      name: `${server.mcp}${MCP_SEPARATOR}${name}`.replace(/[^\w-]/g, '_').slice(0, 64),
      description,
      parameters: JSON.parse(JSON.stringify(inputSchema)),
      onlyReads: () => annotations?.readOnlyHint === true,
      run: (args, { signal }) => connection.call(name, args, signal),
    }));
}

/** Fails if `only` names a tool that the server lacks. The model would else work without it, and the step succeed. */
function refuseMissing({ mcp, only }: McpSettings, { tools }: McpConnection): void {
  const names = tools.map(({ name }) => name);
  const missing = only?.find((name) => !names.includes(name));
  if (missing === undefined) return;
  const hint = didYouMean(missing, names) ?? `It has: ${names.join(', ') || 'none'}.`;
  throw new StepError(`The MCP server "${mcp}" has no tool "${missing}", which "only" names. ${hint}`, {
    code: 'permanent',
  });
}

export async function closeMcpServers(loopId: string, context: StepContext): Promise<void> {
  const keys = [...kept].flatMap(([key, { loop }]) => (loop === loopKey(loopId, context) ? [key] : []));
  await Promise.all(keys.map(close));
}

async function connectionTo(server: McpSettings, loop: string, context: StepContext): Promise<McpConnection> {
  const key = `${loop} ${server.mcp}`;
  const known = kept.get(key);
  if (known?.connection.isOpen()) {
    known.idle.refresh();
    return known.connection;
  }
  await close(key);
  const { connectMcp } = await import('./mcp-connection.ts');
  const connection = await connectMcp(server, context).catch((cause: unknown) => {
    const advice = `Check its "${server.url ? 'url' : 'command'}".`;
    throw new StepError(`The MCP server "${server.mcp}" cannot be used: ${messageOf(cause)}\n${advice}`, {}, { cause });
  });
  const idle = setTimeout(() => (connection.isBusy() ? idle.refresh() : void close(key)), IDLE_MS).unref();
  kept.set(key, { loop, connection, idle });
  return connection;
}

async function close(key: string): Promise<void> {
  const known = kept.get(key);
  kept.delete(key);
  clearTimeout(known?.idle);
  await known?.connection.close();
}
