import type { InspectedList, Inspection, PageControl } from '../../client/index.ts';
import { count as counted } from '../../protocol/clip.ts';
import { toJson } from '../output.ts';
import { colors, oneLine } from '../text.ts';

/** A YAML list of actions, of which any can be pasted under `browser:`. All else is a comment. */
export function inspectionView({ url, title, warnings, lists, controls }: Inspection): string {
  return [
    [comment(`${title} (${url})`), ...warnings.map((warning) => colors.yellow(`# ${oneLine(warning)}`))],
    controls.length > 0 ? controls.map(controlView) : [comment('The page has no controls.')],
    ...lists.map(listView),
  ]
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

function controlView({ verb, target, shows, options, password, disabled }: PageControl): string {
  const rest = {
    click: {},
    check: {},
    fill: { text: password ? '${PASSWORD}' : '' },
    select: { value: options?.[0] ?? '' },
    upload: { files: ['FILE'] },
  }[verb];
  const remarks = [shows, options?.join(' | '), disabled && 'disabled'].filter(Boolean).join('; ');
  return `- ${flow({ [verb]: target, ...rest })}${remarks && `  ${comment(remarks)}`}`;
}

function listView({ action: { extract, fields, ...rest }, count, sample }: InspectedList): string[] {
  return [
    comment(`${counted(count, 'row')}, the first: ${flow(sample)}`),
    `- extract: ${flow(extract)}`,
    '  fields:',
    ...Object.entries(fields).map((field) => `    ${entry(field)}`),
    ...Object.entries(rest).map((key) => `  ${entry(key)}`),
  ];
}

const comment = (text: string) => colors.dim(`# ${oneLine(text)}`);

const entry = ([key, value]: [string, unknown]) => `${isPlain(key) ? key : toJson(key)}: ${flow(value)}`;

const isPlain = (text: string) => /^[a-z]\w*$/i.test(text) && !/^(true|false|null)$/i.test(text);

function flow(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(flow).join(', ')}]`;
  if (value && typeof value === 'object') return `{${Object.entries(value).map(entry).join(', ')}}`;
  if (typeof value !== 'string') return toJson(value);
  if (isPlain(value)) return value;
  // A selector has double quotes of its own, which read badly with a backslash each.
  return value.includes('"') && value === oneLine(value) ? `'${value.replaceAll("'", "''")}'` : toJson(value);
}
