import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect } from 'vitest';
import { packageRoot } from '../../src/project/folder/build.ts';
import { signal, untilGone } from './processes.ts';
import type { TestProject } from './project.ts';
import { parseJson } from './site.ts';

export type McpAgent = Awaited<ReturnType<typeof connectAgent>>;

/** The SDK's own client, talking to `pawl mcp` over stdio. The caller must `close` or `kill` it. */
export async function connectAgent(project: TestProject, ...flags: string[]) {
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [join(packageRoot, 'bin/pawl.js'), 'mcp', ...flags],
    cwd: project.root,
    env: project.env as Record<string, string>,
  });
  const client = new Client({ name: 'test', version: '1' });
  const patient = { timeout: 170_000 };
  await client.connect(transport, patient);

  async function send(name: string, args: any, fails: boolean): Promise<string> {
    const { content, isError = false } = (await client.callTool({ name, arguments: args }, undefined, patient)) as any;
    expect(content).toHaveLength(1);
    expect(isError, content[0].text).toBe(fails);
    return content[0].text;
  }

  return {
    client,
    /** The result, parsed if it is JSON. */
    async call(name: string, args?: object): Promise<any> {
      const text = await send(name, args, false);
      return parseJson(text) ?? text;
    },
    /** The text of the error that the call must yield. */
    async refusal(name: string, args?: object): Promise<string> {
      const text = await send(name, args, true);
      expect(text).not.toMatch(/\n\s+at /);
      return text;
    },
    async kill() {
      const pid = transport.pid!;
      signal(pid, 'SIGKILL');
      await untilGone(pid);
    },
    close: () => client.close(),
  };
}
