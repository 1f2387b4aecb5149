import { z } from 'zod';
import { isMap, type ValueMap } from '../../protocol/value.ts';
import { isError } from '../problem.ts';
import { parseSource } from '../source/parse-source.ts';
import { Fault } from './fault.ts';
import { isStateFile, type Scope, type State, stemOf } from './scope.ts';
import { modernName, type Tag, tagText, targetsWorkflow } from './tags.ts';

const FRONTMATTER = /^\uFEFF?---[ \t]*\r?\n([\s\S]*?)(?<=\n)---[ \t]*(?:\r?\n|$)/;

const scalar = z.union([z.string(), z.number(), z.boolean(), z.null()]).transform((value) => String(value ?? ''));
const word = scalar.transform((text) => text.trim().toLowerCase()).optional();
const allowed = z.object({ tag: z.string().transform(modernName) }).catchall(scalar);

const policySchema = z.object({
  model: word,
  effort: word,
  allowed_transitions: z
    .array(allowed)
    .nullish()
    .transform((entries) => entries ?? []),
  force_implicit: z.boolean().nullish(),
});

export const POLICY_KEYS = Object.keys(policySchema.shape);

/** What a prompt's frontmatter says. */
export type Policy = z.output<typeof policySchema>;
export type Allowed = z.output<typeof allowed>;

export const NO_POLICY: Policy = { allowed_transitions: [] };

/** @throws Fault */
export function splitFrontmatter(state: string, text: string): State {
  const [whole, yaml] = FRONTMATTER.exec(text) ?? [];
  if (whole === undefined || yaml === undefined) return { text, frontmatter: {} };
  // The newline stands for the opening line, so that errors count lines as the file does.
  return { text: text.slice(whole.length), frontmatter: parseYamlMap(`The frontmatter of ${state}`, `\n${yaml}`) };
}

/** @throws Fault */
export function parseYamlMap(subject: string, text: string): ValueMap {
  const { value, problems, repeatedKeys } = parseSource('.yaml', text);
  const problem = [...problems, ...repeatedKeys].find(isError);
  if (problem) throw new Fault(`${subject} cannot be read. Line ${problem.line}: ${problem.message}`);
  if (value === null || isMap(value)) return value ?? {};
  throw new Fault(`${subject} must be a map of keys.`);
}

/** @throws Fault */
export function policyOf(state: string, { frontmatter }: State): Policy {
  return parseKeys(policySchema, frontmatter, `The frontmatter of ${state}`);
}

/** @throws Fault */
export function parseKeys<Schema extends z.ZodType>(schema: Schema, keys: unknown, subject: string): z.output<Schema> {
  const parsed = schema.safeParse(keys);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
  throw new Fault(`${subject} is not valid. ${faults.join('; ')}.`);
}

const NAMING_KEYS = ['return', 'next', 'timeout_next'];

export function tagOf({ tag: name, target, payload, ...attributes }: Allowed): Tag {
  return { name, body: (name === 'result' ? payload : target?.trim()) ?? '', attributes };
}

/** The transition that an output without a tag takes. */
export function implicitTag({ allowed_transitions: [only, another] }: Policy): Tag | undefined {
  if (!only || another || only.tag === 'ask') return undefined;
  const isWhole = only.tag === 'result' ? only.payload !== undefined : Boolean(only.target);
  return isWhole ? tagOf(only) : undefined;
}

/** @param tag With its state names resolved. */
export function allows({ allowed_transitions: entries }: Policy, tag: Tag, scope: Scope): boolean {
  const names = (wanted: string, state = '') =>
    isStateFile(wanted) && scope.kind !== 'yaml' ? wanted === state : stemOf(wanted) === stemOf(state);
  const fitsBody = ({ target, payload }: Allowed) => {
    if (tag.name === 'result') return payload === undefined || payload.trim() === tag.body.trim();
    if (!target || tag.name === 'ask') return true;
    return targetsWorkflow(tag) ? target.replace(/\/$/, '') === tag.body.replace(/\/$/, '') : names(target, tag.body);
  };
  const fitsNames = (entry: Allowed) =>
    NAMING_KEYS.every((key) => !entry[key] || names(entry[key], tag.attributes[key]));
  return entries.length === 0 || entries.some((entry) => entry.tag === tag.name && fitsBody(entry) && fitsNames(entry));
}

/** What follows the prompt when it is sent again after a bad output. */
export function reminder({ allowed_transitions: entries }: Policy, complaint: string): string {
  const choices = entries
    .map(tagOf)
    .map((tag, index) => `${index + 1}. ${tagText({ ...tag, body: tag.body || '...' })}`);
  return [`REMINDER: ${complaint}`, 'End your reply with exactly one of these tags:', ...choices].join('\n');
}
