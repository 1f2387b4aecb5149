import type { ValueMap } from '../protocol/value.ts';
import { markedName } from './env-refs.ts';
import { nearest } from './nearest.ts';
import type { Plan, PlanNode } from './plan.ts';
import type { Template } from './template.ts';

/* What a definition does with the keys of its config, as far as its text shows. */

export const SECRET_NAME = /KEY|TOKEN|SECRET|PASSW(OR)?D|PASSPHRASE|(^|_)(PASS|PAT|AUTH|COOKIES?)$|WEBHOOK(_URL)?$/i;

/** Stands in for a secret. */
export const MASK = '***';

/** The steps of the file that a procedure is written in. */
function stepsOf(plan: Plan, name: string): PlanNode[] {
  const file = plan.nodes[plan.procedures[name]?.body ?? -1]?.source.file;
  return plan.nodes.filter(({ source }) => source.file === file);
}

/**
 * The first given key that the procedure never reads and that resembles one of its own. Such a slip leaves the default
 * in force, which may be another recipient or a higher limit.
 */
export function misspeltSetting(
  plan: Plan,
  name: string,
  given: string[],
  known = Object.keys(plan.procedures[name]?.config ?? {}),
): { key: string; meant: string } | undefined {
  const strange = given.filter((key) => !known.includes(key));
  if (strange.length === 0) return undefined;
  const text = JSON.stringify([stepsOf(plan, name), plan.procedures[name]?.result, plan.notify]);
  // A program that is handed the whole config may read any key.
  if (/(?<![\w.])config(?![\w.]|":)/.test(text)) return undefined;
  const read = keysIn(text);
  for (const key of strange.filter((key) => !read.includes(key))) {
    const meant = nearest(key, known);
    if (meant !== undefined) return { key, meant };
  }
  return undefined;
}

/** The keys that may say where a procedure sends a secret. A model that could set one could have it sent anywhere. */
export function addressSettings(plan: Plan, name: string): string[] {
  if (!usesSecret(plan, name)) return [];
  const config: ValueMap = plan.procedures[name]?.config ?? {};
  const written = Object.keys(config).filter((key) => {
    const text = JSON.stringify(config[key]);
    return /"(https?|wss?):\/\//i.test(text) || markedName(text) !== undefined;
  });
  const urls = stepsOf(plan, name).flatMap((node) =>
    node.kind === 'do' && node.activity === 'http' && 'map' in node.input ? (node.input.map.url ?? []) : [],
  );
  return [...new Set([...written, ...urls.flatMap((url) => keysIn(JSON.stringify(originOf(url))))])];
}

const keysIn = (text: string) => [...text.matchAll(/\bconfig\.\??(\w+)/g)].map(([, key = '']) => key);

/** The parts of a URL that come ahead of its path. */
function originOf(url: Template): unknown[] {
  if (!('text' in url)) return [url];
  const path = url.text.findIndex((part) => typeof part === 'string' && /[/?#]/.test(part.replace('://', '')));
  return path < 0 ? url.text : url.text.slice(0, path);
}

function usesSecret(plan: Plan, name: string, callers: string[] = []): boolean {
  if (callers.includes(name)) return false;
  const steps = stepsOf(plan, name);
  const text = JSON.stringify([steps, plan.procedures[name]?.config]);
  const secrets = Object.entries(plan.env).filter(
    ([, ref]) => SECRET_NAME.test(ref.name) || plan.secrets.includes(ref.name),
  );
  if (secrets.some(([mark]) => text.includes(mark))) return true;
  // A pipeline's procedures share one file, so following their calls would only go round.
  const called = steps.flatMap((node) => (node.kind === 'call' ? node.procedure : []));
  return called.some((callee) => stepsOf(plan, callee)[0] !== steps[0] && usesSecret(plan, callee, [...callers, name]));
}
