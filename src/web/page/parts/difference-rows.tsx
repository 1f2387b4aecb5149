import { Fragment, useMemo } from 'react';
import { count } from '../words.ts';
import { compareTexts, type Piece } from './compare-texts.ts';

interface Side {
  label: string;
  text: string;
}

export interface DifferenceProps {
  before: Side;
  after: Side;
}

export function DifferenceRows({ before, after }: DifferenceProps) {
  const rows = useMemo(() => compareTexts(before.text, after.text), [before.text, after.text]);
  return (
    <figure className="difference" aria-label={`${before.label}, and ${after.label}`}>
      <figcaption>
        <span className="bad">{before.label}</span>
        <span className="good">{after.label}</span>
      </figcaption>
      {rows.map((row, index) => (
        <div key={index}>
          {row.kind === 'folded' && <p className="faint">{count(row.lines, 'line')} the same</p>}
          {row.kind === 'same' && (
            <>
              <pre>{row.text}</pre>
              <pre aria-hidden="true">{row.text}</pre>
            </>
          )}
          {row.kind === 'changed' && (
            <>
              <Changed tone="bad" Mark="del" pieces={row.before} />
              <Changed tone="good" Mark="ins" pieces={row.after} />
            </>
          )}
        </div>
      ))}
    </figure>
  );
}

function Changed({ tone, Mark, pieces }: { tone: string; Mark: 'del' | 'ins'; pieces: Piece[] }) {
  if (pieces.length === 0) return <span />;
  return (
    <pre className={tone}>
      {pieces.map(({ text, changed }, index) => (
        <Fragment key={index}>{changed ? <Mark>{text}</Mark> : text}</Fragment>
      ))}
    </pre>
  );
}
