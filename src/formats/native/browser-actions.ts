import { z } from 'zod';
import { DURATION_HINT, parseDuration } from '../../plan/duration.ts';
import type { Value } from '../../protocol/value.ts';
import { guardedPathSchema, targetSchema, urlText } from './schema/evaluated.ts';
import * as values from './schema/values.ts';
import {
  type Compile,
  compileCode,
  compileDuration,
  compilePath,
  compileTyped,
  compileUrl,
  compileValue,
  listTemplate,
} from './templates.ts';

const { filledText, flag, oneKeyOf, orExpression, text } = values;

/** One key of an action, from the definition to the browser. */
interface Key<Evaluated extends z.ZodType = z.ZodType> {
  /** Checks what a definition says, in which an expression may stand for the value. Editors get it as JSON Schema. */
  written: z.ZodType;
  /** Checks the value when the step runs, after its expressions have been evaluated. */
  evaluated: Evaluated;
  compile: Compile<never>;
  /** The key may name an element. */
  isTarget?: true;
}

function key<E extends z.ZodType>(written: z.ZodType, evaluated: E, compile: Compile<never> = compileValue): Key<E> {
  return { written, evaluated, compile };
}
/** A key that takes no expression. */
const fixed = <E extends z.ZodType>(schema: E) => key(schema, schema);

const required = <E extends z.ZodType>(plain: Key<E>, description: string): Key<E> => ({
  ...plain,
  written: plain.written.describe(description),
});
const optional = <E extends z.ZodType>(plain: Key<E>, description: string): Key<z.ZodOptional<E>> => ({
  ...plain,
  written: plain.written.optional().describe(description),
  evaluated: plain.evaluated.optional(),
});

export const isUrl = (target: unknown): target is `http${string}` =>
  typeof target === 'string' && /^https?:\/\//.test(target);

const A_TARGET = 'a selector, {role, name}, {label}, {text}, {testId} or a list of these';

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
const alternatives = z.array(z.union([filledText, described], A_TARGET)).min(1);
const target = z.union([filledText, described, alternatives], A_TARGET).meta({ id: 'target' });

const selection = z.strictObject({
  selector: text.optional().describe('Within the match. Empty or absent is the match itself.'),
  attr: filledText.optional().describe('The attribute to read instead of the text.'),
  absolute: z.boolean().optional().describe("Reads it as a link, and makes that a full URL from the page's."),
  all: z.boolean().optional().describe('Makes the field a list, with every match of the selector.'),
});
const asText = z.union([text, z.number(), z.boolean()], 'Expected text').transform(String);
const wholeUrl = z.url({
  protocol: /^(https?|about|data|file)$/,
  error: 'Expected a whole URL, such as https://example.com',
});
const statuses = z.union([z.int(), z.array(z.int())], 'a status or a list of them');
const state = z.enum(['visible', 'hidden', 'enabled']);
const milliseconds = z
  .union([text, z.number()])
  .transform((value) => parseDuration(value))
  .pipe(z.number(DURATION_HINT).positive());

const targetKey: typeof key = (...parts) => ({ ...key(...parts), isTarget: true });
const TARGET = targetKey(target, targetSchema);
const TARGET_OR_URL = targetKey(target, targetSchema, (written, ...rest) =>
  (isUrl(String(written)) ? compileUrl : compileValue)(written, ...rest),
);
const TARGET_OR_PIXELS = targetKey(
  z.union([z.number(), ...target.options], `a number, ${A_TARGET}`),
  z.union([z.number(), targetSchema]),
);
const TEXTS = key(z.union([text, z.array(text)], 'text or a list of text'), z.union([asText, z.array(asText)]));
const PATH = key(filledText, guardedPathSchema, compilePath);
const PATHS = key(
  z.union([filledText, z.array(filledText)], 'a path or a list of paths'),
  z.array(guardedPathSchema),
  (written: string | string[], ...rest) => listTemplate([written].flat().map((path) => compilePath(path, ...rest))),
);
const FIELDS = key(
  orExpression(z.record(text, z.union([text, selection], 'a selector or {selector, attr}')), 'a map'),
  z.record(text, z.union([text, z.object({ ...selection.shape, attr: text.optional() })])),
  compileTyped,
);
const STATE = key(orExpression(state, '"visible", "hidden" or "enabled"'), state);
const FUNCTION = key(filledText, text.min(1), compileCode('Pass values to the function through "args".'));

