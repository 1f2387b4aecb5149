import { useState } from 'react';
import type { InboxItem } from '../../../client/index.ts';
import { isRenaming, type TargetChange } from '../../../protocol/repair.ts';
import { addressOf } from '../api.ts';
import { useKeys } from '../use-keys.ts';
import { Title, useReply } from './reply.tsx';

export function Repair({ item }: { item: InboxItem }) {
  const { busy, send, reject } = useReply(item, '');
  const { changes = [], sent, isLeft } = item.repair ?? {};
  const approve = () => send({ kind: 'approve' });
  useKeys({ a: approve });
  return (
    <>
      <Title text={`${item.title}\nIs the marked element the one that the step means?`} />
      {changes.map((change, index) => (
        <Change
          key={`${change.spot.action} ${change.id}`}
          change={change}
          picture={addressOf('marked', { run: item.runId, item: item.id, change: String(index) })}
        />
      ))}
      {sent && <p className="notice warn">The step will start over. It had sent: {sent.join('; ')}.</p>}
      <div className="actions">
        <button type="button" className="primary" disabled={busy} onClick={approve}>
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
  const { spot, verb, from, to, holder, was, now, screenshot } = change;
  const [missing, setMissing] = useState(false);
  const sides = isRenaming(change)
    ? { 'Old target': JSON.stringify(from), 'New target': JSON.stringify(to) }
    : { [`What ${JSON.stringify(from)} matched`]: was, 'What it matches now': now };
  return (
    <section className="repair">
      <h3>
        Action {spot.action} ({verb}) <span className="faint mono">{holder.file}</span>
      </h3>
      <div className="beside">
        {Object.entries(sides).map(([label, text]) => (
          <div key={label} className="field">
            {label}
            <blockquote className="mono">{text}</blockquote>
          </div>
        ))}
      </div>
      {screenshot && missing && <p className="faint prose">The screenshot is not on this machine: {screenshot}</p>}
      {screenshot && !missing && (
        <a href={picture} target="_blank" rel="noreferrer">
          <img src={picture} alt="The page, with the element marked" onError={() => setMissing(true)} />
        </a>
      )}
    </section>
  );
}
