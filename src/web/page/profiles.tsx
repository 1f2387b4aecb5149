import { LIVE_MS, useRead } from './api.ts';
import { Empty, Pending, When } from './parts/text.tsx';
import { linkTo } from './routes.ts';

export function Profiles() {
  const { data, error } = useRead('profiles', {}, { every: LIVE_MS, showsError: true });
  if (!data || error) return <Pending error={error} />;
  if (data.length === 0) {
    return (
      <Empty title="No browser profiles">
        Name a site in <code>config/browser-targets.json</code>, then run <code>pawl setup-chrome --all</code>.
      </Empty>
    );
  }
  return (
    <>
      <div className="heading">
        <h1>Browser profiles</h1>
      </div>
      <p className="faint lead">One run at a time uses a profile. The others wait their turn.</p>
      <div className="tiles">
        {data.map(({ profile, targets, line }) => {
          const name = targets.map(({ platform }) => platform).join(', ') || 'practice';
          return (
            <section key={profile} className="card" aria-label={name}>
              <h2 className="card-title">
                {name}
                <span className="faint grow">{targets.map(({ cdpPort }) => `port ${cdpPort}`).join(', ')}</span>
                <span className={`badge ${line.length > 0 ? 'busy' : 'calm'}`}>
                  {line.length > 0 ? 'in use' : 'free'}
                </span>
              </h2>
              <ol className="rows">
                {line.map(({ runId, since }, place) => (
                  <li key={runId}>
                    <span className="tag">{place === 0 ? 'holds it' : `${place}. in line`}</span>
                    <a className="grow clipped" href={linkTo('run', runId)}>
                      {runId}
                    </a>
                    <span className="faint">
                      asked <When time={since} />
                    </span>
                  </li>
                ))}
                <li className="faint mono prose">{profile}</li>
              </ol>
            </section>
          );
        })}
      </div>
    </>
  );
}
