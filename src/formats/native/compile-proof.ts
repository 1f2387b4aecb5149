import type { Check, DoNode, Proof } from '../../plan/plan.ts';
import { SECRET_NAME } from '../../plan/settings.ts';
import type { Template } from '../../plan/template.ts';
import { isMap } from '../../protocol/value.ts';
import type { Place } from '../source/place.ts';
import type { Context, NodeBody } from './context.ts';
import type { OnceSettings } from './schema/modifiers.ts';
import { compileDuration, compileUrl, compileValue, fieldsOf, listTemplate, mapTemplate } from './templates.ts';

const LOOK_TIMEOUT_MS = 30_000;

/** The keys of each kind's input that hold what it sends. */
const SENT_KEYS: Partial<Record<DoNode['activity'], string[]>> = {
  http: ['json', 'form', 'body'],
  exec: ['argv', 'stdin', 'env'],
  shell: ['stdin', 'env'],
  use: ['with'],
};

/** Compiles a proof, and the check that looks for it when the step is in doubt. */
export function compileProof(
  written: NonNullable<OnceSettings['proof']>,
  step: NodeBody<DoNode>,
  place: Place,
  context: Context,
): { proof: Proof; check: Check } {
  const settings = typeof written === 'string' ? { url: written } : written;
  const field = fieldsOf(settings, place, context);
  const text = field('text', compileValue);
  const texts = text ? [text] : textsSentBy(step);
  if (texts.length === 0) {
    place.error('This step types or sends no text for its proof to look for.', 'Write the proof as {url, text}.');
  }
  const { url, headers, query } = step.activity === 'http' ? partsOf(step.input) : {};
  const request = mapTemplate({
    url: compileUrl(settings.url, typeof written === 'string' ? place : place.at('url'), context),
    within: field('within', compileValue),
    texts: mapTemplate({
      own: listTemplate(texts.filter((each) => !isFixed(each))),
      fixed: listTemplate(texts.filter(isFixed)),
    }),
    sender: url && mapTemplate({ url, headers, query }),
  });
  const absentAfter = field('absentAfter', compileDuration);
  const look: DoNode = {
    kind: 'do',
    name: 'proof',
    source: place.position,
    next: null,
    plumbing: true,
    activity: 'proof',
    input: { expr: 'self' },
    timeout: { value: LOOK_TIMEOUT_MS },
    repeat: 'after-crash',
    inDryRun: 'run',
    stopGraceMs: 0,
    platform: step.platform,
  };
  const body = context.unit.draft.addBlock([{ node: look, place }]);
  return { proof: { request, absentAfter }, check: { body, found: { value: false }, absent: absentAfter } };
}

function textsSentBy({ activity, input }: NodeBody<DoNode>): Template[] {
  const parts = partsOf(input);
  if (activity !== 'browser') return (SENT_KEYS[activity] ?? []).flatMap((key) => leavesOf(parts[key]));
  const typedBy = (action: Template): Template[] =>
    'when' in action
      ? typedBy(action.use).map((use) => ({ when: action.when, use, otherwise: null }))
      : leavesOf(partsOf(action).text);
  return Object.values(partsOf(parts.actions)).flatMap(typedBy);
}

/** The entries of a list or a map, however it was compiled. */
function partsOf(template: Template | undefined): Record<string, Template> {
  if (!template) return {};
  if ('map' in template) return template.map;
  if ('list' in template) return Object.fromEntries(template.list.entries());
  const hasParts = 'value' in template && (isMap(template.value) || Array.isArray(template.value));
  const entries = hasParts ? Object.entries(template.value as object) : [];
  return Object.fromEntries(entries.map(([key, value]) => [key, { value }]));
}

function leavesOf(template: Template | undefined): Template[] {
  if (!template) return [];
  if ('expr' in template || 'text' in template) return namesSecret(template) ? [] : [template];
  if ('value' in template && typeof template.value === 'string') return [template];
  return Object.entries(partsOf(template)).flatMap(([key, part]) => (SECRET_NAME.test(key) ? [] : leavesOf(part)));
}

/** As `{{ row.password }}` does. */
function namesSecret(text: Template): boolean {
  const parts = 'text' in text ? text.text : [text];
  return parts.some(
    (part) => typeof part === 'object' && 'expr' in part && /passw|secret|token|api_?key/i.test(part.expr),
  );
}

const isFixed = (text: Template) => 'value' in text || ('expr' in text && /^\s*config\.[\w.]+\s*$/.test(text.expr));
