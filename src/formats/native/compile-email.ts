import { z } from 'zod';
import type { Template } from '../../plan/template.ts';
import type { Place } from '../source/place.ts';
import type { Context } from './context.ts';
import { filledText, text } from './schema/values.ts';
import { type Compile, compilePath, compileValue, fieldsOf, listTemplate, mapTemplate } from './templates.ts';

const addresses = z.union([filledText, z.array(filledText).min(1)], 'an address or a list of them');

export const email = z.strictObject({
  to: addresses.describe('An address such as "Ann <ann@example.com>", or a list of them.'),
  cc: addresses.optional().describe('Who gets a copy.'),
  bcc: addresses.optional().describe('Who gets a copy that the others do not see.'),
  from: filledText.optional().describe('The sender. Default: SMTP_FROM, else the user in SMTP_URL.'),
  replyTo: addresses.optional().describe('Where replies go.'),
  subject: text.describe('The subject. A line break in it becomes a space.'),
  text: text.optional().describe('The message as plain text.'),
  html: text.optional().describe('The message as HTML. A value that stands inside it is escaped.'),
  attach: z
    .union([filledText, z.array(filledText)], 'a path or a list of them')
    .optional()
    .describe('The files to attach.'),
});

const compileHtml: Compile<string> = (written, place, context) => {
  const template = compileValue(written, place, context);
  return 'text' in template ? { ...template, html: true } : template;
};

const compilePaths: Compile<string | string[]> = (written, place, context) =>
  listTemplate(
    typeof written === 'string'
      ? [compilePath(written, place, context)]
      : written.map((path, at) => compilePath(path, place.at(at), context)),
  );

export function compileEmail(mail: z.infer<typeof email>, place: Place, context: Context): Template {
  const field = fieldsOf(mail, place, context);
  const plain = ['to', 'cc', 'bcc', 'from', 'replyTo', 'subject', 'text'] as const;
  return mapTemplate({
    ...Object.fromEntries(plain.map((key) => [key, field(key, compileValue)])),
    html: field('html', compileHtml),
    attach: field('attach', compilePaths),
  });
}
