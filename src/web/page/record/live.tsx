import { useState } from 'react';
import type { LiveRecording } from '../../../client/console/console-recording.ts';
import { useAct } from '../api.ts';
import { Dialog } from '../parts/dialog.tsx';
import { Prose } from '../parts/text.tsx';
import { count } from '../words.ts';

export function Live({ recording }: { recording: LiveRecording }) {
  const { phase, request, file, waitsFor, lines, messages, ifCancelled } = recording;
  const [cancelling, setCancelling] = useState(false);
  const end = useAct('endRecording');
  const task = request.each ? `one row of ${request.each}` : 'the task';
  const guidance = {
    opening: waitsFor ? `Waiting for the browser, which ${waitsFor} is using.` : `Chrome is opening ${request.url}.`,
    recording: `Do ${task} in the Chrome window that has opened. Wait until the site shows that it worked, and then press Finish, here or there.`,
    ending: 'pawl gives the page time to save, and finishes up.',
  };
  return (
    <>
      <div className="heading">
        <h1>
          {request.id} <span className="badge busy">{phase}</span>
        </h1>
        <div className="actions">
          <button type="button" disabled={phase === 'ending' || end.isPending} onClick={() => setCancelling(true)}>
            Cancel
          </button>
          <button
            type="button"
            className="primary"
            disabled={phase !== 'recording' || end.isPending}
            onClick={() => end.mutate({ how: 'finish' })}
          >
            Finish
          </button>
        </div>
      </div>
      <p className="prose" role="status">
        {guidance[phase]}
      </p>
      <p className="faint prose">
        What you save or send there really happens. {file} is written as you go, so you may close this page.
      </p>
      {messages.map((text) => (
        <p key={text} className="notice warn" role="alert">
          <Prose text={text} />
        </p>
      ))}
      <section className="card" aria-label="Recorded so far">
        <h2 className="card-title">
          Recorded so far <span className="faint">{count(lines.length, 'action')}</span>
        </h2>
        <ol className="rows">
          {lines.map((line, index) => (
            <li key={index}>
              <span className="faint">{index + 1}</span>
              <span className="prose">{line}</span>
            </li>
          ))}
          {lines.length === 0 && <li className="faint">Nothing yet.</li>}
        </ol>
      </section>
      {cancelling && phase !== 'ending' && (
        <Dialog
          title={`Cancel the recording of ${request.id}`}
          closeLabel="Go on recording"
          onClose={() => setCancelling(false)}
          call={end}
          action={{ label: 'Discard it', danger: true, run: () => end.mutate({ how: 'cancel' }) }}
        >
          <Prose text={ifCancelled.join('\n')} />
        </Dialog>
      )}
    </>
  );
}
