import type { InboxItem, Repair, Value } from '../../client/index.ts';
import { INBOX_KINDS } from '../../protocol/inbox-kinds.ts';
import { outcomesOfRepair } from '../../protocol/repair-words.ts';
import { schemaInWords } from '../../protocol/schema-words.ts';
import { ago, type Colors, colors, indent, oneLine, plain, roughly } from '../text.ts';

/** An item with its whole text, since that text is what a person approves. */
export function itemView(item: InboxItem, c: Colors): string {
  const { id, kind, title, text, about, workflow, step, schema, since, expiresAt, practice, repair } = item;
  const left = expiresAt && `${roughly(Date.parse(expiresAt) - Date.now())} left`;
  const facts = [id, practice && 'practice', workflow, step, ago(since), left];
  const hidesSomething = plain(text) !== text.replaceAll('\r\n', '\n');
  return [
    `${c.bold(oneLine(title ?? INBOX_KINDS[kind].heading))}  ${c.dim(oneLine(facts.filter(Boolean).join(', ')))}`,
    about && c.dim(indent(plain(about), '> ')),
    indent(plain(text), c.dim('│ ')),
    hidesSomething && c.yellow('The text also holds control characters, which `pawl inbox --json` shows.'),
    schema && !isAnyText(schema) && c.dim(`The answer must be ${plain(schemaInWords(schema))}.`),
    repair && c.dim(plain(repairLines(repair))),
    ...fileLines(item).map((line) => c.dim(oneLine(line))),
  ]
    .filter(Boolean)
    .join('\n');
}

/** An item, and what to type to settle it. */
export const itemWithCommand = (item: InboxItem) => `${itemView(item, colors)}\n${colors.cyan(plain(item.command))}`;

const isAnyText = (schema: Value) => JSON.stringify(schema) === '{"type":"string"}';

function repairLines(repair: Repair): string {
  const { approve, reject } = outcomesOfRepair(repair);
  return `If you approve: ${approve}\nIf you reject: ${reject}`;
}

function fileLines({ files, repair }: InboxItem): string[] {
  if (repair)
    return repair.changes.flatMap(({ spot, screenshot }) =>
      screenshot ? [`Action ${spot.action}, marked: ${screenshot}`] : [],
    );
  const shown = files?.shown.map(({ label, path }) => `${label}: ${path}`) ?? [];
  if (!files?.upload) return shown;
  const { slots, types } = files.upload;
  const ofType = (allowed: string[] = []) => (allowed.length > 0 ? ` (${allowed.join(', ')})` : '');
  const needed = slots?.map((slot) => `Needs --file ${slot.name}=PATH${ofType(slot.types)}`);
  return [...shown, ...(needed ?? [`Takes files with --file PATH${ofType(types)}`])];
}
