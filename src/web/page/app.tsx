import { Bell, BookCheck, FilePen, Globe, House, Inbox as InboxIcon, Keyboard, SunMoon } from 'lucide-react';
import { Component, Fragment, lazy, type ReactNode, Suspense, useEffect, useState } from 'react';
import { IDLE_MS, useRead, useStaleness } from './api.ts';
import { Home } from './home/home.tsx';
import { Inbox } from './inbox/inbox.tsx';
import { waitingIn } from './inbox/waiting.ts';
import { Ledger } from './ledger/ledger.tsx';
import { Notices } from './notices.tsx';
import { Dialog } from './parts/dialog.tsx';
import { IconButton } from './parts/icon-button.tsx';
import { Empty, Prose } from './parts/text.tsx';
import { Toasts } from './parts/toasts.tsx';
import { Profiles } from './profiles.tsx';
import { RecordView } from './record/record-view.tsx';
import { RecordedAdvice } from './record/recording-news.tsx';
import { go, linkTo, useRoute } from './routes.ts';
import { RunView } from './run/run-view.tsx';
import { switchTheme } from './theme.ts';
import { MOD, useKeys } from './use-keys.ts';
import { WorkflowView } from './workflow-view.tsx';

const Editor = lazy(async () => ({ default: (await import('./editor/editor.tsx')).Editor }));

const PLACES = [
  { view: '', title: 'Home', Icon: House },
  { view: 'inbox', title: 'Inbox', Icon: InboxIcon },
  { view: 'ledger', title: 'Ledger', Icon: BookCheck },
  { view: 'profiles', title: 'Profiles', Icon: Globe },
  { view: 'edit', title: 'Editor', Icon: FilePen },
  { view: 'notices', title: 'Notices', Icon: Bell },
] as const;

export function App() {
  const [view = '', ...names] = useRoute();
  const { data: overview, error: outage } = useRead('overview', {}, { every: IDLE_MS });
  const staleness = useStaleness();
  const error = outage ?? staleness;
  const [helping, setHelping] = useState(false);
  const waiting = overview ? waitingIn(overview.workflows).length : 0;
  const place = PLACES.find((each) => each.view === view) ?? PLACES[0];

  useKeys({
    ...Object.fromEntries(PLACES.map((each, index) => [index + 1, () => go(each.view)])),
    '?': () => setHelping(true),
  });
  useEffect(() => void scrollTo(0, 0), [view]);
  useEffect(() => {
    document.title = `${waiting ? `(${waiting}) ` : ''}${(view !== 'inbox' && names[0]) || place.title} · pawl`;
  });

  return (
    <>
      <header className="top">
        <a className="brand" href={linkTo('')}>
          pawl <span className="faint">{overview?.project}</span>
        </a>
        <nav aria-label="Views">
          {PLACES.map(({ view, title, Icon }) => (
            <a key={view} href={linkTo(view)} aria-current={view === place.view ? 'page' : undefined}>
              <Icon />
              {title}
              {view === 'inbox' && waiting > 0 && <span className="counter">{waiting}</span>}
            </a>
          ))}
        </nav>
        <IconButton
          label="Keyboard shortcuts"
          Icon={Keyboard}
          className="quiet wide-only"
          onClick={() => setHelping(true)}
        />
        <IconButton label="Switch between light and dark" Icon={SunMoon} onClick={switchTheme} />
      </header>
      {error && (
        <p className="outage" role="alert">
          <Prose text={error.message} /> This page keeps trying, and what it shows may be out of date.
        </p>
      )}
      <main className={view}>
        <Boundary key={view}>
          <Suspense>
            <View view={view} names={names} />
          </Suspense>
        </Boundary>
      </main>
      {helping && <Shortcuts onClose={() => setHelping(false)} />}
      <Toasts />
    </>
  );
}

function View({ view, names: [name, detail] }: { view: string; names: string[] }) {
  if (view === '') return <Home />;
  if (view === 'inbox') return <Inbox wanted={name} />;
  if (view === 'ledger') return <Ledger />;
  if (view === 'profiles') return <Profiles />;
  if (view === 'notices') return <Notices />;
  if (view === 'record') return <RecordView />;
  if (view === 'edit') {
    return (
      <>
        <RecordedAdvice file={name} />
        <Editor file={name} />
      </>
    );
  }
  if (view === 'workflow' && name) return <WorkflowView key={name} id={name} />;
  if (view === 'run' && name) return <RunView key={name} runId={name} wanted={detail} />;
  return (
    <Empty title="There is no such page">
      <a href={linkTo('')}>Go home</a>
    </Empty>
  );
}

const SHORTCUTS = [
  [`1 to ${PLACES.length}`, PLACES.map(({ title }) => title).join(', ')],
  ['/', 'Search'],
  ['j, k', 'Next and previous item or step'],
  ['e', 'Edit the draft, or write the answer'],
  ['a, r', 'Approve, reject'],
  [`${MOD}+Enter`, 'Approve or answer while typing'],
  ['Esc', 'Leave the text'],
  [`${MOD}+S`, 'Save'],
  [`${MOD}+Z, ${MOD}+Shift+Z`, 'Undo, redo'],
  ['Tab, Shift+Tab', 'Indent or outdent a definition; after Esc, leave it'],
  ['Ctrl+Space', 'Complete a key or value'],
];

function Shortcuts({ onClose }: { onClose(): void }) {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <dl className="facts">
        {SHORTCUTS.map(([keys, effect]) => (
          <Fragment key={keys}>
            <dt>
              <kbd>{keys}</kbd>
            </dt>
            <dd>{effect}</dd>
          </Fragment>
        ))}
      </dl>
    </Dialog>
  );
}

/** Keeps the navigation alive when a view fails, as when pawl was upgraded under an open page. */
class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  override render() {
    if (!this.state.error) return this.props.children;
    return (
      <Empty title="This view could not be shown">
        <p>{this.state.error.message}</p>
        <button type="button" onClick={() => location.reload()}>
          Reload
        </button>
      </Empty>
    );
  }
}
