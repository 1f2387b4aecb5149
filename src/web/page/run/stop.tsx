import { useState } from 'react';
import { LIVE_MS, useAct, useRead } from '../api.ts';
import { Dialog } from '../parts/dialog.tsx';
import { Outlook } from '../parts/outlook.tsx';

interface Props {
  target: { id: string } | { runId: string };
  /** It has been told to stop already, so all that is left is not to wait. */
  isStopping: boolean;
  onClose(): void;
}

/** Stops a workflow, or one run. */
export function StopDialog({ target, onClose, ...props }: Props) {
  // A stop from elsewhere must not turn the button that the user is about to press into one that kills.
  const [isStopping] = useState(props.isStopping);
  const [now, setNow] = useState(isStopping);
  const name = 'id' in target ? target.id : target.runId;
  const { data: forecast, error } = useRead(
    'stopForecast',
    { name, now },
    { every: LIVE_MS, smooth: true, afresh: true },
  );
  const stop = useAct('stop', { onDone: onClose, showsError: true });
  // A stop must not wait for its forecast, which is slow just when a worker hangs.
  const disabled = forecast?.refusal !== undefined;
  return (
    <Dialog
      title={'id' in target ? `Stop ${target.id}` : 'Stop this run'}
      onClose={onClose}
      call={stop}
      action={{
        label: isStopping ? 'Stop now' : 'Stop',
        danger: true,
        disabled,
        run: () => stop.mutate({ target, now }),
      }}
    >
      {!isStopping && (
        <label className="choice">
          <input type="checkbox" checked={now} onChange={({ target }) => setNow(target.checked)} />
          <span>
            Now <span className="faint">without waiting for running steps</span>
          </span>
        </label>
      )}
      <Outlook forecast={forecast} error={error} />
    </Dialog>
  );
}
