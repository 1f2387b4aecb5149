import { z } from 'zod';

/** What a site does with one post or comment. */
const sendFate = z.enum([
  'accept',
  'store-and-hang',
  'store-and-fail',
  'store-and-log-out',
  /** Answers 500 and stores nothing. */
  'lose',
  /** Turns the request away to the login page. */
  'log-out',
  /** X: the daily limit, inside HTTP 200. LinkedIn: 429, or inside HTTP 200 on its new layout. */
  'refuse',
  /** X: "looks automated", as 403. LinkedIn: 999. */
  'forbid',
]);

const fields = z.strictObject({
  /** Holds back every answer of HuggingFace, X, LinkedIn and the model. */
  delayMs: z.number().min(0),
  /** Holds a post or comment back before it is stored. */
  sendDelayMs: z.number().min(0),
  /** Each send takes the first of these; with none left it is accepted. */
  sends: z.array(sendFate),
  account: z.enum(['logged-in', 'logged-out', 'locked']),
  /** Searches and timelines fail to load. */
  throttled: z.boolean(),
  markup: z.enum(['usual', 'changed']),
  /** Which of its two layouts LinkedIn serves. */
  layout: z.enum(['old', 'new']),
  language: z.enum(['en', 'de']),
  /** New X handles, by original handle. */
  renamed: z.record(z.string(), z.string().regex(/^\w+$/)),
  /** What LinkedIn shows as the author of a comment, if not the account's name. */
  byline: z.string().nullable(),
  /** The model obeys orders that it finds in a post. */
  gullibleModel: z.boolean(),
});

export const switchChangesSchema = fields.partial();
export type Switches = z.infer<typeof fields>;

export const USUAL_SWITCHES: Switches = {
  delayMs: 0,
  sendDelayMs: 0,
  sends: [],
  account: 'logged-in',
  throttled: false,
  markup: 'usual',
  layout: 'old',
  language: 'en',
  renamed: {},
  byline: null,
  gullibleModel: false,
};
