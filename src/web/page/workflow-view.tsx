import { FilePen } from 'lucide-react';
import { endedInDoubt } from '../../protocol/run.ts';
import { LIVE_MS, useRead } from './api.ts';
import { GraphView } from './graph/graph-view.tsx';
import { Controls, statusWord } from './home/controls.tsx';
import { openDoubtOf } from './inbox/run-in-doubt.tsx';
import { Badge, Pending, Problems, Rehearsal, When } from './parts/text.tsx';
import { linkTo } from './routes.ts';
import { Triggers } from './triggers/triggers.tsx';
import { count, span } from './words.ts';

export function WorkflowView({ id }: { id: string }) {
  const { data, error } = useRead('workflow', { id }, { every: LIVE_MS * 2 });
  if (!data) return <Pending error={error} />;
  const { workflow, history, editableFile } = data;
  const { description, problems, running, runCount, quietRuns, broken, file } = workflow;

  function troubleOf(run: (typeof history)[number]): string | undefined {
    if (!endedInDoubt(run)) return run.error;
    const isOpen = openDoubtOf(run, workflow.unknownEffects);
    return isOpen ? 'pawl cannot tell whether a step acted.' : 'Its doubt has been settled.';
  }

  return (
    <>
      <div className="heading">
        <h1>
          {workflow.id} <Badge word={statusWord(workflow)} />
        </h1>
        <div className="actions">
          <Controls workflow={workflow} />
          {editableFile && (
            <a className="button" href={linkTo('edit', editableFile)}>
              <FilePen /> Edit
            </a>
          )}
        </div>
      </div>
      <p className="faint lead">
        {description} {file === null && 'Its file is gone.'}
      </p>
      {problems.length > 0 && (
        <section className="card">
          <Problems problems={problems} />
        </section>
      )}
      <Triggers workflow={workflow} />
      <div className="columns">
        <section className="card" aria-label="Runs">
          <h2 className="card-title">
            Runs{' '}
            {runCount > history.length && (
              <span className="faint">
                the last {history.length} of {count(runCount, 'run')}
                {quietRuns > 0 && `; ${quietRuns} found nothing new`}
              </span>
            )}
          </h2>
          <ul className="rows runs">
            {running.toReversed().map((run) => (
              <li key={run.runId}>
                <a href={linkTo('run', run.runId)}>
                  <Badge word={run.stopping ? 'stopping' : run.inbox.length > 0 ? 'waiting' : 'running'} />
                  <When time={run.startedAt} />
                  <Rehearsal run={run} />
                  <span className="faint clipped grow">{run.inbox[0]?.step ?? run.active[0]?.step}</span>
                </a>
              </li>
            ))}
            {history.toReversed().map((run) => (
              <li key={`${run.runId} ${run.finishedAt}`}>
                <a href={linkTo('run', run.runId)}>
                  <Badge word={run.status} />
                  <When time={run.finishedAt} />
                  <Rehearsal run={run} />
                  <span className="faint clipped grow">{troubleOf(run)}</span>
                  <span className="faint">{span(Date.parse(run.finishedAt) - Date.parse(run.startedAt))}</span>
                </a>
              </li>
            ))}
            {running.length + runCount === 0 && (
              <li className="faint">It has not run yet. A dry run shows what it would do, and changes nothing.</li>
            )}
          </ul>
        </section>
        {!broken && file !== null && <WorkflowGraph id={id} />}
      </div>
    </>
  );
}

function WorkflowGraph({ id }: { id: string }) {
  const { data, error } = useRead('graph', { id });
  return <section className="card">{data ? <GraphView graph={data} /> : <Pending error={error} />}</section>;
}
