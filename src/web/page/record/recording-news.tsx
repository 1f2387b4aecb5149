import { X } from 'lucide-react';
import { LIVE_MS, useAct, useRead } from '../api.ts';
import { IconButton } from '../parts/icon-button.tsx';
import { Prose } from '../parts/text.tsx';
import { linkTo } from '../routes.ts';

const useRecording = () => useRead('recording', {}, { every: (state) => (state ? LIVE_MS : false) }).data;

/** Leads from the home page to a recording that is under way, or to its result. */
export function RecordingLink() {
  const state = useRecording();
  if (!state || !('file' in state)) return null;
  return state.phase === 'saved' ? (
    <div className="notice good news">
      <p className="grow prose">
        {state.file} has been recorded. <a href={linkTo('edit', state.file)}>Open it</a>
      </p>
      <Dismiss />
    </div>
  ) : (
    <p className="notice busy prose">
      {state.request.id} is being recorded. <a href={linkTo('record')}>Show the recording</a>
    </p>
  );
}

/** Stands above a recorded file in the editor, until it is dismissed. */
export function RecordedAdvice({ file }: { file?: string }) {
  const state = useRecording();
  if (state?.phase !== 'saved' || state.file !== file) return null;
  return (
    <aside
      className={`notice whole news ${state.advice.length > 0 ? 'warn' : 'good'}`}
      aria-label="About this recording"
    >
      <div className="grow">
        <p>
          <b>Recorded.</b> Read it, and try it with a dry run before you run it.
        </p>
        <ul>
          {state.advice.map((text) => (
            <li key={text}>
              <Prose text={text} />
            </li>
          ))}
        </ul>
      </div>
      <Dismiss />
    </aside>
  );
}

function Dismiss() {
  const dismiss = useAct('dismissRecording');
  return <IconButton label="Dismiss this note" Icon={X} onClick={() => dismiss.mutate({})} />;
}
