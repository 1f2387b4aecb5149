import type { Template } from '../../plan/template.ts';
import { isMap, type Value } from '../../protocol/value.ts';
import type { Place } from '../source/place.ts';
import type { Context } from './context.ts';
import type { HttpRequest } from './schema/activity-steps.ts';
import {
  compileEntries,
  compilePath,
  compileTyped,
  compileUrl,
  compileValue,
  fieldsOf,
  mapTemplate,
} from './templates.ts';

/** @returns `method` is undefined when only the run will know it. */
export function compileHttp(
  request: HttpRequest,
  place: Place,
  context: Context,
): { input: Template; method?: string } {
  const field = fieldsOf(request, place, context);
  const hasBody = [request.json, request.body, request.bodyFile, request.form].some((body) => body !== undefined);
  const written = request.method ?? (hasBody ? 'POST' : 'GET');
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
    expect: field('expect', compileValue),
  });
  return { input, method };
}

const fileIn = (entry: Value) =>
  isMap(entry) && typeof entry.file === 'string' && Object.keys(entry).length === 1 ? entry.file : undefined;

/** Files are set apart here, so that a value which looks like `{file: PATH}` can never name one. */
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
