import { ExternalLink } from 'lucide-react';
import { Fragment, type ReactNode, useEffect, useState } from 'react';
import type { Problem } from '../../../client/index.ts';
import { webAddress } from '../../../protocol/receipt.ts';
import { type RunRecord, rehearsalOf } from '../../../protocol/run.ts';
import type { Value } from '../../../protocol/value.ts';
import { count, dateAndTime, relativeTime } from '../words.ts';

const SHOWN_AT_FIRST = 4000;

/** One of pawl's messages, in which `backticks` mark what to type. */
export function Prose({ text }: { text: string }) {
  const parts = [...text.matchAll(/`([^`\n]+)`|[^`]+|`/g)];
  return (
    <span className="prose">
      {parts.map(({ 0: plain, 1: code, index }) => (
        <Fragment key={index}>{code ? <code>{code}</code> : plain}</Fragment>
      ))}
    </span>
  );
}

/** Why something that the user asked for cannot be done. */
export function Refusal({ text }: { text: string }) {
  return (
    <p className="notice bad" role="alert">
      <Prose text={text} />
    </p>
  );
}

/** The only way out of the console. Anything but an http(s) address stays text. */
export function OutLink({ to, children = to }: { to: string; children?: ReactNode }) {
  if (!webAddress(to)) return <>{children}</>;
  return (
    <a className="out" href={to} target="_blank" rel="noreferrer">
      {children}
      <ExternalLink />
    </a>
  );
}

/** Text as it is, and any other value as JSON. A long one opens on request. */
export function ValueText({ value }: { value: Value }) {
  const [whole, setWhole] = useState(false);
  const text = typeof value === 'string' ? value : JSON.stringify(value, null, 2);
  const hidden = whole ? 0 : text.length - SHOWN_AT_FIRST;
  return (
    <>
      <pre>{hidden > 0 ? `${text.slice(0, SHOWN_AT_FIRST)}…` : text}</pre>
      {hidden > 0 && (
        <button type="button" onClick={() => setWhole(true)}>
          Show {count(hidden, 'more character')}
        </button>
      )}
    </>
  );
}

/** The time, renewed every `ms`. */
export function useNow(ms: number): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick((tick) => tick + 1), ms);
    return () => clearInterval(timer);
  }, [ms]);
  return Date.now();
}

export function When({ time }: { time: string }) {
  return (
    <time dateTime={time} title={dateAndTime(time)}>
      {relativeTime(time, useNow(20_000))}
    </time>
  );
}

const TONES = {
  good: ['success', 'done', 'done before', 'reused'],
  bad: ['failed', 'broken', 'unknown', 'error'],
  warn: ['partial', 'stopped', 'stopping', 'waiting', 'rejected', 'warning'],
  busy: ['running', 'claimed', 'intent'],
};

/** What a status or state means for the user, as a class. */
export const toneOf = (word: string) => Object.entries(TONES).find(([, words]) => words.includes(word))?.[0] ?? 'calm';

export function Badge({ word }: { word: string }) {
  return <span className={`badge ${toneOf(word)}`}>{word}</span>;
}

export function Rehearsal({ run }: { run: Pick<RunRecord, 'dryRun' | 'practice'> }) {
  const kind = rehearsalOf(run);
  return kind ? <span className="tag">{kind}</span> : null;
}

export function Empty({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <h2>{title}</h2>
      <div>{children}</div>
    </div>
  );
}

/** Stands in for what has not been read yet, or cannot be. */
export function Pending({ error }: { error: Error | null }) {
  if (!error) return <p className="loading">Loading…</p>;
  return (
    <Empty title="This cannot be shown">
      <Prose text={error.message} />
    </Empty>
  );
}

export function Problems({ problems }: { problems: Problem[] }) {
  return (
    <ul className="rows problems" aria-label="Problems">
      {problems.map(({ severity, file, line, column, message, hint }) => (
        <li key={`${file}:${line}:${column}:${message}`}>
          <Badge word={severity} />
          <div className="grow">
            <Prose text={message} /> <span className="faint">{hint && <Prose text={hint} />}</span>
            <p className="faint mono">
              {file.split('/').at(-1)}:{line}
            </p>
          </div>
        </li>
      ))}
    </ul>
  );
}
