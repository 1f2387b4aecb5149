import { useState } from 'react';
import type { Moment, StepVisit } from '../../../protocol/step-visit.ts';
import { LIVE_MS, useRead } from '../api.ts';
import { useAddressOf } from '../credentials.ts';

const CAPTIONS = {
  before: 'Just before it acted',
  after: 'Afterwards',
  busy: 'Taken while the page was still busy. This is not the outcome: the site may have saved it.',
};

/** The page before a browser step's commit and after it. It shows nothing if this machine has neither picture. */
export function Pictures({ runId, step, live }: { runId: string; step: string; live?: boolean }) {
  const addressOf = useAddressOf();
  const { data: taken } = useRead('pictures', { runId, step }, { every: live ? LIVE_MS : undefined });
  if (!taken?.length) return null;
  const moments: Moment[] = ['before', taken.includes('busy') ? 'busy' : 'after'];
  return (
    <div className="pictures">
      {moments.map((moment) => (
        <figure key={moment}>
          <figcaption className="faint">{CAPTIONS[moment]}</figcaption>
          {taken.includes(moment) ? (
            <Picture
              address={addressOf('picture', { run: runId, step, moment })}
              alt={moment === 'busy' ? 'The page after the commit, still busy' : `The page ${moment} the commit`}
            />
          ) : (
            <p className="faint">No picture was taken.</p>
          )}
        </figure>
      ))}
    </div>
  );
}

/** The screenshot that a step took, or that its failure left. */
export function Screenshot({ runId, visit: { index, screenshot } }: { runId: string; visit: StepVisit }) {
  const addressOf = useAddressOf();
  const address = addressOf('screenshot', { run: runId, visit: String(index) });
  return <Picture address={address} alt="The page as the step left it" file={screenshot} />;
}

/** Opens at full size on a click. `file` is where the worker that took it has put it. */
export function Picture({ address, alt, file }: { address: string; alt: string; file?: string }) {
  // The address changes when `pawl ui` restarts, and the old one fails for that reason alone.
  const [failed, setFailed] = useState<string>();
  if (failed === address)
    return <p className="faint prose">The picture is not on this machine{file ? `: ${file}` : '.'}</p>;
  return (
    <a href={address} target="_blank" rel="noreferrer">
      <img src={address} alt={alt} onError={() => setFailed(address)} />
    </a>
  );
}
