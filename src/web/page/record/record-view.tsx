import { useEffect, useRef } from 'react';
import { LIVE_MS, useRead } from '../api.ts';
import { Pending } from '../parts/text.tsx';
import { linkTo } from '../routes.ts';
import { Live } from './live.tsx';
import { RecordForm } from './record-form.tsx';

export function RecordView() {
  const { data: state, error } = useRead(
    'recording',
    {},
    { every: (data) => (data && 'lines' in data ? 700 : LIVE_MS) },
  );
  const watched = useRef<string>();
  useEffect(() => {
    // The result opens only for somebody who has watched its recording. Anybody else has come to make another.
    if (state?.phase === 'saved' && state.file === watched.current) location.replace(linkTo('edit', state.file));
    watched.current = state && 'lines' in state ? state.file : undefined;
  }, [state]);

  if (state === undefined) return <Pending error={error} />;
  if (state && 'lines' in state) return <Live recording={state} />;
  return <RecordForm last={state?.phase === 'saved' ? null : state} />;
}
