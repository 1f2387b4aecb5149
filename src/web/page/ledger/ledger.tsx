import { useDeferredValue, useState } from 'react';
import type { LedgerEffect } from '../../../client/index.ts';
import { IDLE_MS, type Output, useRead } from '../api.ts';
import { ResolutionForm } from '../inbox/resolution-form.tsx';
import { inboxIdOf, useWaiting } from '../inbox/waiting.ts';
import { Pager } from '../parts/pager.tsx';
import { Receipt } from '../parts/receipt.tsx';
import { Search } from '../parts/search.tsx';
import { Badge, Empty, Pending, When } from '../parts/text.tsx';
import { linkTo } from '../routes.ts';
import { count } from '../words.ts';
import { RedoDialog, type RedoTarget } from './redo-dialog.tsx';

type Item = Output<'ledger'>['items'][number];

const LOADING_MS = 500;

export function Ledger() {
  // The dialog outlasts its row, and even the list, which is empty once the last item is freed.
  const [redoing, setRedoing] = useState<RedoTarget>();
  return (
    <>
      <Items onRedo={setRedoing} />
      {redoing && <RedoDialog target={redoing} onClose={() => setRedoing(undefined)} />}
    </>
  );
}

function Items({ onRedo }: { onRedo(target: RedoTarget): void }) {
  const [typed, setTyped] = useState('');
  const search = useDeferredValue(typed);
  const [store, setStore] = useState('');
  const [page, setPage] = useState(0);
  const { data, error } = useRead(
    'ledger',
    { search, store, page },
    { smooth: true, every: (shown) => (shown?.isWhole === false ? LOADING_MS : IDLE_MS) },
  );
  if (!data) return <Pending error={error} />;
  const { items, total, stores, isWhole } = data;
  if (store && isWhole && !stores.includes(store)) setStore('');
  if (stores.length === 0 && isWhole) {
    return (
      <Empty title="The ledger is empty">
        Steps with <code>once</code> and items with <code>dedup</code> leave a key here, so that nothing is done twice.
      </Empty>
    );
  }

  const fromTheTop = (set: (text: string) => void) => (text: string) => {
    set(text);
    setPage(0);
  };
  return (
    <>
      <div className="heading">
        <h1>
          Ledger <span className="faint">{isWhole ? count(total, 'item') : 'Reading older items…'}</span>
        </h1>
        <div className="actions">
          <select aria-label="Store" value={store} onChange={({ target }) => fromTheTop(setStore)(target.value)}>
            <option value="">All stores</option>
            {stores.map((name) => (
              <option key={name} value={name}>
                {name}
              </option>
            ))}
          </select>
          <Search label="Search items" value={typed} onChange={fromTheTop(setTyped)} />
        </div>
      </div>
      <ul className="card rows ledger" aria-label="Items">
        {items.map((item) => (
          <ItemRow key={JSON.stringify([item.kind, item.store, item.key])} item={item} onRedo={onRedo} />
        ))}
        {total === 0 && <li className="faint">{isWhole ? 'No item matches.' : 'No item matches so far.'}</li>}
      </ul>
      <Pager page={data.page} size={data.size} total={total} onTurn={setPage} />
    </>
  );
}

const PLACES: Record<Item['kind'], (store: string) => string> = {
  item: (store) => `In ${store}`,
  effect: (store) => `A step in ${store}`,
  event: (store) => `An event of ${store.replace('events:', '')}`,
  run: () => 'Done anew by each run',
  'first-run': () => 'This store has had its first run',
};

function ItemRow({ item, onRedo }: { item: Item; onRedo(target: RedoTarget): void }) {
  const { kind, store, key, words, state, changedAt, runId, expiresAt, partOf, effects, moreEffects } = item;
  const when = <When time={changedAt} />;
  return (
    <li aria-label={key}>
      <Badge word={state} />
      <div className="what">
        <p className="name clipped" title={words ?? key}>
          {words ?? key}
        </p>
        <p className="faint prose">
          {PLACES[kind](store)}
          {words && `, key ${key}`}
          {partOf !== undefined && `, part of ${partOf}`}, {runId ? <a href={linkTo('run', runId)}>{when}</a> : when}
          {expiresAt && (
            <>
              , expires <When time={expiresAt} />
            </>
          )}
        </p>
      </div>
      {kind !== 'run' && (
        <button type="button" onClick={() => onRedo({ store, key, kind: kind === 'effect' ? 'once' : 'dedup' })}>
          Do it again
        </button>
      )}
      {effects.length > 0 && (
        <ul className="effects" aria-label="Effects">
          {effects.map((effect) => (
            <EffectRow key={JSON.stringify([effect.store, effect.key])} effect={effect} />
          ))}
          {moreEffects > 0 && <li className="faint">and {count(moreEffects, 'more effect')}</li>}
        </ul>
      )}
    </li>
  );
}

function EffectRow({ effect }: { effect: LedgerEffect }) {
  const { store, key, step = key, words, state, receipt = null, reason } = effect;
  return (
    <li>
      <span className="faint clipped" title={`${key} in ${store}`}>
        {words ? `${step}: ${words}` : step}
      </span>
      {state === 'unknown' ? (
        <>
          <span className="clipped" title={reason}>
            It may have happened.
          </span>
          <WayToSettle effect={effect} />
        </>
      ) : receipt === null ? (
        <span className="faint">{state === 'done' ? 'Done, with no receipt' : 'Under way'}</span>
      ) : (
        <Receipt value={receipt} />
      )}
    </li>
  );
}

/** The inbox shows the evidence. It lists no key that belongs to no workflow, such as an imported one. */
function WayToSettle({ effect }: { effect: LedgerEffect }) {
  const waiting = useWaiting();
  const id = inboxIdOf(effect);
  if (!waiting) return null;
  if (!waiting.some((each) => each.id === id)) return <ResolutionForm effect={effect} />;
  return <a href={linkTo('inbox', id)}>Settle it in the inbox</a>;
}
