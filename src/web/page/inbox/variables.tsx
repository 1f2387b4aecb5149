import type { InboxItem } from '../../../client/index.ts';
import { Prose } from '../parts/text.tsx';

/** This view has no form, so that a secret never passes through the page. */
export function Variables({ item: { title, text, command } }: { item: InboxItem }) {
  return (
    <>
      <h2>{title}</h2>
      <blockquote>
        <Prose text={text} />
      </blockquote>
      <p>
        In that shell, run <code>{command}</code>.
      </p>
    </>
  );
}
