import { z } from 'zod';
import { targetSchema } from '../formats/native/schema/evaluated.ts';
import type { Remembered } from '../project/chrome/page-reader/fingerprint.ts';

/* What the recorder's code in a page tells pawl. All the words in it may be the page's. */

const target = targetSchema.options[0];
const flag = z.boolean().optional();
const selection = z
  .object({ selector: z.string(), attr: z.string(), absolute: z.boolean(), all: z.boolean() })
  .partial();

/** What the page was like just ahead of a click or a key press. */
const sceneSchema = z.object({ pageText: z.string(), fieldTexts: z.array(z.string()) });

const gestureSchema = z.discriminatedUnion('verb', [
  z.object({
    verb: z.literal('click'),
    target,
    scene: sceneSchema.optional(),
    /** An `idle` element does not look as if it took clicks, and a `field` is mostly clicked only to type into it. */
    on: z.enum(['control', 'field', 'idle', 'other']),
  }),
  z.object({ verb: z.literal('press'), key: z.string(), scene: sceneSchema.optional() }),
  z.object({
    verb: z.literal('fill'),
    target,
    /** The same for each report of one spell of typing. */
    spell: z.string(),
    /** The same for each spell in one element. */
    field: z.string(),
    text: z.string(),
    /** What the field held ahead of that spell. */
    before: z.string(),
    label: z.string(),
    purpose: z.enum(['line', 'lines', 'search', 'password', 'login-password', 'code']),
    /** The field was not there yet at the last click. */
    isNew: flag,
  }),
  z.object({ verb: z.literal('hover'), target }),
  z.object({ verb: z.literal('check'), target, checked: z.boolean() }),
  z.object({ verb: z.literal('select'), target, options: z.array(z.object({ label: z.string(), value: z.string() })) }),
  z.object({ verb: z.literal('drag'), target, to: target }),
  z.object({ verb: z.literal('upload'), target, files: z.array(z.string()) }),
  z.object({
    verb: z.literal('extract'),
    target,
    fields: z.record(z.string(), z.union([z.string(), selection])),
    more: target.optional(),
  }),
  z.object({ verb: z.literal('unrecorded'), what: z.string() }),
]);
export type PageGesture = z.output<typeof gestureSchema>;

/** What the last gesture has turned out to be. */
const hindsightSchema = z.enum(['no-gesture', 'changed-page', 'closed-overlay', 'double']);
export type Hindsight = z.output<typeof hindsightSchema>;

export const messageSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('gesture'), gesture: gestureSchema, element: z.custom<Remembered>().nullish() }),
  z.object({ kind: z.literal('hindsight'), was: hindsightSchema }),
  z.object({ kind: z.literal('next-control'), target }),
  z.object({ kind: z.literal('say'), text: z.string() }),
  z.object({ kind: z.literal('button'), button: z.enum(['extract', 'cancel', 'undo', 'finish']) }),
]);
export type Message = z.output<typeof messageSchema>;
export type Button = Extract<Message, { kind: 'button' }>['button'];

/** A text that a page has come to show since a click. A lower rank is surer to mean that the click has worked. */
export const signSchema = z.object({ text: z.string(), rank: z.number() });
export type Sign = z.output<typeof signSchema>;

/** What pawl tells each frame. */
export interface View {
  /** What a click picks, in place of acting on the page. */
  picking?: 'list' | 'next';
  lines: string[];
  notice?: string;
  knownTexts: string[];
}
