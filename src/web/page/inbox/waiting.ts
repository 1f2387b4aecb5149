import type { InboxItem, UnknownEffect } from '../../../client/index.ts';
import { INBOX_KINDS } from '../../../protocol/inbox-kinds.ts';
import { runIdInKey } from '../../../protocol/run-ref.ts';
import type { ListedWorkflow } from '../../overview.ts';
import { IDLE_MS, useRead } from '../api.ts';

/** Something that only a person can settle. */
export type Waiting = Pick<UnknownEffect, 'since' | 'runId' | 'step'> & {
  id: string;
  noun: string;
  title: string;
  workflow: string;
} & ({ item: InboxItem } | { effect: UnknownEffect });

/** A paused agent is approved or rejected like a draft, but the item's text is only the reason for the pause. */
export const isPause = ({ kind, details }: InboxItem) => kind === 'approve' && details?.paused === true;

export const inboxIdOf = ({ store, key }: { store: string; key: string }) => `${store}/${key}`;

/** The key's item. A key that belongs to one run has only that run's id there, which tells a person nothing. */
function titleOf({ key, words }: UnknownEffect): string {
  if (words) return words;
  const [, item = key, step] = /^(.*)#([^#]*)$/s.exec(key) ?? [];
  return step && runIdInKey(item) ? `Did “${step}” act?` : item;
}

/** Unknown effects, then what runs wait for, oldest first. */
export function waitingIn(workflows: ListedWorkflow[]): Waiting[] {
  const effects = workflows.flatMap(({ id: workflow, unknownEffects }) =>
    unknownEffects.map((effect) => {
      const { since, runId, step } = effect;
      return {
        id: inboxIdOf(effect),
        noun: 'unknown effect',
        title: titleOf(effect),
        workflow,
        since,
        runId,
        step,
        effect,
      };
    }),
  );
  const items = workflows
    .flatMap(({ running, repairs = [] }) => [...running.flatMap(({ inbox }) => inbox), ...repairs])
    .map((item) => {
      const { id, kind, title, text, workflow, since, runId, step } = item;
      return {
        id,
        noun: isPause(item) ? 'paused agent' : INBOX_KINDS[kind].noun,
        title: title?.split('\n')[0] || text,
        workflow,
        since,
        runId,
        step,
        item,
      };
    })
    .sort((a, b) => a.since.localeCompare(b.since));
  // Two workflows may share a key.
  return [...new Map([...effects, ...items].map((each) => [each.id, each])).values()];
}

/** What the inbox holds, for the views that lead there. Undefined until that has been read. */
export function useWaiting(): Waiting[] | undefined {
  const { data } = useRead('overview', {}, { every: IDLE_MS });
  return data && waitingIn(data.workflows);
}
