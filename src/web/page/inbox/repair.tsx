import type { InboxItem, Value } from '../../../client/index.ts';
import { isRenaming, type TargetChange } from '../../../protocol/repair.ts';
import { elementInWords, purposeOf, targetInWords } from '../../../protocol/repair-words.ts';
import { IDLE_MS, useRead } from '../api.ts';
import { useAddressOf } from '../credentials.ts';
import { Difference } from '../parts/difference.tsx';
import { Picture } from '../parts/pictures.tsx';
import { Refusal } from '../parts/text.tsx';
import { useKeys } from '../use-keys.ts';
import { Title, useReply } from './reply.tsx';

export function Repair({ item }: { item: InboxItem }) {
  const addressOf = useAddressOf();
  const { busy, send, reject } = useReply(item, '');
  const { data: preview, error } = useRead(
    'repair',
    { id: item.id, runId: item.runId },
    { every: IDLE_MS, showsError: true },
  );
  const { changes = [], sent = [], isLeft } = item.repair ?? {};
  // The read also fails once the user's own answer has settled the repair.
  const refusal = error && !busy ? error.message : preview?.refusal;
  const canApprove = preview && !refusal && !busy;
  const approve = () => canApprove && send({ kind: 'approve' });
  useKeys({ a: approve });
  return (
    <>
      <Title text={`${item.title}\nIs the element that is outlined in pink the one that the step means?`} />
      {changes.map((change, index) => (
        <Change
          key={`${change.spot.action} ${change.id}`}
          change={change}
          picture={addressOf('marked', { run: item.runId, item: item.id, change: String(index) })}
        />
      ))}
      {preview?.files.map(({ file, before, after }) => (
        <Difference
          key={file}
          before={{ label: file, text: before }}
          after={{ label: 'With the repair', text: after }}
        />
      ))}
      {refusal && <Refusal text={refusal} />}
      {preview && (
        <dl className="facts">
          <dt className="faint">If you approve</dt>
          <dd className="prose">{preview.outcomes.approve}</dd>
          <dt className="faint">If you reject</dt>
          <dd>{preview.outcomes.reject}</dd>
        </dl>
      )}
      {!isLeft && sent.length > 0 && (
        <p className="notice warn prose">Starting over may send again what the page had sent: {sent.join('; ')}.</p>
      )}
      <div className="actions">
        <button type="button" className="primary" disabled={!canApprove} onClick={approve}>
          {isLeft ? 'Save the repair' : 'Repair and go on'} <kbd>a</kbd>
        </button>
        <button type="button" disabled={busy} onClick={reject}>
          Reject <kbd>r</kbd>
        </button>
      </div>
    </>
  );
}

function Change({ change, picture }: { change: TargetChange; picture: string }) {
  const { spot, from, to, was, now, screenshot } = change;
  return (
    <section className="repair" aria-label={purposeOf(change)}>
      <h3>
        {purposeOf(change)}, in its action {spot.action}
      </h3>
      <div className="beside">
        <Side label="Before" element={was} lead="It was found by" target={from} />
        <Side
          label="Now"
          element={now}
          lead={isRenaming(change) ? 'It will be found by' : 'It is also found by'}
          target={to}
        />
      </div>
      {screenshot && <Picture address={picture} alt="The page, with the element marked" file={screenshot} />}
    </section>
  );
}

function Side({ label, element, lead, target }: { label: string; element: string; lead: string; target: Value }) {
  return (
    <div className="field">
      {label}
      <blockquote aria-label={label}>
        <p className="name">{elementInWords(element)}</p>
        <p className="faint">
          {lead} {targetInWords(target)}.
        </p>
      </blockquote>
    </div>
  );
}
