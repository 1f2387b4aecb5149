import type { Outline, OutlineWay } from '../../plan/plan.ts';
import { isPrompt, stemOf } from './scope.ts';
import { isComputed, type Survey } from './survey.ts';
import { isCall, isFork, isReset, type Tag, targetsState, targetsWorkflow } from './tags.ts';

export const labelOf = (scope: string, state: string) => `${scope}/${state}`;

const kindOf = (state: string) => (isPrompt(state) ? 'agent' : 'shell');

/** Yields how a graph shows each state of the scope, with its tagged transitions. */
export function outliner(survey: Survey): (state: string) => Outline {
  const calls = [...survey.states.values()].flatMap(({ name, tags }) =>
    tags
      .filter((tag) => isCall(tag) && targetsState(tag))
      .map((tag) => ({ caller: name, back: tag.attributes.return, from: survey.resultStatesOf(tag.body) })),
  );

  function resultWays(state: string): OutlineWay[] {
    const returns = calls
      .filter(({ from }) => from.includes(state))
      .flatMap(({ caller, back }) => wayTo(survey, back, `return (${stemOf(caller)})`, true));
    return returns.length > 0 ? returns : [{ to: null, label: 'result' }];
  }

  return (state) => {
    const tags = survey.states.get(state)?.tags ?? [];
    const ways = tags.flatMap((tag) => (tag.name === 'result' ? resultWays(state) : waysOf(tag, survey)));
    return { kind: kindOf(state), ways };
  };
}

function waysOf(tag: Tag, survey: Survey): OutlineWay[] {
  const { name, body, attributes } = tag;
  if (name === 'ask') {
    return [...wayTo(survey, attributes.next, 'ask'), ...wayTo(survey, attributes.timeout_next, 'ask timeout', true)];
  }
  const label = attributes.input ? `${name} [input]` : name;
  const dashed = isReset(tag) || isFork(tag) || undefined;
  const onward = isFork(tag) ? wayTo(survey, attributes.next, 'fork next') : [];
  if (!targetsWorkflow(tag)) return [...wayTo(survey, body, label, dashed), ...onward];
  const workflow = { label: `workflow ${body}`, title: body, kind: 'call' };
  const back = isCall(tag) ? wayTo(survey, attributes.return, 'return', true) : [];
  return [{ to: workflow, label, dashed }, ...back.map((way) => ({ ...way, from: workflow })), ...onward];
}

export function wayTo(survey: Survey, name: string | undefined, label?: string, dashed?: true): OutlineWay[] {
  if (!name) return [];
  const [state] = survey.named(name);
  const kind = state ? kindOf(state) : isComputed(name) ? 'switch' : 'missing';
  return [{ to: { label: labelOf(survey.scope.location, state ?? name), title: stemOf(name), kind }, label, dashed }];
}
