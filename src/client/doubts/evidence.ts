import { replaceEnvMarks, showEnvMarks } from '../../plan/env-refs.ts';
import type { RunScene } from '../../plan/machine/look-again.ts';
import { actionsIn, textsIn, typedBy } from '../../plan/sent-text.ts';
import { masker, maskValue } from '../../project/folder/mask.ts';
import { webAddress } from '../../protocol/receipt.ts';
import { shellCommand } from '../../protocol/shell-command.ts';
import { isMap, type Value, type ValueMap } from '../../protocol/value.ts';
import type { Evidence } from './types.ts';

type Env = Record<string, string>;

const MOST_TEXTS = 30;
const LONGEST_TEXT = 20_000;

/** Tells from a step's input what it sent, as whom, and where that would show. @param env The run's environment. */
export function evidenceOf({ scene, plan, facts }: RunScene, env: Env): Evidence {
  const node = plan.nodes[scene.node];
  const mask = masker(env, plan.env, plan.secrets);
  const shown = maskValue(showEnvMarks(scene.input, plan.env), mask);
  const kind = scene.isPart ? 'tool' : node?.kind === 'do' ? node.activity : 'agent';
  const { sent, ...deed } = describe(kind, isMap(shown) ? shown : {}, env);

  const platform = node && 'platform' in node ? node.platform : undefined;
  const browser = facts.realm ? 'the practice browser' : `the browser profile "${platform}"`;
  const user = scene.account && mask(String(showEnvMarks(scene.account, plan.env)));
  const account = platform ? `${user ?? 'Whoever is logged in'}, in ${browser}` : deed.account;

  const linkTo = (written: Value | undefined) => {
    const filled = replaceEnvMarks(written ?? null, plan.env, ({ name, fallback }) => env[name] || (fallback ?? ' '));
    return typeof filled === 'string' && mask(filled) === filled ? webAddress(filled) : undefined;
  };
  const own = linkTo(addressIn(scene.input));
  // A request's own address takes posts, and seldom shows them.
  const fallback = own && kind === 'http' ? new URL(own).origin : own;
  return {
    action: own && kind === 'browser' ? `Input to the page ${own}` : deed.action,
    sent: sent.slice(0, MOST_TEXTS).map(({ label, text }) => ({ label, text: text.slice(0, LONGEST_TEXT) })),
    account,
    lookAt: linkTo(scene.proof?.url) ?? linkTo(addressIn(scene.checkInput)) ?? fallback,
  };
}

function describe(kind: string, input: ValueMap, env: Env): Omit<Evidence, 'lookAt'> {
  const texts = (parts: Record<string, Value | undefined>) =>
    Object.entries(parts).flatMap(([label, value]) => textsIn(value, label));
  switch (kind) {
    case 'browser':
      return { action: 'Input to a page', sent: actionsIn(input).flatMap(typedBy) };
    case 'http': {
      const { method, url, query, headers, json, form, body, bodyFile, formFiles } = input;
      const [credential] = JSON.stringify([headers, query]).match(/\$\{\w+\}/g) ?? [];
      return {
        action: `A ${String(method).toUpperCase()} request to ${url}`,
        sent: texts({ Text: json ?? form ?? body, File: bodyFile ?? formFiles, Query: query }),
        account: credential && `Whoever ${credential} belongs to`,
      };
    }
    case 'email': {
      const { from, to, cc, bcc, subject, text, html, attach } = input;
      const user = URL.canParse(env.SMTP_URL ?? '') && new URL(env.SMTP_URL ?? '').username.replace('%40', '@');
      const message = text ?? (typeof html === 'string' ? html.replace(/<[^>]*>/g, '') : undefined);
      return {
        action: 'An email',
        sent: texts({ To: to, Cc: cc, Bcc: bcc, Subject: subject, Text: message, Attached: attach }),
        account: String(from ?? (env.SMTP_FROM || user || '')) || undefined,
      };
    }
    case 'exec':
    case 'shell': {
      const command = Array.isArray(input.argv) ? shellCommand(...input.argv.map(String)) : input.script;
      return { action: 'A command', sent: texts({ Command: command, Input: input.stdin, Variables: input.env }) };
    }
    case 'executor':
      return { action: `The script ${input.script}`, sent: texts({ Config: input.config }) };
    case 'use':
      return { action: `The plugin step "${input.name}"`, sent: texts({ Input: input.with }) };
    case 'tool':
      return { action: 'A tool call of an agent', sent: texts({ Input: input }) };
    default:
      return { action: 'The work of an agent', sent: texts({ Prompt: input.prompt }) };
  }
}

/** The address of a request, or the last page that a browser step opens ahead of its commit. */
function addressIn(input: Value | undefined): Value | undefined {
  if (!isMap(input)) return undefined;
  const actions = actionsIn(input);
  const commit = actions.findIndex(({ commit }) => commit);
  return input.url ?? actions.findLast(({ open }, at) => open && (commit < 0 || at <= commit))?.open;
}
