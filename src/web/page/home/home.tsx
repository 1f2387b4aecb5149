import { Disc } from 'lucide-react';
import { memo, useState } from 'react';
import { hasTrigger } from '../../../client/definitions/unused-example.ts';
import type { ListedWorkflow } from '../../overview.ts';
import { LIVE_MS, type Output, useRead } from '../api.ts';
import { matches, Search } from '../parts/search.tsx';
import { Badge, OutLink, Pending, Rehearsal, toneOf, When } from '../parts/text.tsx';
import { RecordingLink } from '../record/recording-news.tsx';
import { linkTo } from '../routes.ts';
import { count, dateAndTime } from '../words.ts';
import { Attention } from './attention.tsx';
import { Controls, statusWord } from './controls.tsx';
import { FirstSteps, isNewProject } from './first-steps.tsx';

export function Home() {
  const { data, error } = useRead('overview', {}, { every: LIVE_MS * 2 });
  if (!data) return <Pending error={error} />;
  return (
    <>
      <RecordingLink />
      <Attention workflows={data.workflows} standby={data.standby} />
      {isNewProject(data.workflows) && <FirstSteps workflows={data.workflows} />}
      {data.workflows.length > 0 && <Workflows data={data} />}
    </>
  );
}

function Workflows({ data }: { data: Output<'overview'> }) {
  const [search, setSearch] = useState('');
  const [withHidden, setWithHidden] = useState(false);
  const isTucked = ({ hidden, running }: ListedWorkflow) => hidden && running.length === 0;
  const tucked = data.workflows.filter(isTucked).length;
  const shown = data.workflows
    .filter(
      (each) => (withHidden || search || !isTucked(each)) && matches(search, each.id, each.name, each.description),
    )
    .sort((a, b) => rank(a) - rank(b) || a.id.localeCompare(b.id));
  const firstExample = shown.find(({ unusedExample }) => unusedExample);
  return (
    <section aria-label="Workflows">
      <div className="heading">
        <h1>Workflows</h1>
        <div className="actions">
          <Search label="Search workflows" value={search} onChange={setSearch} />
          <a className="button" href={linkTo('record')}>
            <Disc /> Record
          </a>
        </div>
      </div>
      <ul className="card rows workflows">
        {shown.flatMap((workflow) => [
          workflow === firstExample && (
            <li key="/shipped" className="faint">
              <h3>Shipped with pawl</h3>
            </li>
          ),
          <WorkflowRow key={workflow.id} workflow={workflow} />,
        ])}
        {shown.length === 0 && <li className="faint">No workflow matches.</li>}
      </ul>
      <div className="actions spread">
        {tucked > 0 && !search && (
          <button type="button" className="quiet" onClick={() => setWithHidden(!withHidden)}>
            {withHidden ? 'Hide' : 'Show'} {count(tucked, 'building block')}
          </button>
        )}
        {data.temporalUi && <OutLink to={data.temporalUi}>Temporal’s UI</OutLink>}
      </div>
    </section>
  );
}

/** Workflows in use come first, then the user's others and building blocks, and last the unused shipped ones. */
function rank(workflow: ListedWorkflow): number {
  const { hidden, unusedExample, lastRun, running } = workflow;
  if (unusedExample) return hidden ? 4 : 3;
  if (hidden) return 2;
  return lastRun || running.length > 0 || hasTrigger(workflow) ? 0 : 1;
}

function listenerLabel(kind: string, { paused, problem }: NonNullable<ListedWorkflow['webhook']>): string {
  const note = paused ? 'paused' : problem && 'needs attention';
  return note ? `on ${kind}, ${note}` : `on ${kind}`;
}

/** A read keeps the objects of workflows that have not changed, so most rows are drawn once. */
const WorkflowRow = memo(({ workflow }: { workflow: ListedWorkflow }) => {
  const { id, name, description, lastRun, outcomes, running } = workflow;
  const { nextRunAt, schedulePaused, webhook, files, queue } = workflow;
  const [only, ...others] = running;
  const badge = <Badge word={statusWord(workflow)} />;
  return (
    <li aria-label={id}>
      <div className="what">
        <a className="name" href={linkTo('workflow', id)}>
          {id}
        </a>
        <p className="faint clipped">{description ?? (name === id ? '' : name)}</p>
      </div>
      <div className="status">
        {only ? <a href={others.length ? linkTo('workflow', id) : linkTo('run', only.runId)}>{badge}</a> : badge}
      </div>
      <div className="outcomes">
        {outcomes.map(({ runId, status, finishedAt, dryRun, practice }) => (
          <a
            key={`${runId} ${finishedAt}`}
            href={linkTo('run', runId)}
            tabIndex={-1}
            className={`${toneOf(status)} ${dryRun || practice ? 'hollow' : ''}`}
            title={`${status}, ${dateAndTime(finishedAt)}`}
          >
            <span className="unseen">{status}</span>
          </a>
        ))}
      </div>
      <div className="times faint">
        {lastRun ? (
          <a href={linkTo('run', lastRun.runId)}>
            {lastRun.status} <When time={lastRun.finishedAt} /> <Rehearsal run={lastRun} />
          </a>
        ) : (
          <span>{only ? 'first run' : 'never run'}</span>
        )}
        {nextRunAt && (
          <span>
            next <When time={nextRunAt} />
          </span>
        )}
        {schedulePaused && <span>schedule paused</span>}
        {webhook && <span title={webhook.problem ?? webhook.url}>{listenerLabel('webhook', webhook)}</span>}
        {files && <span title={files.problem ?? files.when}>{listenerLabel('files', files)}</span>}
        {queue && <span>{queue.length} queued</span>}
      </div>
      <Controls workflow={workflow} />
    </li>
  );
});
