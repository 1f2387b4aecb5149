import type { z } from 'zod';
import type { Template } from '../../plan/template.ts';
import type { Value } from '../../protocol/value.ts';
import type { Place } from '../source/place.ts';
import { actionTraits, BROWSER_ACTIONS, VERBS, type Verb } from './browser-actions.ts';
import type { Context } from './context.ts';
import { type Family, readKind } from './read-kind.ts';
import { spotsOf } from './target-spots.ts';
import { listTemplate, mapTemplate } from './templates.ts';

type Action = Record<string, unknown>;

export const ACTIONS: Family<Action, Verb> = {
  noun: 'action',
  schemas: Object.fromEntries(VERBS.map((verb) => [verb, BROWSER_ACTIONS[verb].written])) as Record<Verb, z.ZodObject>,
  unavailable: { wait: 'Actions wait for conditions, never for a fixed time: use "waitFor" or "response".' },
};

export function compileBrowser(written: Value[], once: boolean, place: Place, context: Context) {
  const actions = written.flatMap((each, index) => {
    const read = readKind(ACTIONS, each, place.at(index));
    return read ? [{ verb: read.kind, action: read.value, place: place.at(index) }] : [];
  });
  const [commit, ...further] = actions.filter(({ action }) => action.commit);
  for (const { place } of further) {
    place.at('commit').error('This step already has a "commit".', 'Give each side effect a step of its own.');
  }
  if (commit?.action.optional) {
    commit.place.at('optional').error('A "commit" cannot be optional.', 'Give the step an "if" that says when to act.');
  }
  if (once && actions.length === written.length) checkOnce(actions[0]?.action, commit?.action, place);
  return {
    input: mapTemplate({
      actions: listTemplate(actions.map((each) => compileAction(each.verb, each.action, each.place, context))),
    }),
    reads: !commit && actions.every(({ verb, action }) => actionTraits(verb, action[verb]).effect === 'looks'),
    commits: commit !== undefined,
    spots: actions.flatMap(({ verb, action }, index) => spotsOf(verb, action, index + 1)),
  };
}

function checkOnce(first: Action | undefined, commit: Action | undefined, place: Place): void {
  if (!first || !('open' in first) || first.if !== undefined) {
    const hint = 'Begin with an "open" that has no "if", so that another attempt can start afresh.';
    place.at(0).error('A browser step with "once" must start with "open".', hint);
  }
  if (!commit) {
    place.error(
      'A browser step with "once" needs a "commit".',
      'Add "commit": true to the action that has the effect.',
    );
  } else if (commit.if !== undefined) {
    place.error('The "commit" of a step with "once" cannot be skipped.', 'Move its "if" to the step.');
  }
}

/** When an action's `if` is false, its other expressions are not evaluated, and the runner gets only `{if: false}`. */
function compileAction(verb: Verb, action: Action, place: Place, context: Context): Template {
  const { keys } = BROWSER_ACTIONS[verb];
  const { if: when, ...rest } = Object.fromEntries(
    Object.entries(action).map(([name, value]) => [name, keys[name]?.compile(value as never, place.at(name), context)]),
  );
  const use = mapTemplate(rest);
  return when ? { when, use, otherwise: { if: false } } : use;
}
