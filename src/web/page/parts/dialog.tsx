import { type ComponentProps, type FormEvent, type ReactNode, useId, useLayoutEffect, useRef } from 'react';
import { createPortal } from 'react-dom';
import { DELIBERATE } from '../deliberate.ts';
import { Refusal } from './text.tsx';

interface Props {
  title: string;
  children: ReactNode;
  onClose(): void;
  /** For a dialog in which "Cancel" could be taken for its action. */
  closeLabel?: string;
  /** The main button. Without one, the dialog only informs. */
  action?: { label: string; run(): void; danger?: boolean; disabled?: boolean };
  /** The call that the button makes. The dialog shows its error, and disables the button while it is pending. */
  call?: { error: Error | null; isPending: boolean };
}

/**
 * A modal form, open for as long as it is rendered. The browser traps the focus and closes it on Escape. It opens under
 * the pointer and takes the focus, so the press that opened it must not also answer it.
 */
export function Dialog({ title, children, onClose, closeLabel, action, call }: Props) {
  const disabled = action?.disabled || call?.isPending;
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  // A later effect would leave a moment in which the dialog is there, but keys go to the page behind it.
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing gives the focus back to what had it.
    return () => element?.close();
  }, []);

  function submit(event: FormEvent) {
    event.preventDefault();
    // React passes it up through the portal, to any form that has opened this dialog.
    event.stopPropagation();
    if (!disabled) action?.run();
  }

  return createPortal(
    <dialog ref={dialog} aria-labelledby={heading} onClose={onClose} {...DELIBERATE}>
      <form onSubmit={submit}>
        <h2 id={heading}>{title}</h2>
        {children}
        {call?.error && <Refusal text={call.error.message} />}
        <div className="actions end">
          <button type="button" onClick={onClose}>
            {closeLabel ?? (action ? 'Cancel' : 'Close')}
          </button>
          {action && (
            <button type="submit" className={action.danger ? 'danger' : 'primary'} disabled={disabled}>
              {action.label}
            </button>
          )}
        </div>
      </form>
    </dialog>,
    document.body,
  );
}

export function TextField({
  label,
  onText,
  ...rest
}: { label: string; onText(text: string): void } & ComponentProps<'input'>) {
  return (
    <label className="field">
      {label}
      <input onChange={({ target }) => onText(target.value)} {...rest} />
    </label>
  );
}
