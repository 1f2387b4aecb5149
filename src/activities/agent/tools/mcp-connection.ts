import { once } from 'node:events';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { getDefaultEnvironment } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { type CallToolResult, ErrorCode, McpError, type Tool } from '@modelcontextprotocol/sdk/types.js';
import { spawnTethered } from '../../../project/system/tethered-process.ts';
import { messageOf } from '../../../protocol/errors.ts';
import type { ValueMap } from '../../../protocol/value.ts';
import { LineLog } from '../../process/output-capture.ts';
import { LONGEST_TIMER_MS, type StepContext, StepError } from '../../step-runner.ts';
import type { McpSettings } from '../request.ts';

export interface McpConnection {
  tools: Tool[];
  isOpen(): boolean;
  isBusy(): boolean;
  call(name: string, args: ValueMap, signal: AbortSignal): Promise<string>;
  close(): Promise<void>;
}

export async function connectMcp(server: McpSettings, context: StepContext): Promise<McpConnection> {
  const { signal } = context;
  const { transport, end } = server.url ? overHttp(server.url, server) : await overStdio(server, context);
  const client = new Client({ name: 'pawl', version: '1' });
  const close = () =>
    client
      .close()
      .finally(end)
      .catch(() => {});
  const tools: Tool[] = [];
  try {
    await client.connect(transport, { signal });
    let cursor: string | undefined;
    do {
      const page = await client.listTools({ cursor }, { signal });
      tools.push(...page.tools);
      cursor = page.nextCursor;
    } while (cursor);
  } catch (error) {
    await close();
    throw error;
  }

  let calls = 0;
  let lost = false;
  async function call(name: string, args: ValueMap, signal: AbortSignal): Promise<string> {
    calls++;
    try {
      return textOf(
        (await client.callTool({ name, arguments: args }, undefined, {
          signal,
          timeout: LONGEST_TIMER_MS,
        })) as CallToolResult,
      );
    } catch (error) {
      // A server or a gateway that gave up waiting cannot say what became of the call.
      if (error instanceof McpError && error.code === ErrorCode.RequestTimeout) {
        throw new StepError(error.message, { code: 'interrupted' });
      }
      const answered =
        error instanceof StepError || (error instanceof McpError && error.code !== ErrorCode.ConnectionClosed);
      if (answered) throw error;
      lost = true;
      throw new StepError(`The MCP server "${server.mcp}" was lost: ${messageOf(error)}`, { code: 'interrupted' });
    } finally {
      calls--;
    }
  }
  return { tools, call, close, isOpen: () => !lost && client.transport !== undefined, isBusy: () => calls > 0 };
}

function textOf({ content, structuredContent, isError }: CallToolResult): string {
  const parts = content.map((part) => {
    if (part.type === 'text') return part.text;
    if (part.type === 'resource_link') return part.uri;
    return part.type === 'resource' && 'text' in part.resource
      ? part.resource.text
      : `[${part.type}, which is not shown]`;
  });
  const text = parts.join('\n') || JSON.stringify(structuredContent ?? 'Done.');
  if (isError) throw new StepError(text);
  return text;
}

interface Link {
  transport: Transport;
  end(): Promise<void>;
}

function overHttp(url: string, { headers }: McpSettings): Link {
  return {
    transport: new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }),
    end: async () => {},
  };
}

/** The SDK's client transport would start the program itself, and it would outlive a worker that is killed. */
async function overStdio({ command = [], env }: McpSettings, context: StepContext): Promise<Link> {
  const [program = '', ...args] = command;
  const basics = Object.keys(getDefaultEnvironment()).map((name) => [name, context.env[name]]);
  const { child, end } = spawnTethered(program, args, {
    cwd: context.cwd,
    env: { ...Object.fromEntries(basics), ...env },
  });
  if (child.pid === undefined || !child.stdout || !child.stdin) {
    const [error] = await once(child, 'error');
    await end();
    throw error;
  }
  const log = new LineLog(context);
  child.stderr?.on('data', (chunk) => log.add(chunk));
  child.stdin.on('error', () => {});
  const transport = new StdioServerTransport(child.stdout, child.stdin);
  child.once('close', () => void transport.close());
  return { transport, end };
}
