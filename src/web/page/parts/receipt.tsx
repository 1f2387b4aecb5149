import { useState } from 'react';
import { permalinkOf, summaryOf } from '../../../protocol/receipt.ts';
import type { Value } from '../../../protocol/value.ts';
import { Dialog } from './dialog.tsx';
import { OutLink, ValueText } from './text.tsx';

/** A receipt on one line: its permalink, or else a few words. All of it opens on request. */
export function Receipt({ value = null }: { value?: Value }) {
  const [isOpen, setOpen] = useState(false);
  if (value === null) return null;
  const permalink = permalinkOf(value);
  const line = permalink ?? summaryOf(value);
  return (
    <span className="receipt">
      <span className="clipped" title={line}>
        {permalink ? <OutLink to={permalink} /> : line}
      </span>
      {line !== String(value) && (
        <button type="button" className="quiet" onClick={() => setOpen(true)}>
          Receipt
        </button>
      )}
      {isOpen && (
        <Dialog title="Receipt" onClose={() => setOpen(false)}>
          <ValueText value={value} />
        </Dialog>
      )}
    </span>
  );
}
