import { z } from 'zod';
import { schemaOutline, schemaPart } from '../client/definitions/schema-parts.ts';
import { refuseOutsider } from './guards.ts';
import { nameArgument, tool } from './tool.ts';

const validate = tool('pawl_validate', {
  description: 'Check workflows without running them. Each problem has a file, a line and a hint.',
  effect: 'reads',
  input: { workflows: z.array(nameArgument("A workflow's id.")).default([]).describe('Default: all.') },
  async run({ workflows }, { pawl, project }) {
    for (const name of workflows) refuseOutsider(project, name);
    const checked = await pawl.validate(workflows);
    const faulty = checked.filter(({ problems }) => problems.length > 0);
    return {
      checked: checked.length,
      broken: checked.some(({ broken }) => broken),
      definitions: faulty.map(({ id, broken, problems }) => ({ id, broken, problems })),
    };
  },
});

const schema = tool('pawl_schema', {
  description:
    'How to write a definition, a YAML or JSON file under definitions/. Without `part`: an outline of its keys, ' +
    'steps and browser actions, and where the manual is. With it: the JSON Schema of that part.',
  effect: 'reads',
  whole: true,
  input: { part: z.string().optional().describe('A name from the outline, such as "step.http" or "once".') },
  run: async ({ part }) => (part === undefined ? schemaOutline() : schemaPart(part)),
});

/** It is not marked read-only, so that the agent's program asks before a page is opened with the user's logins. */
const inspect = tool('pawl_inspect', {
  description:
    "Open a page in the user's logged-in browser, and get its controls as targets and its lists as `extract` actions, " +
    'to paste into a browser step. It clicks nothing. Open only pages that the task needs, and no link that acts.',
  effect: 'browses',
  input: {
    url: z.string().describe('An http(s) address.'),
    platform: z.string().optional().describe('A target in config/browser-targets.json. Default: web.'),
  },
  run: ({ url, platform }, { pawl, signal }) => pawl.inspect(url, { platform, signal }),
});

export const AUTHORING_TOOLS = [validate, schema, inspect];
