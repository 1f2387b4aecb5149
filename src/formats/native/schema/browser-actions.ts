import { z } from 'zod';
import { anyValue, duration, filledText, flag, name, oneKeyOf, orExpression, positiveCount, text } from './values.ts';

const TARGET = 'a selector, {role, name}, {label}, {text}, {testId} or a list of these';

const described = z
  .strictObject({
    role: filledText.optional().describe('An ARIA role, such as "button" or "textbox".'),
    name: text.optional().describe('With `role`: the accessible name.'),
    label: filledText.optional().describe('The text of the label of a form control.'),
    text: filledText.optional().describe('Text that the element shows.'),
    testId: filledText.optional().describe('The value of its data-testid attribute.'),
    exact: flag.optional().describe('Match the whole name, label or text, and its case.'),
  })
  .check(oneKeyOf(['role', 'label', 'text', 'testId'], 'required'));

const alternatives = z.array(z.union([filledText, described], TARGET)).min(1);
const target = z.union([filledText, described, alternatives], TARGET).meta({ id: 'target' });

const field = z.union(
  [
    text,
    z.strictObject({
      selector: text.optional().describe('Within the match. Empty or absent is the match itself.'),
      attr: filledText.optional().describe('The attribute to read instead of the text.'),
      absolute: z.boolean().optional().describe("Reads it as a link, and makes that a full URL from the page's."),
    }),
  ],
  'a selector or {selector, attr}',
);

const action = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.strictObject({
    ...shape,
    if: flag.optional().describe('The action is skipped unless this is true.'),
    as: name.optional().describe("The key under which the step's value holds this action's result."),
    commit: z.boolean().optional().describe('Marks the point of no return. A dry run stops ahead of it.'),
    timeout: duration.optional().describe('How long this action may wait.'),
    dialog: z
      .enum(['accept', 'dismiss'])
      .optional()
      .describe('The answer to a confirm or prompt that this action raises. Default: dismiss.'),
  });

export const actionSchemas = {
  open: action({
    open: filledText.describe('Goes to this URL.'),
    expect: z
      .strictObject({ status: z.union([z.int(), z.array(z.int())], 'a status or a list of them') })
      .optional()
      .describe('Statuses of 400 or more that do not fail the action.'),
  }),
  click: action({ click: target.describe('Clicks this element.') }),
  fill: action({
    fill: target.describe('Replaces the content of this field or editor.'),
    text: text.describe('The text to enter.'),
  }),
  press: action({ press: filledText.describe('Presses a key, such as "Enter" or "Control+A".') }),
  select: action({
    select: target.describe('Chooses in this <select>.'),
    value: z.union([text, z.array(text)], 'text or a list of text').describe('The option or options to choose.'),
  }),
  upload: action({
    upload: target.describe('Gives files to this file input.'),
    files: z
      .union([filledText, z.array(filledText)], 'a path or a list of paths')
      .describe('A path or a list of paths.'),
  }),
  download: action({
    download: target.describe("An element to click, or a URL to fetch with the browser's cookies."),
    saveTo: filledText.describe('The path to save the file to.'),
  }),
  waitFor: action({
    waitFor: target.describe('Waits for this element.'),
    state: orExpression(z.enum(['visible', 'hidden', 'enabled']), '"visible", "hidden" or "enabled"')
      .optional()
      .describe('The state to wait for. Default: visible.'),
    login: z
      .boolean()
      .optional()
      .describe('If the wait is in vain, the run pauses as "needs login" instead of failing.'),
  }),
  scroll: action({
    scroll: z
      .union([z.number(), ...target.options], `a number, ${TARGET}`)
      .describe('Scrolls to "top" or "bottom", "up" or "down", by so many pixels, or to an element.'),
  }),
  extract: action({
    extract: target.describe('Reads every match. It never waits.'),
    fields: orExpression(z.record(z.string(), field), 'a map')
      .optional()
      .describe('For each key of the result, a selector (its text) or {selector, attr}.'),
    more: target.optional().describe('How to get more matches: "scroll", or an element to click.'),
    uniqueBy: filledText.optional().describe('The field that tells matches apart.'),
    max: positiveCount.optional().describe('The most matches to gather.'),
  }),
  response: action({
    response: filledText.describe('Waits for a reply whose URL fits this glob, from before the action ahead of it.'),
    method: filledText.optional().describe('Only a reply to this HTTP method.'),
  }),
  snapshot: action({ snapshot: target.describe('Reads the accessibility tree under this element.') }),
  screenshot: action({ screenshot: filledText.describe('Saves a picture of the page to this path.') }),
  eval: action({
    eval: filledText.describe('A JavaScript function to run in the page. It is never templated; use `args`.'),
    args: anyValue.optional().describe('The value to pass to the function.'),
  }),
};

export type Action = z.infer<(typeof actionSchemas)[keyof typeof actionSchemas]>;
