import { z } from 'zod';
import { guardedPathSchema, urlText } from '../../formats/native/schema/evaluated.ts';
import { valueSchema } from '../value-text.ts';

const entries = z.record(z.string(), valueSchema).nullish();
const status = z.int().min(100).max(599);

export const httpSchema = z.object({
  url: urlText,
  method: z
    .string()
    .regex(/^(?!connect$)[a-z-]+$/i, 'Expected an HTTP method such as GET or POST')
    .nullish(),
  query: entries,
  headers: entries,
  json: valueSchema.optional(),
  body: z.string('Expected text; send other values with "json"').optional(),
  bodyFile: guardedPathSchema.optional(),
  form: z.record(z.string(), valueSchema).optional(),
  formFiles: z.record(z.string(), guardedPathSchema).optional(),
  saveTo: guardedPathSchema.optional(),
  expect: z
    .object({ status: z.union([status, z.array(status).min(1)]).nullish(), contentType: z.string().nullish() })
    .nullish(),
});

export type HttpInput = z.output<typeof httpSchema>;
