import { useState } from 'react';
import { readConfigForm } from '../../../protocol/config-form.ts';
import { traitsOf } from '../../../protocol/format-traits.ts';
import { jsonOrText } from '../../../protocol/typed-values.ts';
import { mergeDeep } from '../../../protocol/value.ts';
import type { ListedWorkflow } from '../../overview.ts';
import { type Input, isBusy, useAct, useRead } from '../api.ts';
import { Dialog, TextField } from '../parts/dialog.tsx';
import { Rehearsal, When } from '../parts/text.tsx';
import { go, linkTo } from '../routes.ts';
import { ConfigFields } from './config-fields.tsx';

export type Manner = 'real' | 'dry' | 'practice';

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
  /** Says why the dialog has opened, if nobody asked for it. */
  lead?: string;
  onClose(): void;
}

export const cannotStart = ({ broken, file, status }: ListedWorkflow) =>
  broken || file === null || status === 'stopped';

export function StartDialog({ id, manner: first, shown, lead, onClose }: StartProps) {
  const { data, error } = useRead('settings', { id }, { afresh: true });
  const [manner, setManner] = useState(first);
  const [input, setInput] = useState('');
  const [typed, setTyped] = useState<Record<string, string>>({});
  const start = useAct('start', { onDone: ({ runId }) => go('run', runId), showsError: true });
  const defaults = data?.config ?? {};
  const overrides = (manner === 'practice' && data?.practice) || {};
  const fixed = Object.fromEntries(
    Object.entries(mergeDeep(defaults, overrides)).filter(([name]) => name in overrides),
  );
  const edits = Object.fromEntries(Object.entries(typed).filter(([name]) => !(name in fixed)));
  const { config, unset, problems } = readConfigForm(edits, defaults);

  function run() {
    const rehearsal = { dryRun: manner === 'dry', practice: manner === 'practice' };
    const value = traitsOf(data?.format).inputIsText ? input : jsonOrText(input);
    start.mutate({ id, shown, config, unset, input: input === '' ? undefined : value, ...rehearsal });
  }

  const disabled = !data || Object.keys(problems).length > 0;
  const label = start.isPending ? 'Starting…' : 'Start';
  return (
    <Dialog
      title={`Start ${id}`}
      onClose={onClose}
      call={{ isPending: start.isPending, error: isBusy(start.error) ? null : (start.error ?? error) }}
      action={{ label, run, disabled }}
    >
      {lead && <p>{lead}</p>}
      <fieldset aria-label="How">
        {(['real', 'dry', 'practice'] as const)
          .filter((each) => each !== 'practice' || data?.practice)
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
      <ConfigFields
        defaults={defaults}
        fixed={fixed}
        typed={edits}
        problems={problems}
        onType={(name, text) => setTyped({ ...typed, [name]: text })}
      />
      {isBusy(start.error) && <RunsInTheWay id={id} />}
    </Dialog>
  );
}

/** Stands in for the refusal of a busy workflow, whose advice is for a command line. */
function RunsInTheWay({ id }: { id: string }) {
  const { data } = useRead('workflow', { id }, { afresh: true });
  return (
    <div className="notice bad" role="alert">
      <p>
        It did not start, since as many runs were open as its "concurrency" allows. Wait for one to end, or stop it.
      </p>
      {data?.workflow.running.map((run) => (
        <p key={run.runId}>
          <a href={linkTo('run', run.runId)}>
            See the run that started <When time={run.startedAt} />
          </a>{' '}
          <Rehearsal run={run} />
        </p>
      ))}
    </div>
  );
}
