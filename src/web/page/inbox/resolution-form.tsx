import { type ReactNode, useState } from 'react';
import { type Output, useAct, useRead } from '../api.ts';
import { Dialog, TextField } from '../parts/dialog.tsx';
import { Pending, Prose } from '../parts/text.tsx';
import { toast } from '../parts/toasts.tsx';

interface Props {
  effect: { store: string; key: string };
  /** It has been settled elsewhere. An open dialog stays, or what is being typed in it would become shortcuts. */
  isGone?: boolean;
  disabled?: boolean;
  /** Buttons to stand ahead of the two answers. */
  children?: ReactNode;
  onSettled?(settled: Output<'resolve'>): void;
}

/** Settles an unknown effect. Either answer asks once more, since a wrong one loses a post or repeats it. */
export function ResolutionForm({ effect, isGone = false, disabled, children, onSettled = tell }: Props) {
  const [done, setDone] = useState<boolean>();
  return (
    <>
      {!isGone && (
        <div className="actions">
          {children}
          <button type="button" disabled={disabled} onClick={() => setDone(true)}>
            It happened
          </button>
          <button type="button" disabled={disabled} onClick={() => setDone(false)}>
            It did not
          </button>
        </div>
      )}
      {done !== undefined && (
        <Confirmation
          effect={effect}
          isGone={isGone}
          done={done}
          onSettled={onSettled}
          onClose={() => setDone(undefined)}
        />
      )}
    </>
  );
}

function tell({ started, refusal }: Output<'resolve'>): void {
  if (refusal) toast(`Settled, but the retry did not start. ${refusal}`, 'bad');
  else toast(started ? 'Settled, and the work goes on.' : 'Settled.');
}

type ConfirmationProps = Required<Pick<Props, 'effect' | 'isGone' | 'onSettled'>> & { done: boolean; onClose(): void };

function Confirmation({ effect: { store, key }, isGone, done, onSettled, onClose }: ConfirmationProps) {
  const { data: doubt, error } = useRead('doubt', { store, key }, { showsError: true });
  const [link, setLink] = useState('');
  const [fields, setFields] = useState<Record<string, string>>({});
  const [wantsOn, setWantsOn] = useState<boolean>();
  // An offer that comes later, as when the run ends just now, must not change what the button does.
  if (doubt && wantsOn === undefined) setWantsOn(doubt.retry !== undefined);
  const resolve = useAct('resolve', {
    showsError: true,
    onDone(settled) {
      onClose();
      onSettled(settled);
    },
  });
  const carryOn = wantsOn === true && doubt?.retry !== undefined;
  const needs = (done && doubt?.needs) || [];
  const needsLink = needs.some(({ isLink }) => isLink);
  const label = `${done ? 'Record as done' : 'Record as not done'}${carryOn ? ' and go on' : ''}`;
  const run = () => resolve.mutate({ store, key, done, link: link.trim() || undefined, fields, carryOn });
  return (
    <Dialog
      title={done ? 'It happened' : 'It did not happen'}
      onClose={onClose}
      call={resolve}
      action={{ label, run, disabled: !doubt || isGone }}
    >
      {isGone && !resolve.isPending && <p className="notice warn">It has been settled meanwhile.</p>}
      {doubt ? <Prose text={done ? doubt.ifDone : doubt.ifNotDone} /> : <Pending error={error} />}
      {done && (
        <TextField
          label={needsLink ? 'Its link, which a later step needs' : 'Its link, if it has one'}
          type="url"
          placeholder="https://"
          required={needsLink && carryOn}
          value={link}
          onText={setLink}
        />
      )}
      {needs
        .filter(({ isLink }) => !isLink)
        .map(({ field }) => (
          <TextField
            key={field}
            label={`Its ${field.replace(/^json\./, '')}, which a later step needs`}
            required={carryOn}
            value={fields[field] ?? ''}
            onText={(text) => setFields({ ...fields, [field]: text })}
          />
        ))}
      {doubt?.retry && (
        <label className="choice">
          <input type="checkbox" checked={carryOn} onChange={({ target }) => setWantsOn(target.checked)} />
          Carry the work on: retry its run now
        </label>
      )}
    </Dialog>
  );
}
