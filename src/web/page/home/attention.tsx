import { CircleCheck } from 'lucide-react';
import { useState } from 'react';
import type { ListedWorkflow } from '../../overview.ts';
import { waitingIn } from '../inbox/waiting.ts';
import { linkTo } from '../routes.ts';
import { count } from '../words.ts';

const SHOWN_AT_FIRST = 6;

interface Concern {
  workflow: string;
  tone: 'bad' | 'warn';
  what: string;
  detail: string;
  link: string;
}

export function Attention({ workflows, standby }: { workflows: ListedWorkflow[]; standby?: string }) {
  const [all, setAll] = useState(false);
  const concerns = [unknownEffects, questions, faults, events].flatMap((concernsOf) => workflows.flatMap(concernsOf));
  // Nothing else can be settled until the standby ends.
  if (standby) {
    return (
      <section aria-label="Needs attention">
        <div className="heading">
          <h1>On standby</h1>
        </div>
        <p>{standby}</p>
      </section>
    );
  }
  if (concerns.length === 0) {
    return (
      <p className="all-well">
        <CircleCheck /> Nothing needs you.
      </p>
    );
  }
  const shown = all ? concerns : concerns.slice(0, SHOWN_AT_FIRST);
  return (
    <section aria-label="Needs attention">
      <div className="heading">
        <h1>Needs attention</h1>
      </div>
      <ul className="card rows concerns">
        {shown.map(({ workflow, tone, what, detail, link }) => (
          <li key={`${workflow} ${what}`}>
            <a href={link}>
              <span className={`badge ${tone}`}>{what}</span>
              <span className="name">{workflow}</span>
              <span className="faint clipped">{detail}</span>
            </a>
          </li>
        ))}
      </ul>
      {shown.length < concerns.length && (
        <button type="button" className="quiet" onClick={() => setAll(true)}>
          Show {concerns.length - shown.length} more
        </button>
      )}
    </section>
  );
}

const unknownEffects = (workflow: ListedWorkflow) => waitingConcerns(workflow, true);
const questions = (workflow: ListedWorkflow) => waitingConcerns(workflow, false);

/** One line for each kind of thing that the workflow waits for. */
function waitingConcerns(workflow: ListedWorkflow, unknown: boolean): Concern[] {
  const waiting = waitingIn([workflow]).filter((each) => 'effect' in each === unknown);
  const firsts = waiting.filter((each) => each === waiting.find(({ noun }) => noun === each.noun));
  return firsts.map(({ id, noun, title }) => ({
    workflow: workflow.id,
    tone: unknown ? 'bad' : 'warn',
    what: count(waiting.filter((each) => each.noun === noun).length, noun),
    detail: title,
    link: linkTo('inbox', id),
  }));
}

/** A later success does not mend a failed event, and a listener that does not work starts no run that could fail. */
function events({ id, webhook, files, failedEvents = [], lastRun }: ListedWorkflow): Concern[] {
  const at = { workflow: id, tone: 'bad', link: linkTo('workflow', id) } as const;
  const problem = webhook?.problem ?? files?.problem;
  const what = count(failedEvents.length, 'failed event');
  return [
    ...(problem ? [{ ...at, what: 'may miss events', detail: problem }] : []),
    ...(failedEvents.some((runId) => runId !== lastRun?.runId) ? [{ ...at, what, detail: 'Retry to go on.' }] : []),
  ];
}

function faults({ id, problems, status, lastRun, settledRun, unknownEffects }: ListedWorkflow): Concern[] {
  const error = problems.find(({ severity }) => severity === 'error');
  const at = { workflow: id, link: linkTo('workflow', id) };
  if (error) return [{ ...at, tone: 'bad', what: 'broken', detail: error.message }];
  if (status === 'stopped') return [{ ...at, tone: 'warn', what: 'stopped', detail: 'It starts no run until reset.' }];
  if (settledRun && status !== 'running') {
    const detail = 'Its doubt is settled. A retry of the last run does what is left.';
    return [{ ...at, tone: 'warn', what: 'can go on', detail, link: linkTo('run', settledRun) }];
  }
  // A stop or a rejection was the user's own doing, and an effect that is still unknown has its own line.
  const told = ['stopped', 'rejected', unknownEffects.length > 0 && 'unknown-effect'];
  if (status === 'running' || !lastRun?.error || told.includes(lastRun.reason ?? '')) return [];
  const tone = lastRun.status === 'failed' ? 'bad' : 'warn';
  return [
    { ...at, tone, what: `last run ${lastRun.status}`, detail: lastRun.error, link: linkTo('run', lastRun.runId) },
  ];
}
