import { Play, RotateCcw, Square } from 'lucide-react';
import { useState } from 'react';
import type { ListedWorkflow } from '../../overview.ts';
import { useAct } from '../api.ts';
import { DELIBERATE } from '../deliberate.ts';
import { toast } from '../parts/toasts.tsx';
import { StopDialog } from '../run/stop.tsx';
import { cannotStart, type Manner, StartDialog } from './start-dialog.tsx';

export function statusWord({ broken, status, running }: ListedWorkflow): string {
  if (status === 'running' && running.every(({ inbox }) => inbox.length > 0)) return 'waiting';
  return broken && status === 'idle' ? 'broken' : status;
}

/** Run, dry-run, stop and reset. */
export function Controls({ workflow }: { workflow: ListedWorkflow }) {
  const { id, status, running } = workflow;
  const [dialog, setDialog] = useState<Manner | 'stop'>();
  const reset = useAct('reset', { onDone: () => toast(`${id} may run again.`) });
  const isStopping = status === 'stopped' && running.length > 0;
  const close = () => setDialog(undefined);
  return (
    <div className="actions controls" {...DELIBERATE}>
      <button type="button" disabled={cannotStart(workflow)} onClick={() => setDialog('real')}>
        <Play /> Run
      </button>
      {isStopping ? (
        <button type="button" onClick={() => setDialog('stop')}>
          Stop now
        </button>
      ) : (
        <button type="button" disabled={cannotStart(workflow)} onClick={() => setDialog('dry')}>
          Dry run
        </button>
      )}
      {status === 'stopped' ? (
        <button type="button" className="halt" disabled={reset.isPending} onClick={() => reset.mutate({ id })}>
          <RotateCcw /> Reset
        </button>
      ) : (
        <button type="button" className={`halt ${status === 'idle' ? 'quiet' : ''}`} onClick={() => setDialog('stop')}>
          <Square /> Stop
        </button>
      )}
      {dialog === 'stop' && <StopDialog target={{ id }} isStopping={isStopping} onClose={close} />}
      {dialog && dialog !== 'stop' && <StartDialog id={id} manner={dialog} onClose={close} />}
    </div>
  );
}