const FOLLOW = optional(fixed(z.boolean()), 'The step goes on in the popup or new tab that this action opens.');

/** The keys that every action takes. */
const COMMON = {
  if: optional(key(flag, z.unknown(), compileTyped), 'The action is skipped unless this is true.'),
  as: optional(fixed(values.name), "The key under which the step's value holds this action's result."),
  commit: optional(fixed(z.boolean()), 'Marks the point of no return. A dry run stops ahead of it.'),
  timeout: optional(key(values.duration, milliseconds, compileDuration), 'How long this action may wait.'),
  optional: optional(
    fixed(z.boolean()),
    'The step goes on if this action cannot be done, as for a banner that is only sometimes there.',
  ),
  dialog: optional(
    fixed(z.enum(['accept', 'dismiss'])),
    'The answer to a confirm or prompt that this action raises. Default: dismiss.',
  ),
};

/** What the compiler, the write gate, dry runs and practice runs need to know of an action. */
export interface Traits {
  /**
   * An action that only `looks` may run in a dry run and in a check. The others are input, so the gate watches what the
   * page sends after them. `types` and `chooses` leave a form unsent, and a dry run takes back what `types` has typed.
   */
  effect: 'looks' | 'types' | 'chooses' | 'acts';
  /** The action's target must be enabled, unique and uncovered before the action can be a commit. */
  needsControl?: true;
  /** The action fetches a URL, `always` or only where one is written `instead` of a target. Fetching only looks. */
  fetches?: 'always' | 'instead';
  /** The action's success shows that the last input worked, so a request that stays open is no cause for doubt. */
  confirms?: true;
  /** The action waits for a whole page or file, and so has a longer default timeout. */
  transfers?: true;
}

/** @param entry.oneOf Optional keys, of which the action must have exactly one. */
function action<Own extends Record<string, Key>>(entry: { traits: Traits; keys: Own; oneOf?: string[] }) {
  const { traits, keys: own, oneOf } = entry;
  const keys: Record<string, Key> = { ...own, ...COMMON };
  const shape = (side: 'written' | 'evaluated') =>
    Object.fromEntries(Object.entries(keys).map(([name, each]) => [name, each[side]]));
  type Keys = Own & typeof COMMON;
  const evaluated = z.object(shape('evaluated') as { [Name in keyof Keys]: Keys[Name]['evaluated'] });
  const written = z.strictObject(shape('written'));
  return { traits, keys, written: oneOf ? written.check(oneKeyOf(oneOf, 'required')) : written, evaluated };
}

/**
 * Every browser action, by its verb: its traits, and its own keys. To add one, add its entry here. TypeScript then asks
 * for the function that performs it, in activities/browser/perform.ts.
 */
