import { useState } from 'react';
import { permalinkOf, summaryOf, webAddress } from '../../../protocol/receipt.ts';
import type { Value } from '../../../protocol/value.ts';
import { Dialog } from './dialog.tsx';
import { OutLink, ValueText } from './text.tsx';

/** A receipt on one line: its permalink, or else a few words. All of it opens on request. */
export function Receipt({ value = null }: { value?: Value }) {
  const [isOpen, setOpen] = useState(false);
  if (value === null) return null;
  const line = permalinkOf(value) ?? summaryOf(value);
  return (
    <span className="receipt">
      <ReceiptLine line={line} />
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

/** Words are cut at their end. A link is cut at its start, since its end tells it from the next. */
export function ReceiptLine({ line }: { line: string }) {
  return (
    <span className={webAddress(line) ? 'clipped at-start' : 'clipped'} title={line}>
      <OutLink to={line} />
    </span>
  );
}
