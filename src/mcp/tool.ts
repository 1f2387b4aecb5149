import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import type { ToolAnnotations } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import type { Project } from '../client/admin/locate-project.ts';
import type { Pawl } from '../client/index.ts';
import type { Value } from '../protocol/value.ts';
import { abridge } from './abridge.ts';

/** What the user has switched on. */
export interface Allowed {
  approve?: boolean;
  resolve?: boolean;
}

export interface McpContext {
  pawl: Pawl;
  project: Project;
  allowed: Allowed;
  start: Pawl['start'];
}

export type McpTool = (server: McpServer, context: McpContext) => void;

/** The agent's program decides by these hints whether to ask the user before a call. */
const ANNOTATIONS = {
  reads: { readOnlyHint: true, destructiveHint: false, openWorldHint: false },
  records: { readOnlyHint: false, destructiveHint: false, openWorldHint: false },
  browses: { readOnlyHint: false, destructiveHint: false, openWorldHint: true },
  acts: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
} satisfies Record<string, ToolAnnotations>;

interface ToolSpec<Shape extends z.ZodRawShape> {
  description: string;
  effect: keyof typeof ANNOTATIONS;
  input: Shape;
  /** The result is of no use unless it is whole, so it is never abridged. */
  whole?: true;
  /** Yields text, or a value that is sent as JSON. Of an error, only the message is sent. */
  run(input: z.output<z.ZodObject<Shape>>, context: McpContext & { signal: AbortSignal }): Promise<object | string>;
}

export function tool<Shape extends z.ZodRawShape>(name: string, spec: ToolSpec<Shape>): McpTool {
  const { description, effect, input, whole, run } = spec;
  const inputSchema: z.ZodType = z.strictObject(input);
  return (server, context) => {
    server.registerTool(name, { description, inputSchema, annotations: ANNOTATIONS[effect] }, async (args, extra) => {
      const result = await run(args as z.output<z.ZodObject<Shape>>, { ...context, signal: extra.signal });
      const shown = whole ? result : abridge(result as Value);
      return { content: [{ type: 'text', text: typeof shown === 'string' ? shown : JSON.stringify(shown) }] };
    });
  };
}

/** An argument that names something in the project, and cannot be a path that leads out of it. */
export const nameArgument = (description: string) =>
  z
    .string()
    .refine((name) => !/\.\.[/\\]|^[/\\]/.test(name), 'Give a name, not a path: no "../" and no leading "/"')
    .describe(description);

/** Any JSON. Spelled as a union, since some hosts send an argument that has no type as text. */
export const valueArgument = (description: string) =>
  z
    .union([z.string(), z.number(), z.boolean(), z.null(), z.array(z.unknown()), z.record(z.string(), z.unknown())])
    .describe(description) as z.ZodType<Value>;
