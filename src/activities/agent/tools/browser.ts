import { z } from 'zod';
import { BROWSER_TOOL } from '../../../plan/agent-turn.ts';
import type { ValueMap } from '../../../protocol/value.ts';
import { StepError } from '../../step-runner.ts';
import { urlArgument } from './fetch.ts';
import { defineTool } from './tool.ts';

const args = {
  action: z.enum(['open', 'look', 'scroll', 'click', 'fill', 'select', 'press']),
  url: urlArgument.optional().describe('For open.'),
  target: z
    .string()
    .optional()
    .describe('For click, fill and select: a Playwright selector, such as role=button[name="Save"], text=Next or CSS.'),
  text: z.string().optional().describe('What to fill in, the option to select, or the key to press, such as Enter.'),
};
type Args = z.output<z.ZodObject<typeof args>>;

export const browserTool = defineTool({
  name: BROWSER_TOOL,
  description: "Takes one action in the user's logged-in browser, and gives the page as it then is.",
  args,
  onlyReads: ({ action }) => ['open', 'look', 'scroll'].includes(action),
  async run(given, context) {
    const { runBrowser } = await import('../../browser/run-browser.ts');
    const actions = [...actionsFor(given), { snapshot: 'body', as: 'page' }];
    const { value } = await runBrowser({ actions }, { ...context, commitsEachInput: true });
    const { url, page } = value as ValueMap;
    return `${url}\n${page}`;
  },
});

/** Any action that may have an effect is a `commit`, so that it is not taken again after a login. */
function actionsFor(given: Args): ValueMap[] {
  const need = (key: keyof Args) => {
    const value = given[key];
    if (value === undefined) throw new StepError(`The action "${given.action}" needs "${key}".`);
    return value;
  };
  switch (given.action) {
    case 'look':
      return [];
    case 'open':
      return [{ open: need('url') }];
    case 'scroll':
      return [{ scroll: 'down' }];
    case 'click':
      return [{ click: need('target'), commit: true }];
    case 'fill':
      return [{ fill: need('target'), text: need('text'), commit: true }];
    case 'select':
      return [{ select: need('target'), value: need('text'), commit: true }];
    case 'press':
      return [{ press: need('text'), commit: true }];
  }
}
