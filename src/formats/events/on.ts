import { homedir } from 'node:os';
import { parseDuration } from '../../plan/duration.ts';
import { checkExpression } from '../../plan/expressions/check-expression.ts';
import { ExpressionError } from '../../plan/expressions/evaluate.ts';
import { parseText } from '../../plan/expressions/parse-template.ts';
import type { EventSettings } from '../../protocol/events.ts';
import { readsEnv } from '../env-marks.ts';
import type { NativeDefinition } from '../native/schema/definition.ts';
import type { Place } from '../source/place.ts';

export type On = NonNullable<NativeDefinition['on']>;

const SETTLE_MS = 3000;
const ONE_VARIABLE = /^\s*\$\{([A-Za-z_]\w*)\}\s*$/;
const KNOWN = { names: ['input', 'config'], fields: { input: ['headers', 'query', 'text', 'json'] } };

/** What `pawl schedule apply` stores of a definition's `on`. */
export function eventSettingsOf({ webhook, files }: On = {}): Partial<EventSettings> {
  const secretName = webhook && ONE_VARIABLE.exec(webhook.secret)?.[1];
  const long = typeof files === 'string' ? { path: files } : files;
  return {
    ...(secretName && {
      webhook: {
        secretName,
        signature: webhook.signature ?? 'bearer',
        ...(webhook.key !== undefined && { key: webhook.key }),
        ...(webhook.if !== undefined && { if: webhook.if }),
      },
    }),
    ...(long && { files: { pattern: long.path.trim(), settleMs: parseDuration(long.settle ?? SETTLE_MS) ?? 0 } }),
  };
}

/** Parts a pattern of files into the folder that it names outright, and the pattern below that. */
export function splitPattern(pattern: string): { folder: string; glob: string } {
  const parts = pattern.replace(/^~(?=\/)/, homedir).split('/');
  // Brackets and parentheses in a folder's name, as in "Dropbox (Work)", are only its name.
  const firstWild = parts.findIndex((part) => /[*?{]/.test(part));
  const fixed = firstWild < 0 ? parts.length - 1 : firstWild;
  const folder = parts.slice(0, fixed).join('/') || (pattern.startsWith('/') ? '/' : '.');
  return { folder, glob: parts.slice(fixed).join('/') || '*' };
}

export function checkOn({ webhook, files }: On, place: Place): void {
  if (webhook) checkWebhook(webhook, place.at('webhook'));
  const pattern = typeof files === 'string' ? files : files?.path;
  if (pattern !== undefined && (readsEnv(pattern) || pattern.includes('{{'))) {
    place.at('files').error('Nothing is filled in here.', 'Write the pattern itself, such as "inbox/*.csv".');
  }
}

function checkWebhook({ secret, key, if: condition }: NonNullable<On['webhook']>, place: Place): void {
  if (!ONE_VARIABLE.test(secret)) {
    const hint = 'Write "${HOOK_SECRET}", and put HOOK_SECRET in .env.';
    place.at('secret').error('"secret" must name one variable, so that the secret is stored nowhere else.', hint);
  }
  if (key !== undefined && !/\{\{.*\binput\b/s.test(key)) {
    const hint = 'Write it as "{{ input.json.id }}" or the like, or leave it out.';
    place.at('key').error('This key is the same for every event, so only the first would start a run.', hint);
  }
  if (key !== undefined) checkTemplate(key, place.at('key'));
  if (typeof condition === 'string') checkTemplate(condition, place.at('if'));
}

function checkTemplate(text: string, place: Place): void {
  const hint = 'It sees "input" and "config". Expressions are CEL: see docs/reference/expressions.md.';
  if (readsEnv(text)) place.error('${NAME} cannot be used here.', hint);
  try {
    const template = parseText(text);
    for (const part of 'text' in template ? template.text : [template]) {
      if (typeof part !== 'object' || !('expr' in part)) continue;
      for (const message of checkExpression(part.expr, KNOWN)) place.error(message, hint);
    }
  } catch (error) {
    if (!(error instanceof ExpressionError)) throw error;
    place.error(error.message, hint);
  }
}
