import { Fragment, type ReactNode, useState } from 'react';
import type { EffectInDoubt, UnknownEffect } from '../../../client/index.ts';
import { permalinkOf } from '../../../protocol/receipt.ts';
import { IDLE_MS, type Output, useAct, useRead } from '../api.ts';
import { useIsSeen } from '../deliberate.ts';
import { Pictures, Screenshot } from '../parts/pictures.tsx';
import { OutLink, Pending, Prose } from '../parts/text.tsx';
import { go, linkTo } from '../routes.ts';
import { ResolutionForm } from './resolution-form.tsx';

type Settled = Output<'resolve'>;

/** The one place to settle a doubt. It stays once that is done, to say what follows. */
export function Unknown({ effect, isGone, onward }: { effect: UnknownEffect; isGone: boolean; onward: ReactNode }) {
  const { store, key, reason, runId, step } = effect;
  const { data: doubt, error } = useRead('doubt', { store, key }, { showsError: true, every: whileRunIsOpen });
  const [settled, setSettled] = useState<Settled>();
  const look = useAct('lookAgain', { showsError: true, onDone: (result) => result.found && setSettled(result) });
  const isSeen = useIsSeen();
  const miss = look.error?.message ?? (look.data?.found === false && `It is still unknown. ${look.data.why}`);
  return (
    <>
      <hgroup className="prose">
        <h2>Did this happen?</h2>
        <p>{doubt?.action ?? key}</p>
      </hgroup>
      {doubt ? <Facts doubt={doubt} /> : !isGone && <Pending error={error} />}
      {runId && step && <PageOfStep runId={runId} step={step} />}
      <details>
        <summary>Why pawl cannot tell</summary>
        <Prose text={reason} />
      </details>
      {settled && <Sequel settled={settled} isFound={look.data?.found} onward={onward} />}
      {!settled && isGone && (
        <div className="notice actions spread warn" role="status">
          No longer waiting. It has been settled. {onward}
        </div>
      )}
      {!settled && (doubt || error) && (
        <ResolutionForm effect={effect} isGone={isGone} disabled={!isSeen || look.isPending} onSettled={setSettled}>
          {doubt?.canLook && (
            <button
              type="button"
              className="primary"
              disabled={look.isPending}
              title="Runs the step’s proof or check now. It sends nothing."
              onClick={() => look.mutate({ store, key })}
            >
              {look.isPending ? 'Looking…' : 'Look again'}
            </button>
          )}
        </ResolutionForm>
      )}
      {!settled && !isGone && miss && (
        <p className="notice warn" role="status">
          <Prose text={miss} />
        </p>
      )}
    </>
  );
}

const whileRunIsOpen = (doubt?: EffectInDoubt) => doubt?.runId !== undefined && !doubt.retry && IDLE_MS;

function Facts({ doubt: { sent, account, lookAt } }: { doubt: EffectInDoubt }) {
  return (
    <dl className="facts sent">
      {[...sent.entries()].map(([place, { label, text }]) => (
        <Fragment key={place}>
          <dt className="faint">{label}</dt>
          <dd>
            <blockquote dir="auto">{text}</blockquote>
          </dd>
        </Fragment>
      ))}
      {account && <dt className="faint">Account</dt>}
      {account && <dd>{account}</dd>}
      {lookAt && <dt className="faint">Where to look</dt>}
      {lookAt && (
        <dd>
          <OutLink to={lookAt} />
        </dd>
      )}
    </dl>
  );
}

/** A browser step that marks no commit has only the picture of its failure. */
function PageOfStep({ runId, step }: { runId: string; step: string }) {
  const { data: taken } = useRead('pictures', { runId, step });
  const { data: visit } = useRead('visit', { runId, step }, { showsError: true });
  if (taken?.length !== 0 || !visit?.screenshot) return <Pictures runId={runId} step={step} />;
  return <Screenshot runId={runId} visit={visit} />;
}

function Sequel({ settled, isFound, onward }: { settled: Settled; isFound?: boolean; onward: ReactNode }) {
  const { resolved, started, refusal } = settled;
  const retry = useAct('retry', { onDone: ({ runId }) => go('run', runId) });
  const link = permalinkOf(resolved.receipt);
  const finding = isFound ? 'pawl found it.' : resolved.state === 'done' ? 'It happened.' : 'It did not happen.';
  const { retry: runId } = resolved;
  return (
    <div className={`notice item ${refusal ? 'warn' : 'good'}`} role="status">
      <p>
        <b>{finding}</b> {link && <OutLink to={link} />}
      </p>
      <p>
        {started ? (
          <a href={linkTo('run', started.runId)}>The work goes on.</a>
        ) : (
          <Prose text={resolved.outlook.join(' ')} />
        )}{' '}
        {refusal && <Prose text={`The retry did not start. ${refusal}`} />}
      </p>
      <div className="actions">
        {runId && !started && (
          <button type="button" className="primary" disabled={retry.isPending} onClick={() => retry.mutate({ runId })}>
            Carry the work on
          </button>
        )}
        {onward}
      </div>
    </div>
  );
}
