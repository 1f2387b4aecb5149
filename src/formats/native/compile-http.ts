import { z } from 'zod';
import type { Template } from '../../plan/template.ts';
import { isIdempotentMethod } from '../../protocol/http.ts';
import { isMap, type Value } from '../../protocol/value.ts';
import type { Place } from '../source/place.ts';
import type { Context } from './context.ts';
import { parseKeys, parseKeysFit } from './schema/parse.ts';
import { anyValue, filledText, mapOrExpression, oneKeyOf, orExpression, text } from './schema/values.ts';
import {
  compileEntries,
  compilePath,
  compileTyped,
  compileUrl,
  compileValue,
  fieldsOf,
  mapTemplate,
} from './templates.ts';

const status = orExpression(z.int().min(100).max(599), 'an HTTP status');

export const http = z
  .strictObject({
    url: filledText.describe('The URL to request.'),
    method: filledText.optional().describe('The HTTP method. Default: GET, or POST when there is a body.'),
    query: mapOrExpression.optional().describe('Query parameters. Null entries are left out.'),
    headers: mapOrExpression.optional().describe('Request headers. Null entries are left out.'),
    json: anyValue.optional().describe('A value to send as JSON.'),
    body: text.optional().describe('Text to send as it is.'),
    bodyFile: filledText.optional().describe('The path of a file to send.'),
    form: mapOrExpression.optional().describe('Form fields. A file is {file: PATH}.'),
    saveTo: filledText.optional().describe('The path to save the reply to.'),
    ...parseKeys,
    expect: z
      .strictObject({
        status: z
          .union([...status.options, z.array(status).min(1)], 'an HTTP status or a list of them')
          .optional()
          .describe('The status, or statuses, to accept. Default: 2xx.'),
        contentType: filledText.optional().describe('The content type to accept.'),
      })
      .optional()
      .describe('The step fails unless the reply fits: {status, contentType}.'),
  })
  .check(oneKeyOf(['json', 'body', 'bodyFile', 'form'], 'optional'), parseKeysFit);

type HttpRequest = z.infer<typeof http>;

export function compileHttp(request: HttpRequest, place: Place, context: Context) {
  const field = fieldsOf(request, place, context);
  const hasBody = [request.json, request.body, request.bodyFile, request.form].some((body) => body !== undefined);
  const written = request.method ?? (hasBody ? 'POST' : 'GET');
  // Undefined if it is an expression, so that only the run will know it.
  const method = /^[a-z]+$/i.test(written) ? written.toUpperCase() : undefined;
  const input = mapTemplate({
    url: field('url', compileUrl),
    method: method ? { value: method } : field('method', compileValue),
    query: field('query', compileTyped),
    headers: field('headers', compileTyped),
    json: field('json', compileValue),
    body: field('body', compileValue),
    bodyFile: field('bodyFile', compilePath),
    ...compileForm(request.form, place.at('form'), context),
    saveTo: field('saveTo', compilePath),
    parse: field('parse', compileValue),
    sheet: field('sheet', compileValue),
    expect: field('expect', compileValue),
  });
  return { input, reads: method === 'GET' || method === 'HEAD', repeatable: isIdempotentMethod(method ?? '') };
}

const fileIn = (entry: Value) =>
  isMap(entry) && typeof entry.file === 'string' && Object.keys(entry).length === 1 ? entry.file : undefined;

/** Only the definition's text can name a file to send. An expression that yields `{file: PATH}` is a plain field. */
function compileForm(form: HttpRequest['form'], place: Place, context: Context): Record<string, Template> {
  if (form === undefined) return {};
  if (typeof form === 'string') return { form: compileTyped(form, place, context) };
  const fields = Object.entries(form).filter(([, entry]) => fileIn(entry) === undefined);
  const files = Object.entries(form).flatMap(([name, entry]) => {
    const path = fileIn(entry);
    return path === undefined ? [] : [[name, compilePath(path, place.at(name, 'file'), context)] as const];
  });
  return {
    form: mapTemplate(compileEntries(Object.fromEntries(fields), place, context)),
    ...(files.length > 0 && { formFiles: mapTemplate(Object.fromEntries(files)) }),
  };
}
