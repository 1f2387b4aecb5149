import { useIsMutating } from '@tanstack/react-query';
import { type ComponentType, useEffect, useRef, useState } from 'react';
import type { InboxItem } from '../../../client/index.ts';
import { LIVE_MS, useRead } from '../api.ts';
import { Empty, Pending, Rehearsal, When } from '../parts/text.tsx';
import { linkTo } from '../routes.ts';
import { useKeys } from '../use-keys.ts';
import { Draft, Pause } from './draft.tsx';
import { Login } from './login.tsx';
import { Question } from './question.tsx';
import { Repair } from './repair.tsx';
import { Unknown } from './unknown.tsx';
import { Variables } from './variables.tsx';
import { isPause, type Waiting, waitingIn } from './waiting.ts';

const VIEWS: Record<InboxItem['kind'], ComponentType<{ item: InboxItem }>> = {
  approve: Draft,
  ask: Question,
  repair: Repair,
  login: Login,
  environment: Variables,
};

function ItemView({ item }: { item: InboxItem }) {
  const View = isPause(item) ? Pause : VIEWS[item.kind];
  return <View item={item} />;
}

export function Inbox({ wanted }: { wanted?: string }) {
  const { data, error } = useRead('overview', {}, { every: LIVE_MS });
  const all = waitingIn(data?.workflows ?? []);
  const { current, choose } = useChoice(all, wanted);

  if (!data) return <Pending error={error} />;
  if (all.length === 0) {
    return (
      <Empty title="Nothing waits for you">
        Drafts to approve, questions, repairs, logins and side effects that could not be confirmed arrive here.
      </Empty>
    );
  }
  return (
    <div className="master-detail">
      <ul className="card rows picker" aria-label="Waiting">
        {all.map((each) => (
          <Entry key={each.id} waiting={each} current={each === current} onChoose={() => choose(each.id)} />
        ))}
      </ul>
      {current ? (
        <Detail key={current.id} waiting={current} />
      ) : (
        <Empty title="That one is not waiting">
          It was settled elsewhere, or timed out. Pick another, or press <kbd>j</kbd>.
        </Empty>
      )}
    </div>
  );
}

function Entry({ waiting, current, onChoose }: { waiting: Waiting; current: boolean; onChoose(): void }) {
  const row = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (current) row.current?.scrollIntoView({ block: 'nearest' });
  }, [current]);
  return (
    <li ref={row}>
      <button type="button" aria-current={current} onClick={onChoose}>
        <span className="line">
          <span className={`badge ${'effect' in waiting ? 'bad' : 'warn'}`}>{waiting.noun}</span>
          <span className="faint clipped grow">{waiting.workflow}</span>
          <span className="faint">
            <When time={waiting.since} />
          </span>
        </span>
        <span className="clipped">{waiting.title}</span>
      </button>
    </li>
  );
}

function Detail({ waiting }: { waiting: Waiting }) {
  const item = 'item' in waiting ? waiting.item : undefined;
  const { runId, step } = 'item' in waiting ? waiting.item : waiting.effect;
  return (
    <article className="card padded" aria-label={waiting.noun}>
      <p className="faint line wrap">
        <a href={linkTo('workflow', waiting.workflow)}>{waiting.workflow}</a>
        {runId && step && (
          <a className="mono" href={linkTo('run', runId, step)}>
            {step}
          </a>
        )}
        {item && <Rehearsal run={item} />}
        {item?.expiresAt && (
          <span>
            expires <When time={item.expiresAt} />
          </span>
        )}
      </p>
      {'effect' in waiting && <Unknown effect={waiting.effect} />}
      {item && <ItemView item={item} />}
    </article>
  );
}

/**
 * The item that is shown. The next one takes its place only when it was settled here. If it goes for another reason,
 * none does: a key that was meant for it, or typed into its text, would settle an item that nobody has read.
 */
function useChoice(all: Waiting[], wanted: string | undefined) {
  const [chosen, choose] = useState(wanted);
  const last = useRef<{ place: number; actions: number; actedOn?: string }>({ place: 0, actions: 0 });
  const actions = useIsMutating();
  const found = all.findIndex(({ id }) => id === chosen);
  const movesOn = found < 0 && (chosen === undefined || chosen === last.current.actedOn);
  const nearby = Math.min(last.current.place, all.length - 1);
  const place = movesOn ? nearby : found;
  const current = all[place];

  useEffect(() => {
    // A login stays under way while other items are looked at, so only an action's start counts.
    const actedOn = actions > last.current.actions ? chosen : last.current.actedOn;
    last.current = { place: Math.max(0, place), actions, actedOn };
  });
  const next = movesOn ? current?.id : chosen;
  useEffect(() => choose(next), [next]);

  const step = (by: number) => () => choose(all[current ? place + by : nearby]?.id ?? chosen);
  useKeys({ j: step(1), k: step(-1) });
  return { current, choose };
}
