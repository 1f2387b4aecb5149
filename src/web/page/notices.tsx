import { Send } from 'lucide-react';
import { useState } from 'react';
import { noticeGuides } from '../../protocol/notice-guides.ts';
import { IDLE_MS, isOutage, type Output, useAct, useRead } from './api.ts';
import { Pending, Prose } from './parts/text.tsx';

type Channel = Output<'channels'>['channels'][number];

const TITLES: Record<string, string> = { telegram: 'Telegram', email: 'Mail' };

export function Notices() {
  const { data, error } = useRead('channels', {}, { every: IDLE_MS, showsError: true });
  const isBroken = error && !isOutage(error);
  if (!data && !isBroken) return <Pending error={error} />;
  const { channels = [], warnings = [] } = isBroken ? {} : { ...data };
  return (
    <>
      <div className="heading">
        <h1>Notices</h1>
      </div>
      <p className="faint lead">
        pawl tells you when a draft waits, a run fails or an effect is in doubt. On a phone, you can answer with a
        button.
      </p>
      {isBroken && (
        <div className="notice bad whole" role="alert">
          <p>
            <b>
              No notice goes out until <code>config/notify.json</code> is mended.
            </b>
          </p>
          <Prose text={error.message} />
        </div>
      )}
      {warnings.map((text) => (
        <p key={text} className="notice warn">
          {text}
        </p>
      ))}
      {channels.length > 0 ? (
        <>
          <ul className="card rows stacked" aria-label="Channels">
            {channels.map((channel) => (
              // A test's result is dropped when the channel's settings are seen to change.
              <ChannelRow key={JSON.stringify(channel)} channel={channel} />
            ))}
          </ul>
          {channels.length < noticeGuides().length && (
            <details>
              <summary>Add another channel</summary>
              <p className="faint">
                Put its key into <code>config/notify.json</code> beside those that are there.
              </p>
              <Guides except={channels.map(({ name }) => name)} />
            </details>
          )}
        </>
      ) : (
        <>
          {!isBroken && <h2>No channel is set up yet. Choose one, and it will show up here to be tested.</h2>}
          <Guides except={[]} />
        </>
      )}
    </>
  );
}

function ChannelRow({ channel: { name, destination, fault } }: { channel: Channel }) {
  const test = useAct('testChannel', { showsError: true });
  const [trial] = test.data?.channels ?? [];
  const title = TITLES[name] ?? name;
  // A test of a faulty channel may know better, as the number of a Telegram chat.
  const problem = test.error?.message ?? (trial ? trial.problem : fault);
  return (
    <li aria-label={title}>
      <div className="line">
        <div className="grow">
          <p className="line">
            <span className="name">{title}</span>
            {fault && <span className="badge bad">not working</span>}
          </p>
          {destination && <p className="faint prose">To {destination}</p>}
        </div>
        <button type="button" disabled={test.isPending} onClick={() => test.mutate({ name })}>
          <Send /> {test.isPending ? 'Sending…' : 'Send a test'}
        </button>
      </div>
      {(trial || problem) && (
        <p className={`notice whole ${trial?.sent ? (problem ? 'warn' : 'good') : 'bad'}`} role="status">
          {trial && (trial.sent ? `Sent. Drafts will have ${trial.buttons ? '' : 'no '}buttons. ` : 'Not sent. ')}
          {problem && <Prose text={problem} />}
        </p>
      )}
    </li>
  );
}

function Guides({ except }: { except: string[] }) {
  // The topic that they suggest is made here, so it stays put while the user copies it, and is never shown again.
  const [guides] = useState(noticeGuides);
  return (
    <div className="tiles">
      {guides
        .filter(({ channel }) => !except.includes(channel))
        .map(({ title, steps }) => (
          <section key={title} className="card" aria-label={title}>
            <h2 className="card-title">{title}</h2>
            <ol className="padded guide">
              {steps.map(({ say, write }) => (
                <li key={say}>
                  {say} {write && <pre>{write}</pre>}
                </li>
              ))}
            </ol>
          </section>
        ))}
    </div>
  );
}
