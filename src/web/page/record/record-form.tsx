import { Disc } from 'lucide-react';
import { type FormEvent, useState } from 'react';
import type { RecordingRequest, UnsavedRecording } from '../../../client/console/console-recording.ts';
import { IDLE_MS, useAct, useRead } from '../api.ts';
import { InitButton } from '../home/init-button.tsx';
import { TextField } from '../parts/dialog.tsx';
import { Pending, Prose, Refusal } from '../parts/text.tsx';

const BLANK: RecordingRequest = { id: '', url: '', platform: 'web', each: '' };

/** @param last A recording that has left no file, whose answers are offered again. */
export function RecordForm({ last }: { last: UnsavedRecording | null }) {
  const { data: choices, error } = useRead('recordingChoices', {}, { every: IDLE_MS });
  const [typed, setTyped] = useState<Partial<RecordingRequest>>({});
  const start = useAct('record', { showsError: true });
  if (!choices) return <Pending error={error} />;

  const { platforms, tables } = choices;
  const given = { ...(last?.request ?? BLANK), ...typed };
  const platform = platforms.includes(given.platform) ? given.platform : platforms[0];
  const field = (name: keyof RecordingRequest) => ({
    value: given[name],
    spellCheck: false,
    onText: (text: string) => setTyped({ ...typed, [name]: text }),
  });
  const faults = start.error ? [start.error.message] : last?.phase === 'failed' ? last.messages : [];

  function submit(event: FormEvent) {
    event.preventDefault();
    if (platform !== undefined && !start.isPending) start.mutate({ ...given, platform });
  }

  return (
    <>
      <div className="heading">
        <h1>Record a task</h1>
      </div>
      <p className="faint lead">
        Do it once in the browser, and get the workflow that does it again. It needs no model.
      </p>
      {last?.phase === 'cancelled' && (
        <p className="notice calm" role="status">
          <Prose text={[`The recording of ${last.request.id} was cancelled.`, ...last.messages].join('\n')} />
        </p>
      )}
      <form className="card padded" onSubmit={submit}>
        <TextField label="Name of the workflow" placeholder="file-issues" required autoFocus {...field('id')} />
        <TextField label="Address to begin at" placeholder="https://example.com/new" required {...field('url')} />
        {platform === undefined ? (
          <div className="notice warn actions spread">
            This project has no browser to record in yet. <InitButton />
          </div>
        ) : (
          <label className="field">
            Browser profile, with its logins
            <select value={platform} onChange={({ target }) => setTyped({ ...typed, platform: target.value })}>
              {platforms.map((each) => (
                <option key={each}>{each}</option>
              ))}
            </select>
          </label>
        )}
        <TextField
          label="Table, if the task is for each of its rows"
          placeholder="issues.csv"
          list="tables"
          {...field('each')}
        />
        <datalist id="tables">
          {tables.map((each) => (
            <option key={each} value={each} />
          ))}
        </datalist>
        <p className="faint hint">
          The path of a CSV or Excel file, from the project’s folder. You do one row, and the workflow does the others.
        </p>
        <p className="notice warn">
          What you do while you record really happens: what you save or send reaches the site.
        </p>
        {faults.length > 0 && <Refusal text={faults.join('\n')} />}
        <button type="submit" className="primary" disabled={platform === undefined || start.isPending}>
          <Disc /> Start recording
        </button>
      </form>
    </>
  );
}
