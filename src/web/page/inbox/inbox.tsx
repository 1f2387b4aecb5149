import { type ComponentType, type ReactNode, useEffect, useRef } from 'react';
import type { InboxItem } from '../../../client/index.ts';
import { DELIBERATE } from '../deliberate.ts';
import { Empty, Pending, Refusal, Rehearsal, When } from '../parts/text.tsx';
import { linkTo } from '../routes.ts';
import { Draft, Pause } from './draft.tsx';
import { Login } from './login.tsx';
import { Question } from './question.tsx';
import { Repair } from './repair.tsx';
import { decisions, SettlingContext, typed, useSettling } from './reply.tsx';
import { Unknown } from './unknown.tsx';
import { choose, type Row, useLine } from './use-line.ts';
import { Variables } from './variables.tsx';
import { isPause } from './waiting.ts';

const VIEWS: Record<InboxItem['kind'], ComponentType<{ item: InboxItem }>> = {
  approve: Draft,
  ask: Question,
  repair: Repair,
  login: Login,
  environment: Variables,
};

export function Inbox({ wanted }: { wanted?: string }) {
  const { rows, current, next, error, isLoading } = useLine(wanted);
  if (isLoading) return <Pending error={error} />;
  const absent = wanted !== undefined && !current && <Absent id={wanted} />;
  if (rows.length === 0) {
    return (
      <Empty title="Nothing waits for you">
        {absent ||
          'Drafts to approve, questions, repairs, logins and side effects that could not be confirmed arrive here.'}
      </Empty>
    );
  }
  return (
    <div className="master-detail" {...DELIBERATE}>
      <ul className="card rows picker" aria-label="Waiting">
        {rows.map((row) => (
          <Entry key={row.id} row={row} isCurrent={row === current} />
        ))}
      </ul>
      {current ? (
        <Detail key={`${current.id} ${current.since}`} row={current} onward={<Onward next={next} />} />
      ) : (
        <Empty title={absent ? 'No longer waiting' : 'Choose an item'}>
          {absent}
          <Onward next={next} />
        </Empty>
      )}
    </div>
  );
}

/** For an address whose item went before this page saw it. */
function Absent({ id }: { id: string }) {
  const text = typed.useValue()[id];
  return (
    <>
      <p>That item was settled, or timed out.{text && ' You had typed:'}</p>
      {text && <blockquote dir="auto">{text}</blockquote>}
    </>
  );
}

function Onward({ next }: { next?: Row }) {
  if (!next) return <span className="faint">Nothing waits for you.</span>;
  return (
    <button type="button" onClick={() => choose(next.id)}>
      Next <kbd>j</kbd>
    </button>
  );
}

function Entry({ row, isCurrent }: { row: Row; isCurrent: boolean }) {
  const element = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (isCurrent) element.current?.scrollIntoView({ block: 'nearest' });
  }, [isCurrent]);
  const decision = decisions.useValue()[row.id] ?? 'over';
  const tone = row.isGone ? 'calm' : 'effect' in row ? 'bad' : 'warn';
  return (
    <li ref={element}>
      <button type="button" aria-current={isCurrent} onClick={() => choose(row.id)}>
        <span className="line">
          <span className={`badge ${tone}`}>{row.noun}</span>
          <span className="faint clipped grow">{row.workflow}</span>
          <span className="faint">{row.isGone ? decision : <When time={row.since} />}</span>
        </span>
        <span className={row.isGone ? 'clipped faint' : 'clipped'}>{row.title}</span>
      </button>
    </li>
  );
}

function Detail({ row, onward }: { row: Row; onward: ReactNode }) {
  const item = 'item' in row ? row.item : undefined;
  const { runId, step } = row;
  return (
    <article className="card padded" aria-label={row.noun}>
      <p className="faint line wrap">
        <a href={linkTo('workflow', row.workflow)}>{row.workflow}</a>
        {runId && step && <a href={linkTo('run', runId, step)}>See it in its run</a>}
        {item && <Rehearsal run={item} />}
        {item?.expiresAt && !row.isGone && (
          <span>
            expires <When time={item.expiresAt} />
          </span>
        )}
      </p>
      {'effect' in row && <Unknown effect={row.effect} isGone={row.isGone} onward={onward} />}
      {item && <Item item={item} row={row} onward={onward} />}
    </article>
  );
}

function Item({ item, row, onward }: { item: InboxItem; row: Row; onward: ReactNode }) {
  const settling = useSettling(item, row.isGone);
  const { isOver, outcome, error } = settling;
  const View = isPause(item) ? Pause : VIEWS[item.kind];
  // A text box stays, and with it the focus. Otherwise what is still being typed would become shortcuts.
  const stays = !isOver || View === Draft || View === Question;
  return (
    <SettlingContext.Provider value={settling}>
      <div className={isOver ? 'item over' : 'item'}>{stays ? <View item={item} /> : <h2>{row.title}</h2>}</div>
      {error && !isOver && <Refusal text={error.message} />}
      {isOver && (
        <div className={`notice actions spread ${outcome ? 'good' : 'warn'}`} role="status">
          {outcome ?? 'No longer waiting. It was settled, or timed out.'}
          {onward}
        </div>
      )}
    </SettlingContext.Provider>
  );
}
