import { Download } from 'lucide-react';
import { useState } from 'react';
import type { RunDetails } from '../../../client/console/run-details.ts';
import { ITEM_STATES, ITEMS_ABRIDGED, type ItemState, type RunItem, tallyOf } from '../../../protocol/run-item.ts';
import { LIVE_MS, useRead } from '../api.ts';
import { useAddressOf } from '../credentials.ts';
import { useWaiting } from '../inbox/waiting.ts';
import { lastPage, Pager } from '../parts/pager.tsx';
import { Receipt } from '../parts/receipt.tsx';
import { Badge, toneOf } from '../parts/text.tsx';
import { linkTo } from '../routes.ts';

const PAGE = 50;
/** Where a comma is the decimal mark, a spreadsheet parts its cells with a semicolon. */
const DELIMITER = (1.5).toLocaleString().includes(',') ? ';' : ',';

interface Props {
  run: RunDetails;
  /** The label of the item whose steps are shown. */
  picked?: string;
  onPick(item: RunItem): void;
}

/** What became of each item. It shows nothing for a run without a loop. */
export function Items({ run: { runId, progress, isSettled }, picked, onPick }: Props) {
  const addressOf = useAddressOf();
  const [{ status, page }, show] = useState<{ status?: ItemState; page: number }>({ page: 0 });
  const query = { runId, offset: page * PAGE, limit: PAGE, status };
  const { data } = useRead('items', query, { every: progress && LIVE_MS, smooth: true });
  const waiting = [...(progress?.inbox ?? []), ...(useWaiting() ?? [])].filter((each) => each.runId === runId);
  if (!data || Object.keys(data.counts).length === 0) return null;
  const { items, total, counts } = data;
  // The items of one status grow fewer as the run goes on.
  if (page > lastPage(total, PAGE)) show({ status, page: lastPage(total, PAGE) });

  function inboxLinkOf({ label, status }: RunItem): string | undefined {
    if (status !== 'waiting' && (status !== 'unknown' || isSettled)) return undefined;
    const own = waiting.find(({ step }) => step?.startsWith(label));
    return own ? linkTo('inbox', own.id) : linkTo('inbox');
  }

  return (
    <section className="card items" aria-label="Items">
      <div className="card-title">
        <h2>Items</h2>
        <span className="faint grow">{tallyOf(counts)}</span>
        <select
          aria-label="Status"
          value={status ?? ''}
          onChange={({ target }) => show({ status: ITEM_STATES.find((each) => each === target.value), page: 0 })}
        >
          <option value="">All statuses</option>
          {ITEM_STATES.filter((each) => counts[each] || each === status).map((each) => (
            <option key={each}>{each}</option>
          ))}
        </select>
        <a className="button" href={addressOf('items.csv', { run: runId, delimiter: DELIMITER })} download>
          <Download /> Save as CSV
        </a>
      </div>
      {data.abridged && <p className="loading">{ITEMS_ABRIDGED}</p>}
      <div className="scrolls">
        <table>
          <thead className="faint">
            <tr>
              <th>Item</th>
              <th>Status</th>
              <th>Text</th>
              <th>Receipt or error</th>
            </tr>
          </thead>
          <tbody>
            {items.map((item) => (
              <Row
                key={item.label}
                item={item}
                inboxLink={inboxLinkOf(item)}
                current={item.label === picked}
                onPick={() => onPick(item)}
              />
            ))}
          </tbody>
        </table>
      </div>
      <Pager page={page} size={PAGE} total={total} onTurn={(to) => show({ status, page: to })} />
    </section>
  );
}

interface RowProps {
  item: RunItem;
  inboxLink?: string;
  current: boolean;
  onPick(): void;
}

function Row({ item, inboxLink, current, onPick }: RowProps) {
  const { label, within, name, status, text, receipts, error, earlierRunId } = item;
  return (
    <tr aria-current={current}>
      <th scope="row" className={within && 'inner'}>
        <button type="button" title={`${label}: ${name}`} onClick={onPick}>
          <span className="brief">{name || label}</span>
        </button>
      </th>
      <td>
        <Badge word={status} />
      </td>
      <td>
        {text && (
          <span className="brief" title={text}>
            {text.replace(/\n+/g, ' · ')}
          </span>
        )}
      </td>
      <td>
        {receipts.map(({ step, receipt }) => (
          <Receipt key={step} value={receipt} />
        ))}
        {error && <ItemError error={error} isCalm={toneOf(status) === 'calm'} />}
        {earlierRunId && <a href={linkTo('run', earlierRunId)}>See that run</a>}
        {inboxLink && <a href={inboxLink}>Go to the inbox</a>}
      </td>
    </tr>
  );
}

/** Where a browser step's failure turns from its cause and its advice to its logs. */
const LOGS = /\n(?=\s*(?:The page had sent:|Call log:|URL: ))/;

/** The logs are folded away, or one failed item would push all the others out of view. */
function ItemError({ error, isCalm }: { error: string; isCalm: boolean }) {
  const [cause, ...logs] = error.split(LOGS);
  return (
    <>
      <p className={`prose ${isCalm ? 'faint' : 'problem'}`}>{cause}</p>
      {logs.length > 0 && (
        <details className="faint">
          <summary>What the browser did</summary>
          <p className="prose">{logs.join('\n')}</p>
        </details>
      )}
    </>
  );
}
