import { useDeferredValue, useState } from 'react';
import type { LedgerEntry } from '../../client/index.ts';
import { permalinkOf } from '../../protocol/receipt.ts';
import { IDLE_MS, useAct, useRead } from './api.ts';
import { Verdict } from './inbox/unknown.tsx';
import { Dialog } from './parts/dialog.tsx';
import { matches, Search } from './parts/search.tsx';
import { Badge, Empty, OutLink, Pending, When } from './parts/text.tsx';
import { toast } from './parts/toasts.tsx';
import { linkTo } from './routes.ts';
import { count } from './words.ts';

const PAGE = 100;
/** Listing is slow for a large ledger, which is then read only on opening it and after a change. */
const MOST_POLLED = 1000;

const receiptText = ({ receipt = null }: LedgerEntry) =>
  receipt === null ? '' : typeof receipt === 'string' ? receipt : JSON.stringify(receipt);

export function Ledger() {
  const { data, error } = useRead('ledger', {}, { every: (keys = []) => keys.length <= MOST_POLLED && IDLE_MS });
  const [typed, setTyped] = useState('');
  const search = useDeferredValue(typed);
  const [store, setStore] = useState('');
  const [limit, setLimit] = useState(PAGE);
  if (!data) return <Pending error={error} />;
  if (data.length === 0) {
    return (
      <Empty title="The ledger is empty">
        Steps with <code>once</code> and items with <code>dedup</code> leave a key here, so that nothing is done twice.
      </Empty>
    );
  }

  const found = data
    .filter((entry) => !store || entry.store === store)
    .filter((entry) => matches(search, entry.store, entry.key, entry.state, entry.runId, receiptText(entry)))
    .sort((a, b) => b.changedAt.localeCompare(a.changedAt));
  return (
    <>
      <div className="heading">
        <h1>
          Ledger <span className="faint">{count(found.length, 'key')}</span>
        </h1>
        <div className="actions">
          <select aria-label="Store" value={store} onChange={({ target }) => setStore(target.value)}>
            <option value="">All stores</option>
            {[...new Set(data.map((entry) => entry.store))].map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
          <Search label="Search keys" value={typed} onChange={setTyped} />
        </div>
      </div>
      <ul className="card rows keys" aria-label="Keys">
        {found.slice(0, limit).map((entry) => (
          <KeyRow key={JSON.stringify([entry.kind, entry.store, entry.key])} entry={entry} />
        ))}
        {found.length === 0 && <li className="faint">No key matches.</li>}
      </ul>
      {found.length > limit && (
        <button type="button" className="quiet" onClick={() => setLimit(limit + PAGE)}>
          Show more
        </button>
      )}
    </>
  );
}

function KeyRow({ entry }: { entry: LedgerEntry }) {
  const { kind, store, key, state, changedAt, runId, reason, expiresAt } = entry;
  const [forgetting, setForgetting] = useState(false);
  const held = state === 'claimed' || state === 'intent';
  const permalink = permalinkOf(entry.receipt);
  const when = <When time={changedAt} />;
  return (
    <li>
      <Badge word={state} />
      <div className="what">
        <p className="mono prose">{key}</p>
        <p className="faint">
          {kind} in {store}, {runId ? <a href={linkTo('run', runId)}>{when}</a> : when}
          {expiresAt && (
            <>
              , expires <When time={expiresAt} />
            </>
          )}
        </p>
      </div>
      <div className="clipped faint" title={reason ?? receiptText(entry)}>
        {permalink ? <OutLink to={permalink} /> : (reason ?? receiptText(entry))}
      </div>
      {state === 'unknown' ? (
        <Verdict effect={entry} />
      ) : (
        <button
          type="button"
          className="quiet"
          disabled={held}
          title={held ? 'An open run holds this key.' : undefined}
          onClick={() => setForgetting(true)}
        >
          Forget
        </button>
      )}
      {forgetting && <ForgetDialog entry={entry} onClose={() => setForgetting(false)} />}
    </li>
  );
}

function ForgetDialog({ entry: { kind, store, key }, onClose }: { entry: LedgerEntry; onClose(): void }) {
  const forget = useAct('forget', {
    showsError: true,
    onDone(forgotten) {
      onClose();
      toast(`Forgot ${count(forgotten.length, 'key')}.`);
    },
  });
  return (
    <Dialog
      title="Forget this key"
      onClose={onClose}
      call={forget}
      action={{ label: 'Forget', danger: true, run: () => forget.mutate({ store, key }) }}
    >
      <pre>{key}</pre>
      <p>A later run will do this {kind === 'dedup' ? 'item' : 'step'} again, with its side effects.</p>
    </Dialog>
  );
}
