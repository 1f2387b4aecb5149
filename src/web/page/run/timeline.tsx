import { X } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import type { RunDetails } from '../../../client/console/run-details.ts';
import type { GraphNode, StepState, StepVisit } from '../../../client/index.ts';
import { LIVE_MS, useRead } from '../api.ts';
import { lastPage, Pager } from '../parts/pager.tsx';
import { Pending, toneOf, useNow } from '../parts/text.tsx';
import { useKeys } from '../use-keys.ts';
import { count, span } from '../words.ts';
import type { Picked } from './step-detail.tsx';

const PAGE = 100;

export interface Filter {
  node?: GraphNode;
  state?: StepState;
  /** The label of an item. */
  within?: string;
}

interface Props {
  run: RunDetails;
  /** The states that at least one visit is in. */
  states: StepState[];
  filter: Filter;
  onFilter(filter: Filter): void;
  picked?: Picked;
  onPick(picked: Picked): void;
}

/** The visits to steps, a page at a time, so that the length of the run does not matter. */
export function Timeline({ run: { runId, progress }, states, filter, onFilter, picked, onPick }: Props) {
  const [page, setPage] = useState(0);
  const [following, setFollowing] = useState(progress !== undefined);
  const [isUnfolded, setUnfolded] = useState(false);
  // Whoever asks for one step or one state wants to see it, whatever it did.
  const mayFold = !filter.node && !filter.state;
  const { data, error } = useRead(
    'steps',
    {
      runId,
      offset: page * PAGE,
      limit: PAGE,
      node: filter.node?.id,
      state: filter.state,
      within: filter.within,
      fold: mayFold && !isUnfolded,
    },
    { every: progress && LIVE_MS, smooth: true },
  );
  const { visits = [], total = 0, folded = 0 } = data ?? {};
  const last = lastPage(total, PAGE);
  if (following && page < last) setPage(last);

  const place = visits.findLastIndex(({ index, step }) => step === picked?.step && index === (picked.index ?? index));
  const pickAt = (at: number) => visits[at] && onPick({ step: visits[at].step, index: visits[at].index });
  useKeys({ j: () => pickAt(place + 1), k: () => pickAt(place - 1) });
  // A node that was pressed in the graph opens its first visit.
  const opened = useRef(!filter.node);
  useEffect(() => {
    if (opened.current || visits.length === 0) return;
    opened.current = true;
    pickAt(0);
  });

  const now = useNow(1000);
  const endOf = ({ finishedAt, startedAt }: StepVisit) =>
    progress && !finishedAt ? now : Date.parse(finishedAt ?? startedAt);
  const from = Math.min(...visits.map(({ startedAt }) => Date.parse(startedAt)));
  const scale = { from, length: Math.max(1, ...visits.map((visit) => endOf(visit) - from)) };
  return (
    <section className="card timeline" aria-label="Timeline">
      <h2 className="card-title">
        Timeline
        {(filter.node || filter.within) && (
          <button type="button" title="Show all steps" onClick={() => onFilter({ state: filter.state })}>
            <span className="clipped">{filter.node?.label ?? filter.within}</span> <X />
          </button>
        )}
        <span className="grow" />
        <select
          aria-label="State"
          value={filter.state ?? ''}
          onChange={({ target }) => onFilter({ ...filter, state: states.find((state) => state === target.value) })}
        >
          <option value="">All states</option>
          {[...new Set([...states, filter.state ?? []].flat())].map((state) => (
            <option key={state}>{state}</option>
          ))}
        </select>
      </h2>
      {!data && <Pending error={error} />}
      {data && total + folded === 0 && (
        <p className="loading">
          {filter.node || filter.state || filter.within
            ? 'No visit to a step fits.'
            : 'No step has been noted on this machine.'}
        </p>
      )}
      {data?.abridged && <p className="loading">This run is so long that only its start and its end are kept.</p>}
      <ol className="scrolls">
        {visits.map((visit, at) => (
          <Row
            key={visit.index}
            visit={visit}
            end={endOf(visit)}
            scale={scale}
            current={at === place}
            onPick={() => pickAt(at)}
          />
        ))}
      </ol>
      {mayFold && (folded > 0 || isUnfolded) && (
        <button
          type="button"
          className="quiet fold"
          aria-expanded={isUnfolded}
          onClick={() => {
            setUnfolded(!isUnfolded);
            setPage(0);
          }}
        >
          {isUnfolded ? 'Hide the bookkeeping' : `Show ${count(folded, 'bookkeeping step')}`}
        </button>
      )}
      <Pager
        page={page}
        size={PAGE}
        total={total}
        onTurn={(to) => {
          setPage(to);
          setFollowing(progress !== undefined && to === last);
        }}
      />
    </section>
  );
}

interface RowProps {
  visit: StepVisit;
  end: number;
  /** The time that the page's bars span, in epoch milliseconds. */
  scale: { from: number; length: number };
  current: boolean;
  onPick(): void;
}

function Row({ visit: { step, state, startedAt }, end, scale, current, onPick }: RowProps) {
  const row = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (current) row.current?.scrollIntoView({ block: 'nearest' });
  }, [current]);
  const start = Date.parse(startedAt);
  const share = (ms: number) => `${(ms / scale.length) * 100}%`;
  const cut = step.lastIndexOf('.') + 1;
  return (
    <li ref={row}>
      <button
        type="button"
        className={toneOf(state)}
        aria-current={current}
        aria-label={`${step}: ${state}`}
        title={step}
        onClick={onPick}
      >
        <span className="dot" />
        <span className="label mono">
          <span className="faint clipped">{step.slice(0, cut)}</span>
          <span className="clipped">{step.slice(cut)}</span>
        </span>
        <span className="track">
          <span style={{ left: share(start - scale.from), width: share(end - start) }} />
        </span>
        <span className="faint right">{state === 'done' ? span(end - start) : state}</span>
      </button>
    </li>
  );
}
