/** An item's title, whose first line is the heading. */
export function Title({ text }: { text: string }) {
  const [first, ...rest] = text.split('\n');
  return (
    <hgroup className="prose">
      <h2>{first}</h2>
      {rest.length > 0 && <p>{rest.join('\n')}</p>}
    </hgroup>
  );
}
