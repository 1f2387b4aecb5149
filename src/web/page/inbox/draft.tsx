import type { InboxItem } from '../../../client/index.ts';
import { useRead } from '../api.ts';
import { Refusal } from '../parts/text.tsx';
import { MOD, useKeys } from '../use-keys.ts';
import { usePaused } from '../use-paused.ts';
import { count } from '../words.ts';
import { Title, useReply } from './reply.tsx';

/** What a reader cannot see, and so cannot approve: control characters and the marks that reorder text. */
const UNSEEN = /[^\P{Cc}\r\n\t]|[\u202a-\u202e\u2066-\u2069]/u;

export function Draft({ item }: { item: InboxItem }) {
  const { text, setText, textarea, busy, send, reject, error } = useReply(item, item.text);
  const fault = useFault(item, text);
  const edited = text !== item.text;
  const approve = () => send({ kind: 'approve', text: edited ? text : undefined });
  useKeys({ a: approve, 'Mod+Enter': approve });
  return (
    <>
      <Title text={item.title ?? 'Approve this text?'} />
      <div className={item.about ? 'beside' : undefined}>
        {item.about && (
          <div className="field">
            What it answers
            <blockquote dir="auto">{item.about}</blockquote>
          </div>
        )}
        <label className="field">
          <span>
            Draft <kbd>e</kbd>
          </span>
          <textarea aria-label="Draft" rows={7} {...textarea} />
        </label>
      </div>
      {UNSEEN.test(text) && <p className="notice warn">The text also holds control characters, which do not show.</p>}
      <div className="actions">
        <button type="button" className="primary" disabled={busy} title={`${MOD}+Enter while typing`} onClick={approve}>
          {edited ? 'Approve as edited' : 'Approve'} <kbd>a</kbd>
        </button>
        <button type="button" disabled={busy} onClick={reject}>
          Reject <kbd>r</kbd>
        </button>
        {edited && (
          <button type="button" className="quiet" disabled={busy} onClick={() => setText(item.text)}>
            Undo my edit
          </button>
        )}
        <span className="faint grow right">{count([...text].length, 'character')}</span>
      </div>
      {fault && !error && <Refusal text={`The run would fail on this text: ${fault}`} />}
    </>
  );
}

/** Why the run would fail on this text. The run is asked whenever the typing pauses. */
function useFault({ id, runId }: InboxItem, text: string): string | undefined {
  const tried = usePaused(text);
  const { data } = useRead('tryText', { id, runId, text: tried }, { showsError: true });
  return tried === text ? data?.fault : undefined;
}

export function Pause({ item }: { item: InboxItem }) {
  const { busy, send, reject } = useReply(item, '');
  const resume = () => send({ kind: 'approve' });
  useKeys({ a: resume });
  return (
    <>
      <Title text={item.title ?? 'An agent is paused'} />
      <blockquote dir="auto">{item.text}</blockquote>
      <div className="actions">
        <button type="button" className="primary" disabled={busy} onClick={resume}>
          Run it again <kbd>a</kbd>
        </button>
        <button type="button" disabled={busy} onClick={reject}>
          End this agent <kbd>r</kbd>
        </button>
      </div>
    </>
  );
}