export const BROWSER_ACTIONS = {
  open: action({
    traits: { effect: 'looks', fetches: 'always', transfers: true },
    keys: {
      open: required(key(filledText, urlText.pipe(wholeUrl), compileUrl), 'Goes to this URL.'),
      expect: optional(
        fixed(z.strictObject({ status: statuses })),
        'Statuses of 400 or more that do not fail the action.',
      ),
    },
  }),
  click: action({
    traits: { effect: 'acts', needsControl: true },
    keys: {
      click: required(TARGET, 'Clicks this element.'),
      double: optional(fixed(z.boolean()), 'Makes it a double click.'),
      follow: FOLLOW,
    },
  }),
  hover: action({
    traits: { effect: 'looks' },
    keys: { hover: required(TARGET, 'Moves the mouse over this element, as to show a menu or a tooltip.') },
  }),
  fill: action({
    traits: { effect: 'types', needsControl: true },
    keys: {
      fill: required(TARGET, 'Replaces the content of this field or editor.'),
      text: optional(key(text, asText), 'The text to enter.'),
      totp: optional(
        key(filledText, text),
        'In place of `text`: the secret, as ${NAME}, whose one-time code to enter.',
      ),
      append: optional(fixed(z.boolean()), 'Adds the text to what the field holds, in place of replacing that.'),
    },
    oneOf: ['text', 'totp'],
  }),
  type: action({
    traits: { effect: 'types', needsControl: true },
    keys: {
      type: required(TARGET, 'Gives this field keystrokes, after what it holds.'),
      text: required(key(text, asText), 'The text to type.'),
    },
  }),
  check: action({
    traits: { effect: 'chooses' },
    keys: {
      check: required(TARGET, 'Checks this checkbox, radio button or switch, unless it is checked already.'),
      checked: optional(key(flag, z.boolean(), compileTyped), 'With false, it is unchecked instead.'),
    },
  }),
  drag: action({
    traits: { effect: 'acts', needsControl: true },
    keys: { drag: required(TARGET, 'Drags this element.'), to: required(TARGET, 'The element to drop it on.') },
  }),
  press: action({
    traits: { effect: 'acts' },
    keys: {
      press: required(key(filledText, asText), 'Presses a key, such as "Enter" or "Control+A".'),
      follow: FOLLOW,
    },
  }),
  select: action({
    traits: { effect: 'chooses', needsControl: true },
    keys: {
      select: required(TARGET, 'Chooses in this <select>.'),
      value: required(TEXTS, 'The option or options to choose.'),
    },
  }),
  upload: action({
    traits: { effect: 'chooses' },
    keys: {
      upload: required(TARGET, 'Gives files to this file input.'),
      files: required(PATHS, 'A path or a list of paths.'),
    },
  }),
  download: action({
    traits: { effect: 'acts', needsControl: true, fetches: 'instead', confirms: true, transfers: true },
    keys: {
      download: required(TARGET_OR_URL, "An element to click, or a URL to fetch with the browser's cookies."),
      saveTo: required(PATH, 'The path to save the file to.'),
    },
  }),
  waitFor: action({
    traits: { effect: 'looks', confirms: true },
    keys: {
      waitFor: required(TARGET, 'Waits for this element.'),
      state: optional(STATE, 'The state to wait for. Default: visible.'),
      login: optional(
        fixed(z.boolean()),
        'If the wait is in vain, the run pauses as "needs login" instead of failing.',
      ),
    },
  }),
  scroll: action({
    traits: { effect: 'looks' },
    keys: {
      scroll: required(
        TARGET_OR_PIXELS,
        'Scrolls to "top" or "bottom", "up" or "down", by so many pixels, or to an element.',
      ),
    },
  }),
  extract: action({
    traits: { effect: 'looks' },
    keys: {
      extract: required(TARGET, 'Reads every match. Without `min`, it never waits.'),
      fields: optional(FIELDS, 'For each key of the result, a selector (its text) or {selector, attr}.'),
      more: optional(TARGET, 'How to get more matches: "scroll", or an element to click.'),
      uniqueBy: optional(key(filledText, text), 'The field that tells matches apart.'),
      min: optional(key(values.count, z.int().nonnegative(), compileTyped), 'Waits for this many matches, or fails.'),
      max: optional(key(values.positiveCount, z.int().nonnegative(), compileTyped), 'The most matches to gather.'),
    },
  }),
  response: action({
    traits: { effect: 'looks', confirms: true },
    keys: {
      response: required(
        key(filledText, text.min(1)),
        'Waits for a reply whose URL fits this glob, from before the action ahead of it.',
      ),
      method: optional(key(filledText, text), 'Only a reply to this HTTP method.'),
    },
  }),
  snapshot: action({
    traits: { effect: 'looks' },
    keys: { snapshot: required(TARGET, 'Reads the accessibility tree under this element.') },
  }),
  screenshot: action({
    traits: { effect: 'looks' },
    keys: { screenshot: required(PATH, 'Saves a picture of the page to this path.') },
  }),
  eval: action({
    traits: { effect: 'acts' },
    keys: {
      eval: required(FUNCTION, 'A JavaScript function to run in the page. It is never templated; use `args`.'),
      args: optional(key(values.anyValue, z.custom<Value>()), 'The value to pass to the function.'),
    },
  }),
};

export type Verb = keyof typeof BROWSER_ACTIONS;
export const VERBS = Object.keys(BROWSER_ACTIONS) as Verb[];

/** An action's traits, given its verb's value: `download: https://…` only looks, while `download: "#pdf"` acts. */
export function actionTraits(verb: Verb, subject: unknown): Traits {
  const { traits } = BROWSER_ACTIONS[verb];
  const onlyFetches = traits.fetches === 'instead' && isUrl(subject);
  return onlyFetches ? { ...traits, effect: 'looks', needsControl: undefined } : traits;
}
