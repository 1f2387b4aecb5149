import { Square } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import type { RunDetails } from '../../../client/console/run-details.ts';
import type { RunItem, StepState, StepsPage } from '../../../client/index.ts';
import { endedInDoubt } from '../../../protocol/run.ts';
import { IDLE_MS, LIVE_MS, queries, useRead } from '../api.ts';
import { useAddressOf } from '../credentials.ts';
import { GraphView } from '../graph/graph-view.tsx';
import { RunInDoubt } from '../inbox/run-in-doubt.tsx';
import { Badge, OutLink, Pending, Prose, Rehearsal, toneOf, useNow, When } from '../parts/text.tsx';
import { linkTo } from '../routes.ts';
import { cost, count, span, withLocalTime } from '../words.ts';
import { Items } from './items.tsx';
import { Retry } from './retry.tsx';
import { type Picked, StepDetail } from './step-detail.tsx';
import { StopDialog } from './stop.tsx';
import { type Filter, Timeline } from './timeline.tsx';
import { WholeRun } from './whole-run.tsx';

/** A node with several visits shows the state that matters most. */
const BY_URGENCY: StepState[] = [
  'running',
  'waiting',
  'unknown',
  'failed',
  'stopped',
  'left out',
  'done',
  'reused',
  'skipped',
];

export function RunView({ runId, wanted }: { runId: string; wanted?: string }) {
  const { data: run, error } = useRead('run', { runId }, { every: (run) => !!run?.progress && LIVE_MS });
  const [picked, pick] = useState<Picked | undefined>(wanted === undefined ? undefined : { step: wanted });
  const [filter, setFilter] = useState<Filter>({});
  const open = run?.progress !== undefined;
  const every = open ? LIVE_MS : undefined;
  const { data: tally } = useRead('steps', { runId, limit: 0 }, { every });
  // The plan is compiled by the run's first activity, and a Raymond run's grows as it goes.
  const graph = useRead('runGraph', { runId }, { every: (graph) => open && (graph?.nodes.length ? IDLE_MS : LIVE_MS) });
  // The panes read once more when the run ends, as their last read may have come just ahead of that.
  useEffect(() => (open ? () => void queries.invalidateQueries() : undefined), [open]);
  const panes = useRef<HTMLDivElement>(null);
  if (!run) return <Pending error={error} />;

  function showItem({ label, step }: RunItem) {
    setFilter({ within: label });
    pick(step === undefined ? undefined : { step });
    panes.current?.scrollIntoView({ block: 'nearest' });
  }

  const states = statesOf(tally?.nodes ?? {});
  const underWay = graph.data?.nodes.findLast(({ id }) => ['running', 'waiting'].includes(states[id]?.state ?? ''));
  return (
    <>
      <RunHeader run={run} />
      <Items run={run} picked={filter.within} onPick={showItem} />
      <div className="run-panes" ref={panes}>
        <section className="card" aria-label="Graph">
          {graph.data?.nodes.length === 0 && <p className="loading">No graph has been noted on this machine.</p>}
          {!!graph.data?.nodes.length && (
            <GraphView
              graph={graph.data}
              states={states}
              selected={filter.node?.id}
              focus={underWay?.id}
              onSelect={(node) => setFilter({ node: node.id === filter.node?.id ? undefined : node })}
            />
          )}
          {!graph.data && <Pending error={graph.error} />}
        </section>
        <Timeline
          key={`${filter.node?.id} ${filter.state} ${filter.within}`}
          run={run}
          states={BY_URGENCY.filter((state) => Object.values(tally?.nodes ?? {}).some((counts) => counts[state]))}
          filter={filter}
          onFilter={setFilter}
          picked={picked}
          onPick={pick}
        />
        {picked ? <StepDetail run={run} picked={picked} onClose={() => pick(undefined)} /> : <WholeRun run={run} />}
      </div>
    </>
  );
}

function statesOf(nodes: StepsPage['nodes']) {
  const entries = Object.entries(nodes).map(([id, counts]) => {
    const state = BY_URGENCY.find((each) => counts[each]) ?? 'done';
    return [id, { state, visits: Object.values(counts).reduce((sum, visits) => sum + visits, 0) }] as const;
  });
  return Object.fromEntries(entries);
}

function RunHeader({ run }: { run: RunDetails }) {
  const addressOf = useAddressOf();
  const { id, runId, startedAt, progress, record, retriedAs, temporalUrl } = run;
  const [stopping, setStopping] = useState(false);
  const now = useNow(1000);
  const { status = 'running', stepsCompleted, stepsTotal, stepsLeftOut } = record ?? progress ?? {};
  const [item] = progress?.inbox ?? [];
  const [active] = progress?.active ?? [];
  return (
    <>
      <div className="heading">
        <h1>
          <a href={linkTo('workflow', id)}>{id}</a> <Badge word={status} /> <Rehearsal run={run} />
        </h1>
        <div className="actions">
          {run.practice && (
            <OutLink to={location.origin + addressOf('practice', { run: runId })}>See what it posted</OutLink>
          )}
          {temporalUrl && <OutLink to={temporalUrl}>Events in Temporal</OutLink>}
          {progress && (
            <button type="button" onClick={() => setStopping(true)}>
              <Square /> {status === 'stopping' ? 'Stop now' : 'Stop'}
            </button>
          )}
          {record?.status !== 'success' && <Retry run={run} />}
        </div>
      </div>
      <p className="faint lead line wrap">
        <span className="mono prose">{runId}</span>
        <span>
          started <When time={startedAt} />
        </span>
        <span>{span((record ? Date.parse(record.finishedAt) : now) - Date.parse(startedAt))}</span>
        {!!stepsTotal && (
          <span>
            {stepsCompleted} of {count(stepsTotal, 'step')}
            {stepsLeftOut && `, ${stepsLeftOut} left out`}
          </span>
        )}
        {record?.usage && <span>{cost(record.usage)}</span>}
        {record?.retryOf && <a href={linkTo('run', record.retryOf)}>a retry of an earlier run</a>}
        {active && !item && <Prose text={[active.step, withLocalTime(active.doing)].filter(Boolean).join(': ')} />}
      </p>
      {retriedAs && (
        <p className="notice calm">
          This run has been retried. <a href={linkTo('run', retriedAs)}>See the retry</a>
        </p>
      )}
      {item && (
        <p className="notice warn">
          It waits for you. <a href={linkTo('inbox', item.id)}>Settle {count(progress?.inbox.length ?? 0, 'item')}</a>
        </p>
      )}
      {record && endedInDoubt(record) && <RunInDoubt record={record} />}
      {record?.error && !endedInDoubt(record) && (
        <p className={`notice ${toneOf(status)}`}>
          <Prose text={record.error} />
        </p>
      )}
      {record?.warnings?.length ? (
        <p className="notice warn">
          <Prose text={record.warnings.join('\n')} />
        </p>
      ) : null}
      {stopping && (
        <StopDialog target={{ runId }} isStopping={status === 'stopping'} onClose={() => setStopping(false)} />
      )}
    </>
  );
}
