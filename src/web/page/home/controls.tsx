import { Play, RotateCcw, Square } from 'lucide-react';
import { useState } from 'react';
import { traitsOf } from '../../../protocol/format-traits.ts';
import { jsonOrText, settingValue } from '../../../protocol/typed-values.ts';
import { isMap, type ValueMap } from '../../../protocol/value.ts';
import type { ListedWorkflow } from '../../overview.ts';
import { type Input, useAct, useRead } from '../api.ts';
import { Dialog, TextField } from '../parts/dialog.tsx';
import { toast } from '../parts/toasts.tsx';
import { go } from '../routes.ts';

export function statusWord({ broken, status, running }: ListedWorkflow): string {
  if (status === 'running' && running.every(({ inbox }) => inbox.length > 0)) return 'waiting';
  return broken && status === 'idle' ? 'broken' : status;
}

/** Run, dry-run, stop and reset. */
export function Controls({ workflow }: { workflow: ListedWorkflow }) {
  const { id, status, broken, file } = workflow;
  const [dialog, setDialog] = useState<Manner | 'stop'>();
  const reset = useAct('reset', { onDone: () => toast(`${id} may run again.`) });
  const cannotStart = broken || file === null || status === 'stopped';
  const close = () => setDialog(undefined);
  return (
    <div className="actions controls">
      <button type="button" disabled={cannotStart} onClick={() => setDialog('real')}>
        <Play /> Run
      </button>
      <button type="button" disabled={cannotStart} onClick={() => setDialog('dry')}>
        Dry run
      </button>
      {status === 'stopped' ? (
        <button type="button" className="halt" disabled={reset.isPending} onClick={() => reset.mutate({ id })}>
          <RotateCcw /> Reset
        </button>
      ) : (
        <button type="button" className={`halt ${status === 'idle' ? 'quiet' : ''}`} onClick={() => setDialog('stop')}>
          <Square /> Stop
        </button>
      )}
      {dialog === 'stop' && <StopDialog target={{ id }} onClose={close} />}
      {dialog && dialog !== 'stop' && <StartDialog id={id} manner={dialog} onClose={close} />}
    </div>
  );
}

type Manner = 'real' | 'dry' | 'practice';

const MANNERS = {
  real: ['Run', 'for real'],
  dry: ['Dry run', 'changes nothing, and tells what it would have done'],
  practice: ['Practice', 'against local stand-ins for the sites and the model'],
} as const;

interface StartProps {
  id: string;
  manner: Manner;
  /** The file that the editor shows. Nothing starts unless `id` leads to just that. */
  shown?: Input<'start'>['shown'];
  onClose(): void;
}

export function StartDialog({ id, manner: first, shown, onClose }: StartProps) {
  const { data } = useRead('settings', { id });
  const [manner, setManner] = useState(first);
  const [input, setInput] = useState('');
  const [typed, setTyped] = useState<Record<string, string>>({});
  const start = useAct('start', { onDone: ({ runId }) => go('run', runId), showsError: true });
  const defaults = Object.entries(data?.config ?? {});

  function run() {
    // Only the settings that were changed are sent.
    const config: ValueMap = Object.fromEntries(
      Object.entries(typed).map(([name, text]) => [name, settingValue(text, data?.config[name])]),
    );
    const rehearsal = { dryRun: manner === 'dry', practice: manner === 'practice' };
    const value = traitsOf(data?.format).inputIsText ? input : jsonOrText(input);
    start.mutate({ id, shown, config, input: input === '' ? undefined : value, ...rehearsal });
  }

  const label = start.isPending ? 'Starting…' : 'Start';
  return (
    <Dialog title={`Start ${id}`} onClose={onClose} call={start} action={{ label, run }}>
      <fieldset aria-label="How">
        {(['real', 'dry', 'practice'] as const)
          .filter((each) => each !== 'practice' || data?.hasPractice)
          .map((each) => (
            <label key={each} className="choice">
              <input type="radio" name="manner" checked={manner === each} onChange={() => setManner(each)} />
              <span>
                {MANNERS[each][0]} <span className="faint">{MANNERS[each][1]}</span>
              </span>
            </label>
          ))}
      </fieldset>
      <TextField label="Input" value={input} placeholder="Text or JSON, if it takes any" onText={setInput} />
      {defaults.length > 0 && (
        <details>
          <summary>Config</summary>
          {defaults.map(([name, value]) => {
            const text = typeof value === 'string' ? value : JSON.stringify(value);
            const Field = text.length > 60 || text.includes('\n') || isMap(value) ? 'textarea' : 'input';
            return (
              // biome-ignore lint/a11y/noLabelWithoutControl: `Field` is the control.
              <label key={name} className="field">
                {name}
                <Field
                  {...(Field === 'textarea' && { rows: 4 })}
                  value={typed[name] ?? text}
                  onChange={({ target }) => setTyped({ ...typed, [name]: target.value })}
                />
              </label>
            );
          })}
        </details>
      )}
    </Dialog>
  );
}

/** Stops a workflow, or one run. */
export function StopDialog({ target, onClose }: { target: { id: string } | { runId: string }; onClose(): void }) {
  const [now, setNow] = useState(false);
  const stop = useAct('stop', { onDone: onClose, showsError: true });
  return (
    <Dialog
      title={'id' in target ? `Stop ${target.id}` : 'Stop this run'}
      onClose={onClose}
      call={stop}
      action={{ label: 'Stop', danger: true, run: () => stop.mutate({ target, now }) }}
    >
      <p>
        {'id' in target
          ? 'Its runs end at their next checkpoint. It starts no more, on its schedule either, until you reset it.'
          : 'It ends at its next checkpoint. The workflow can still start others.'}
      </p>
      <label className="choice">
        <input type="checkbox" checked={now} onChange={({ target }) => setNow(target.checked)} />
        <span>
          Now <span className="faint">kills running steps, so a side effect may end unknown</span>
        </span>
      </label>
    </Dialog>
  );
}
