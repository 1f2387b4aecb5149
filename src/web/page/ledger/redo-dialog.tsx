import { useState } from 'react';
import type { LedgerEntry, Redo } from '../../../client/index.ts';
import { receiptLine } from '../../../protocol/receipt.ts';
import { IDLE_MS, useAct, useRead } from '../api.ts';
import { cannotStart, StartDialog } from '../home/start-dialog.tsx';
import { Dialog } from '../parts/dialog.tsx';
import { Outlook } from '../parts/outlook.tsx';
import { ReceiptLine } from '../parts/receipt.tsx';
import { toast } from '../parts/toasts.tsx';
import { count } from '../words.ts';

export type RedoTarget = Pick<LedgerEntry, 'kind' | 'store' | 'key'>;

const MOST_LISTED = 50;
const FREED =
  'The item is free. Start a run to do it now, along with any other item that is not done, or leave it to the next run.';

const idOf = ({ kind, store, key }: { kind: string; store: string; key: string }) => JSON.stringify([kind, store, key]);

/** Frees an item, and then offers to run its workflow, if that can be started. */
export function RedoDialog({ target, onClose }: { target: RedoTarget; onClose(): void }) {
  const { data, isFetchedAfterMount } = useRead('overview', {}, { every: IDLE_MS, afresh: true });
  const [next, setNext] = useState<Redo['next']>();
  function onFreed({ next }: Redo) {
    toast('It can be done again.');
    const workflow = data?.workflows.find(({ id }) => id === next?.workflow);
    if (workflow && !cannotStart(workflow)) setNext(next);
    else onClose();
  }
  if (!next) return <PlanDialog target={target} isReady={isFetchedAfterMount} onFreed={onFreed} onClose={onClose} />;
  return <StartDialog id={next.workflow} manner={next.practice ? 'practice' : 'real'} lead={FREED} onClose={onClose} />;
}

interface PlanProps {
  target: RedoTarget;
  /** It is known whether a run can be offered afterwards. */
  isReady: boolean;
  onFreed(plan: Redo): void;
  onClose(): void;
}

/** Shows the client's plan, and has exactly that plan carried out. */
function PlanDialog({ target, isReady, onFreed, onClose }: PlanProps) {
  const [also, setAlso] = useState<RedoTarget[]>([]);
  const { data: plan, error, isFetching } = useRead('planRedo', { ...target, also }, { smooth: true, afresh: true });
  const redo = useAct('redo', { showsError: true, onDone: onFreed });
  const run = () => plan && redo.mutate({ ...target, also, version: plan.version });
  const toggle = ({ kind, store, key }: RedoTarget, isOn: boolean) =>
    setAlso([
      ...also.filter((each) => idOf(each) !== idOf({ kind, store, key })),
      ...(isOn ? [{ kind, store, key }] : []),
    ]);
  const isPossible = plan && !error && !plan.refusal;
  const disabled = !isPossible || isFetching || !isReady;
  return (
    <Dialog
      title="Do it again"
      onClose={onClose}
      call={redo}
      action={{ label: 'Let it be done again', danger: true, disabled, run }}
    >
      <pre>{plan?.item.words ?? target.key}</pre>
      <Outlook forecast={plan} error={error} />
      {isPossible && (
        <>
          <Losses plan={plan} />
          {plan.spared.length > 0 && (
            <fieldset>
              <h3>These may still hold it back. Tick those to forget too.</h3>
              {plan.spared.map((entry) => (
                <label key={idOf(entry)} className="choice">
                  <input
                    type="checkbox"
                    checked={also.some((each) => idOf(each) === idOf(entry))}
                    onChange={({ target }) => toggle(entry, target.checked)}
                  />
                  <span className="prose">
                    {entry.key} in {entry.store}.<span className="faint">{entry.why}</span>
                  </span>
                </label>
              ))}
            </fieldset>
          )}
        </>
      )}
    </Dialog>
  );
}

function Losses({ plan: { inner, effects } }: { plan: Redo }) {
  return (
    <>
      {inner.length > 0 && (
        <section>
          <h3>Also forgotten: {count(inner.length, 'item')}</h3>
          <ul className="effects">
            {inner.slice(0, MOST_LISTED).map((item) => (
              <li key={idOf(item)} className="clipped">
                {item.words ?? item.key}
              </li>
            ))}
          </ul>
        </section>
      )}
      {effects.length > 0 && (
        <section>
          <h3>{count(effects.length, 'effect')} will happen again. Any receipt is forgotten.</h3>
          <ul className="effects">
            {effects.slice(0, MOST_LISTED).map((effect) => (
              <li key={idOf(effect)}>
                <span className="faint clipped">{effect.step ?? effect.key}</span>
                {effect.state === 'unknown' ? (
                  <span>It may have happened.</span>
                ) : (
                  <ReceiptLine line={receiptLine(effect.receipt)} />
                )}
              </li>
            ))}
          </ul>
        </section>
      )}
    </>
  );
}
