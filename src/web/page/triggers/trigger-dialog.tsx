import { Fragment } from 'react';
import type { DeclaredTrigger } from '../../../client/triggers/workflow-triggers.ts';
import type { ListedWorkflow } from '../../overview.ts';
import { useAct } from '../api.ts';
import { Dialog } from '../parts/dialog.tsx';
import { toast } from '../parts/toasts.tsx';
import { TITLES } from './trigger-rows.tsx';

export type Verb = 'apply' | 'pause' | 'resume';

const LABELS = { apply: 'Apply', pause: 'Pause', resume: 'Resume' };

/** The triggers that the verb would change. */
export const concerned = (verb: Verb, triggers: DeclaredTrigger[]) =>
  triggers.filter(({ applied, paused, change }) =>
    verb === 'apply' ? !['unchanged', 'skipped'].includes(change.change) : applied && paused === (verb === 'resume'),
  );

interface Props {
  verb: Verb;
  workflow: ListedWorkflow;
  triggers: DeclaredTrigger[];
  onClose(): void;
}

export function TriggerDialog({ verb, workflow: { id, status, daemon }, triggers, onClose }: Props) {
  const steer = useAct('steerTriggers', {
    showsError: true,
    onDone(problems) {
      for (const problem of problems) toast(problem, 'bad');
      onClose();
    },
  });
  const unpaused = status === 'stopped' ? 'stopped' : 'active';

  function afterwards({ change: { change, to }, meaning, paused }: DeclaredTrigger): string {
    if (verb !== 'apply') return meaning[verb === 'pause' ? 'paused' : unpaused];
    if (change === 'removed') return 'It is removed, and starts no more runs.';
    return `${to}\n${paused ? `It stays paused. ${meaning.paused}` : meaning[unpaused]}`;
  }

  return (
    <Dialog
      title={`${LABELS[verb]} the triggers of ${id}`}
      onClose={onClose}
      call={steer}
      action={{ label: LABELS[verb], run: () => steer.mutate({ id, verb }) }}
    >
      <dl className="facts">
        {concerned(verb, triggers).map((trigger) => (
          <Fragment key={trigger.kind}>
            <dt className="name">{TITLES[trigger.kind]}</dt>
            <dd className="prose">{afterwards(trigger)}</dd>
          </Fragment>
        ))}
      </dl>
      {verb === 'pause' && (
        <p className="faint">
          Open and queued runs go on, and you can still start one by hand.{' '}
          {daemon && 'Its daemon goes on too, until you press Stop.'}
        </p>
      )}
    </Dialog>
  );
}
