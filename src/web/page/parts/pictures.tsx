import { MOMENTS } from '../../../protocol/step-visit.ts';
import { addressOf, LIVE_MS, useRead } from '../api.ts';

const CAPTIONS = { before: 'Just before it acted', after: 'Afterwards' };

/** The page before a browser step's commit and after it. It shows nothing if this machine has neither picture. */
export function Pictures({ runId, step, live }: { runId: string; step: string; live?: boolean }) {
  const { data: taken } = useRead('pictures', { runId, step }, { every: live ? LIVE_MS : undefined });
  if (!taken?.length) return null;
  return (
    <div className="pictures">
      {MOMENTS.map((moment) => {
        const address = addressOf('picture', { run: runId, step, moment });
        return (
          <figure key={moment}>
            <figcaption className="faint">{CAPTIONS[moment]}</figcaption>
            {taken.includes(moment) ? (
              <a href={address} target="_blank" rel="noreferrer">
                <img src={address} alt={`The page ${moment} the commit`} />
              </a>
            ) : (
              <p className="faint">No picture was taken.</p>
            )}
          </figure>
        );
      })}
    </div>
  );
}
